/* batch.c: the systems of pdgssvx3d_csc_batch. The first of a pattern goes through the ordinary driver, and those that
 * follow it with the same pattern become one of the solver's batches. Whatever that leaves unsolved, for any reason,
 * goes through the driver too, which words the failure. */
#include "job.h"
#include "panellu_batch.h"

enum { FEWEST_MEMBERS = 8 }; /* that pay for a batch's analysis */

/* Consecutive members, packed for the solver. */
typedef struct {
    plu_slu_member *members;
    int count;
    void *values, *b, *x;
    uint8_t *sound; /* nothing has failed yet */
    plu_status *statuses;
    double *errors; /* those of all members for the first column, and so on */
} run;

static plu_slu_job job_of(const plu_slu_job *shared, plu_slu_member *member) {
    plu_slu_job job = *shared;
    job.a = member->a;
    job.b = member->b;
    job.ldb = member->ldb;
    job.backward_errors = member->backward_errors;
    job.scale_perm = &member->scale_perm;
    return job;
}

/* A batch has one order of pivots, and only a solve vouches for its factors. */
static bool allows_batch(const plu_slu_job *job) {
    return job->nrhs > 0 && job->n > 0 && job->options->RowPerm != MY_PERMR && job->options->ColPerm != MY_PERMC &&
           !plu_slu_is_symmetric(job);
}

static bool follows(const plu_slu_job *leader, plu_slu_member *member) {
    plu_slu_job job = job_of(leader, member);
    job.first = NULL;
    const int info = plu_slu_check(&job);
    free(job.first);
    if (info != 0) return false;
    const NCformat *a = leader->a->Store, *own = job.a->Store;
    return own->colptr && own->rowind && own->nzval && own->nnz >= a->colptr[job.n] &&
           memcmp(own->colptr, a->colptr, (size_t)(job.n + 1) * sizeof(int_t)) == 0 &&
           memcmp(own->rowind, a->rowind, (size_t)a->colptr[job.n] * sizeof(int_t)) == 0;
}

static void note_outcome(run *r) {
    for (int k = 0; k < r->count; k++) r->sound[k] = r->statuses[k] == PLU_OK;
}

/* A column at a time, since each has its own backward error. */
static void solve_run(const plu_slu_job *leader, run *r) {
    const NCformat *pattern = leader->a->Store;
    const plu_type type = leader->type;
    const int64_t n = leader->n, nnz = pattern->colptr[n], stride = n * leader->nrhs;
    const plu_sparse a = {
        n, n, nnz, pattern->rowind, pattern->colptr, r->values, PLU_CSC, type, .index_type = PLU_SLU_INDEX};
    for (int k = 0; k < r->count; k++) {
        const plu_slu_member *member = &r->members[k];
        memcpy(plu_slu_offset(r->values, type, k * nnz), ((const NCformat *)member->a->Store)->nzval,
               (size_t)nnz * plu_slu_size(type));
        plu_slu_copy_columns(type, n, leader->nrhs, member->b, member->ldb, plu_slu_offset(r->b, type, k * stride), n);
    }
    (void)plu_factor_batch(leader->factors->solver, &(plu_batch){r->count, .statuses = r->statuses}, &a, nnz);
    note_outcome(r);
    for (int64_t j = 0; j < leader->nrhs; j++) {
        const plu_dense b = {n, 1, plu_slu_offset(r->b, type, j * n), .type = type},
                        x = {n, 1, plu_slu_offset(r->x, type, j * n), .type = type};
        const plu_batch batch = {r->count, r->sound, r->statuses, r->errors + j * r->count};
        (void)plu_solve_batch(leader->factors->solver, &batch, plu_slu_transpose(leader), &b, stride, &x, stride);
        note_outcome(r);
    }
}

static void deliver(const plu_slu_job *leader, const run *r, int k) {
    plu_slu_member *member = &r->members[k];
    const plu_slu_job job = job_of(leader, member);
    if (!r->sound[k] || !plu_slu_publish_scales(&job)) return;
    memmove(member->scale_perm.perm_r, leader->scale_perm->perm_r, (size_t)job.n * sizeof(int));
    memmove(member->scale_perm.perm_c, leader->scale_perm->perm_c, (size_t)job.n * sizeof(int));
    plu_slu_copy_columns(job.type, job.n, job.nrhs, plu_slu_offset(r->x, job.type, k * job.n * job.nrhs), job.n, job.b,
                         job.ldb);
    for (int64_t j = 0; job.backward_errors && job.options->IterRefine != NOREFINE && j < job.nrhs; j++)
        plu_slu_put(job.backward_errors, plu_slu_real_type(job.type), j, r->errors[j * r->count + k]);
    member->solved = true;
}

/* Returns how many of the members follow the leader. */
static int solve_followers(const plu_slu_job *leader, plu_slu_member *members, int most) {
    run r = {.members = members};
    while (r.count < most && follows(leader, &members[r.count])) r.count++;
    if (r.count < FEWEST_MEMBERS) return r.count;
    const int64_t nnz = ((const NCformat *)leader->a->Store)->colptr[leader->n],
                  columns = (int64_t)r.count * leader->nrhs;
    r.values = plu_slu_allocate(r.count * nnz, plu_slu_size(leader->type), false);
    r.b = plu_slu_allocate(columns * leader->n, plu_slu_size(leader->type), false);
    r.x = plu_slu_allocate(columns * leader->n, plu_slu_size(leader->type), false);
    if (r.values && r.b && r.x && PLU_SLU_NEW(r.sound, r.count) && PLU_SLU_NEW(r.statuses, r.count) &&
        PLU_SLU_NEW(r.errors, columns)) {
        plu_slu_stop_projecting(leader->factors);
        solve_run(leader, &r);
        for (int k = 0; k < r.count; k++) deliver(leader, &r, k);
    }
    void *arrays[] = {r.values, r.b, r.x, r.sound, r.statuses, r.errors};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    return r.count;
}

int plu_slu_drive_batch(const plu_slu_job *shared, plu_slu_member *members, int count) {
    int first_failure = 0;
    for (int k = 0, tried = 0; k < count; k++) {
        if (members[k].solved) continue;
        plu_slu_job job = job_of(shared, &members[k]);
        const int info = plu_slu_drive(&job);
        if (first_failure == 0) first_failure = info;
        if (info == 0 && k >= tried && allows_batch(&job))
            tried = k + 1 + solve_followers(&job, members + k + 1, count - k - 1);
    }
    return first_failure;
}
