/* state.h: the inside of a solver's batch, and what the files that implement it ask of each other.
 *
 * Members share lanes (kernels/jobs.h) with the pivots of one reference member. A member that those do not suit is
 * `alone`: an ordinary solver factors its copy of A, and has the last word on it. */
#pragma once
#include "batch/plan.h"
#include "matrix/store.h"
#include "panellu_batch.h"
#include "solver/handle.h"

/* Small, since each call passes over all members several times. */
typedef struct {
    plu_solver *solver;
    double error;             /* of the present call, as is the status */
    float pivot, sound_pivot; /* the least share of its terms that a pivot is; and the last that proved regular */
    int32_t negative;
    uint8_t status;
    bool loaded : 1; /* its record holds an A */
    bool alone : 1;
    bool current : 1;   /* `solver` has factored that A */
    bool probed : 1;    /* a b has been tried on its lane, which showed the next three */
    bool converges : 1; /* under refinement */
    bool regular : 1;   /* and A is not singular to working precision */
    bool exact : 1;     /* the factors will do without refinement */
} plu_member;

/* Memory in the batch's space that only grows. */
typedef struct {
    void *block;
    int64_t bytes;
} plu_buffer;

typedef struct {
    plu_attachment attachment;
    plu_common *common;
    plu_choices choices;
    plu_store store;  /* A's pattern on the host, and room for one member's values */
    int64_t *indices; /* its row starts and columns from the caller's base, for ordinary solvers */

    bool analyzed;
    bool large;       /* the members are better off alone, each on the device that suits it */
    plu_space *space; /* the host's until there is an analysis */
    const plu_batch_kernels *kernels;
    int narrowing; /* so many of the widest instruction sets are passed over; tests set it */
    plu_batch_plan plan;

    int64_t count;
    plu_member *members;
    uint8_t *pending; /* marks the members that the next step is for */

    int lanes;
    int64_t part;  /* members that the space takes at once; a multiple of the lanes */
    void *records; /* of one part in the space, or NULL before any is allocated */
    void *home;    /* of all members on the host, if they are more than a part */
    plu_buffer marks, reports, staging, workspace;

    plu_status outcome; /* the worst of the present call, and the first member that has it */
    int64_t culprit;
    char message[PLU_MESSAGE_MAX];
} plu_batch_state;

/* Columns of each member, anywhere. */
typedef struct {
    plu_dense first;
    int64_t stride;
} plu_batch_columns;

static inline plu_type plu_batch_type(const plu_batch_state *s) { return s->store.scaled.a.type; }
static inline int64_t plu_solve_workspace(const plu_batch_state *s) {
    return plu_solve_entries(s->plan.n, plu_type_size(plu_batch_type(s)));
}
static inline double plu_most_asymmetry(plu_type type) { return (plu_is_single(type) ? 8 : 32) * plu_epsilon(type); }
static inline bool plu_is_chosen(const plu_batch *batch, int64_t k) { return !batch->chosen || batch->chosen[k]; }

/* The same from one member and one column on. */
static inline plu_batch_columns plu_columns_from(const plu_batch_columns *all, int64_t member, int64_t column,
                                                 int64_t cols) {
    plu_batch_columns some = *all;
    const int64_t offset = member * all->stride + column * all->first.ld;
    if (offset > 0) some.first.values = (char *)all->first.values + (size_t)offset * plu_type_size(all->first.type);
    some.first.cols = cols;
    return some;
}

/* outcome.c */
/* Records a member's status, with the message unless it is PLU_OK. */
void plu_note_member(plu_batch_state *s, int64_t k, plu_status status, const char *message);

/* reference.c */
/* An ordinary solver with the batch's options, on the host unless the members are large. */
plu_status plu_member_solver(plu_batch_state *s, plu_solver **solver);
/* A view of one member with these values on the host. */
plu_sparse plu_member_view(const plu_batch_state *s, const void *values);
/* Finds pivots for the store's values with that value of the option ordering. *found is false
 * if A is singular or is refused. Free the reference on failure too. */
plu_status plu_find_reference(plu_batch_state *s, int ordering, plu_reference *reference, bool *found);
void plu_reference_free(plu_context *context, plu_reference *reference);

/* analysis.c */
/* Replaces the plan, and drops all factors, if one of the pending members can serve as its reference or if there is no
 * plan yet. */
plu_status plu_analyze_batch(plu_batch_state *s, const plu_sparse *a, int64_t stride, bool *replaced);

/* storage.c */
plu_status plu_allocate_records(plu_batch_state *s, plu_memory given_in);
void plu_drop_records(plu_batch_state *s);
plu_status plu_reserve_buffer(plu_batch_state *s, plu_buffer *buffer, int64_t count, size_t size);
/* Works on a part whose first member is `first`, and whose chosen members are the pending ones. */
typedef plu_status plu_part_step(plu_batch_state *s, const plu_batch_part *part, int64_t first, const void *request);
/* Runs a step on each part that has a pending member. Only the phase "factor" may change the records. */
plu_status plu_each_part(plu_batch_state *s, const char *phase, plu_part_step *step, const void *request);
/* Copies the columns of those of `count` members that are marked. */
plu_status plu_copy_members(plu_batch_state *s, const plu_batch_columns *from, const plu_batch_columns *to,
                            const uint8_t *marked, int64_t count);
/* A member's values, in the store's order, to the host. */
plu_status plu_fetch_member(plu_batch_state *s, int64_t k, void *values);

/* factor.c */
plu_status plu_factor_members(plu_batch_state *s, const plu_batch *batch, const plu_sparse *a, int64_t stride);

/* probe.c */
/* Probes the pending members that have lanes and have not been probed, and leaves other marks than it found. */
plu_status plu_probe_members(plu_batch_state *s);
/* Launches a job on a part, and gives the host its reports if it is checked. */
plu_status plu_run_solve(plu_batch_state *s, plu_solve_job *job, plu_solve_report **reports);

/* solve.c */
plu_status plu_solve_members(plu_batch_state *s, const plu_batch *batch, plu_transpose op, const plu_batch_columns *b,
                             const plu_batch_columns *x);

/* alone.c */
/* What is asked of members that are alone besides their factors: a solve if there is a `b`, or else the inertia if
 * there are `counts`. */
typedef struct {
    plu_transpose op;
    const plu_batch_columns *b, *x;
    bool in_place; /* the caller's X is its B, of which `b` may be a copy */
    int64_t *const *counts;
} plu_lone_request;
plu_status plu_serve_alone(plu_batch_state *s, const plu_batch *batch, const plu_lone_request *request);
void plu_forget_member(plu_batch_state *s, int64_t k);
