/* fields.c: the fields that superlu_mod reads and writes, by number. A NULL stands for an absent argument. */
#include "handles.h"

void plu_slu_get_grid(const handle_t *handle, const int *field, int *number) {
    const fortran_grid *g = behind(handle);
    const int_t fields[] = {g->all.iam, g->all.nprow, g->all.npcol, SUPERLU_MAX(g->npdep, 1)};
    if (number) *number = (int)fields[*field];
}

/* NULL for a field of a Store that is not there. */
static int_t *matrix_field(SuperMatrix *a, int field) {
    NRformat_loc *store = a->Stype == SLU_NR_loc ? a->Store : NULL;
    if (field < 2) return field == 0 ? &a->nrow : &a->ncol;
    return store ? (int_t *[]){&store->nnz_loc, &store->m_loc, &store->fst_row}[field - 2] : NULL;
}

void plu_slu_get_matrix(const handle_t *handle, const int *field, int *number) {
    const int_t *place = matrix_field(behind(handle), *field);
    if (number) *number = place ? (int)*place : SLU_EMPTY;
}

void plu_slu_set_matrix(const handle_t *handle, const int *field, const int *number) {
    int_t *place = matrix_field(behind(handle), *field);
    if (number && place) *place = *number;
}

static void *option_field(superlu_dist_options_t *o, int field) {
    _Static_assert(sizeof o->Fact == sizeof(int), "enumerations are stored as ints");
    void *const fields[] = {
        &o->Fact,       &o->Equil, &o->ParSymbFact,      &o->ColPerm,          &o->RowPerm,
        &o->IterRefine, &o->Trans, &o->ReplaceTinyPivot, &o->SolveInitialized, &o->RefineInitialized,
        &o->PrintStat};
    return fields[field];
}

void plu_slu_get_option(const handle_t *handle, const int *field, int *number) {
    if (number) memcpy(number, option_field(behind(handle), *field), sizeof *number);
}

void plu_slu_set_option(const handle_t *handle, const int *field, const int *number) {
    if (number) memcpy(option_field(behind(handle), *field), number, sizeof *number);
}
