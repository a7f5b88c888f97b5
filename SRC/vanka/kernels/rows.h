/* rows.h: computes rows of W and of the coarse matrix. Each row has one owner, which adds its terms in a fixed order.
 */
#pragma once
#include "vanka/kernels/jobs.h"
#include "vanka/kernels/stored.h"

/* Returns whether the holder counts. No load waits for the mask. */
PLU_KERNEL bool plu_add_holder(const plu_assemble_job *job, plu_holder holder, plu_stored *sum, const plu_team *team) {
    enum { AT_ONCE = 3 };
    const plu_stored *terms = (const plu_stored *)job->inverses + (holder.entry - job->first_entry);
    const int32_t *slots = job->slot + holder.entry;
    bool counts = !job->masked[holder.macro];
    for (int first = team->lane; first < holder.size; first += AT_ONCE * team->size) {
        int32_t slot[AT_ONCE];
        plu_stored term[AT_ONCE];
        for (int t = 0, j = first; t < AT_ONCE; t++, j += team->size) {
            slot[t] = j < holder.size ? slots[j] : -1;
            term[t] = j < holder.size ? terms[j] : 0;
        }
        for (int t = 0; t < AT_ONCE; t++)
            if (slot[t] >= 0 && counts) sum[slot[t]] += term[t];
    }
    plu_team_sync(team);
    return counts;
}

/* A row's first visit starts from zero, and its last scales it. The sums are kept in scratch if they fit. */
PLU_KERNEL void plu_assemble_row(const plu_assemble_job *job, int64_t item, const plu_team *team) {
    const plu_row_visit visit = job->visits[item];
    int64_t start = job->w.start[visit.row], earliest = job->holder_start[visit.row], end = visit.first + visit.count;
    int length = (int)(job->w.start[visit.row + 1] - start), counted = 0;
    bool last = end == job->holder_start[visit.row + 1];
    plu_stored *row = (plu_stored *)job->w.values + start,
               *sum = length <= job->capacity ? (plu_stored *)team->scratch : row;
    PLU_SHARE(team, j, 0, length) sum[j] = visit.first == earliest ? 0 : row[j];
    plu_team_sync(team);
    for (int64_t h = visit.first; h < end; h++) counted += plu_add_holder(job, job->holders[h], sum, team);
    for (int64_t h = earliest; h < visit.first && last; h++) counted += !job->masked[job->holders[h].macro];
    bool damped = job->damping > 0;
    plu_stored weight = last && counted > 0 ? (plu_stored)(damped ? job->damping : 1) / (plu_stored)counted : 1;
    int diagonal = last && counted == 0 && damped ? (int)(plu_find_entry(&job->w, visit.row, visit.row) - start) : -1;
    PLU_SHARE(team, j, 0, length) row[j] = j == diagonal ? 1 : weight * sum[j];
}

PLU_KERNEL void plu_damp_row(const plu_assemble_job *job, int64_t i, const plu_team *team) {
    int64_t start = job->w.start[i];
    plu_stored *row = (plu_stored *)job->w.values + start;
    bool held = false;
    for (int64_t h = job->holder_start[i]; h < job->holder_start[i + 1] && !held; h++)
        held = !job->masked[job->holders[h].macro];
    int length = (int)(job->w.start[i + 1] - start),
        diagonal = held ? -1 : (int)(plu_find_entry(&job->w, i, (int32_t)i) - start);
    PLU_SHARE(team, j, 0, length) row[j] = j == diagonal ? 1 : (plu_stored)job->damping * row[j];
}

PLU_KERNEL void plu_project_row(const plu_project_job *job, int64_t row) {
    const plu_stored *r = (const plu_stored *)job->r.values, *k = (const plu_stored *)job->k.values;
    const plu_stored *p = (const plu_stored *)job->p.values;
    plu_stored *coarse = (plu_stored *)job->coarse.values;
    for (int64_t c = job->coarse.start[row]; c < job->coarse.start[row + 1]; c++) coarse[c] = 0;
    for (int64_t a = job->r.start[row]; a < job->r.start[row + 1]; a++) {
        int32_t i = job->r.col[a];
        for (int64_t b = job->k.start[i]; b < job->k.start[i + 1]; b++) {
            int32_t j = job->k.col[b];
            for (int64_t c = job->p.start[j]; c < job->p.start[j + 1]; c++)
                coarse[plu_find_entry(&job->coarse, row, job->p.col[c])] += r[a] * k[b] * p[c];
        }
    }
}
