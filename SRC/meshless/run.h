/* run.h: runs each meshless kernel where the executor is: plu_run_NAME(executor, &job, items). A team's kernel also
 * takes the typical length of its shared loops, and the doubles of scratch that it needs. */
#pragma once
#include "meshless/executor.h"
#include "meshless/kernels/list.h"

#define PLU_DECLARE_ITEM_RUN(name, grain)                                                                              \
    plu_status plu_run_##name(plu_executor *exec, const plu_##name##_job *job, int64_t count);
#define PLU_DECLARE_TEAM_RUN(name, grain)                                                                              \
    plu_status plu_run_##name(plu_executor *exec, const plu_##name##_job *job, int64_t count, int64_t length,          \
                              int64_t doubles);
PLU_EACH_ITEM_KERNEL(PLU_DECLARE_ITEM_RUN)
PLU_EACH_TEAM_KERNEL(PLU_DECLARE_TEAM_RUN)

/* Borrows a tally of zeros; reads it, which waits for the work before. */
plu_status plu_tally_start(plu_executor *exec, uint64_t **tally);
plu_status plu_tally_read(plu_executor *exec, const uint64_t *tally, uint64_t words[PLU_TALLY_WORDS]);
/* What a word holds: the first index, or -1; the greatest number. */
static inline int64_t plu_tallied_first(uint64_t word) { return (int64_t)~word; }
double plu_tallied_real(uint64_t word);

/* Turns `count` lengths into count + 1 starts. Gives the host their sum and the greatest, unless `total` is NULL. */
plu_status plu_lengths_to_starts(plu_executor *exec, int64_t *values, int64_t count, int64_t *total, int64_t *greatest);
/* Sorts by keys from 0 to bound - 1, and keeps the order of equal ones. */
plu_status plu_sort_by_key(plu_executor *exec, int64_t count, int64_t bound, int64_t *key, int32_t *value);
