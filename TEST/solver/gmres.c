/* gmres.c: GMRES on the host, in each type, where its behaviour is known exactly. */
#include "solver/gmres.h"
#include "solver/problem.h"

enum { N = 60, EIGENVALUES = 6 };

typedef struct {
    plu_type type;
    int calls;
} diagonal;

static double complex eigenvalue(plu_type type, int64_t i) {
    int k = (int)(i % EIGENVALUES);
    return 1 + k + (plu_is_complex(type) ? (k % 3 - 1) * (double complex)I : 0);
}

static plu_status multiply(void *self, const plu_block *x, const plu_block *y) {
    plu_type type = ((diagonal *)self)->type;
    for (int64_t i = 0; i < N; i++)
        plu_value_put(y->values, type, i, eigenvalue(type, i) * plu_value_at(x->values, type, i));
    return PLU_OK;
}

/* Another multiple of the identity on each call, which only a flexible method can bear. */
static plu_status precondition(void *self, const plu_block *r, const plu_block *z) {
    diagonal *d = self;
    double factor = 1 + d->calls++ % 3;
    for (int64_t i = 0; i < N; i++) plu_value_put(z->values, d->type, i, factor * plu_value_at(r->values, d->type, i));
    return PLU_OK;
}

static plu_fgmres_outcome run(plu_type type, const plu_fgmres_goal *goal, const plu_dense *b, const plu_dense *x) {
    plu_context context;
    plu_context_init(&context, NULL);
    plu_space host = plu_host_space(&context);
    const plu_vectors vectors = {.space = &host, .kernels = plu_host_kernels(type), .type = type, .rows = N};
    double weight[N], squares[2] = {0};
    for (int i = 0; i < N; i++) weight[i] = ldexp(1, i % 5);
    const plu_linear_map a = {&vectors, &(diagonal){type, 0}, multiply, precondition, NULL, weight};
    const plu_block b_block = plu_block_of(b), x_block = plu_block_of(x);
    plu_fgmres_workspace room = {0};
    plu_fgmres_outcome outcome = {0};
    PLU_EXPECT(plu_fgmres(&a, goal, &room, &b_block, &x_block, &outcome) == PLU_OK);
    plu_fgmres_workspace_free(&context, &room);
    for (int i = 0; i < N; i++) {
        squares[0] += pow(weight[i] * cabs(vectors_at(b, i, 0) - eigenvalue(type, i) * vectors_at(x, i, 0)), 2);
        squares[1] += pow(weight[i] * cabs(vectors_at(b, i, 0)), 2);
    }
    PLU_EXPECT(fabs(sqrt(squares[0] / squares[1]) - outcome.reduction) < 4 * plu_epsilon(type));
    return outcome;
}

int main(void) {
    uint64_t seed = 1;
    for (int k = PLU_DOUBLE; k <= PLU_COMPLEX_FLOAT; k++) {
        plu_type type = (plu_type)k;
        double fine = 100 * plu_epsilon(type);
        plu_dense b = vectors_random(N, 1, type, &seed), x = vectors_constant(N, (double)NAN, type);
        plu_fgmres_outcome full =
            run(type, &(plu_fgmres_goal){.reduction = fine, .restart = 20, .max_steps = 50}, &b, &x);
        PLU_EXPECT(full.steps == EIGENVALUES && full.reduction <= fine);
        plu_fgmres_outcome cut = run(type, &(plu_fgmres_goal){.reduction = fine, .restart = 2, .max_steps = 3}, &b, &x);
        PLU_EXPECT(cut.steps == 3 && cut.reduction > 1e-3 && cut.reduction < 0.5);
        plu_fgmres_goal again = {.reduction = fine, .restart = 2, .max_steps = 200, .has_guess = true};
        plu_fgmres_outcome restarted = run(type, &again, &b, &x);
        PLU_EXPECT(restarted.steps > EIGENVALUES && restarted.reduction <= fine);
        PLU_EXPECT(run(type, &again, &b, &x).steps == 0);
        free(b.values), free(x.values);
    }
    return plu_test_finish();
}
