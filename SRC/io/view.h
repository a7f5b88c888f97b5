/* view.h: checks the caller's arrays and copies them to a list of entries. Free the list even if that fails. */
#pragma once
#include "io/entries.h"

/* Where one triangle is stored, the list gets the lower one. */
plu_status plu_entries_of_sparse(plu_context *context, const plu_sparse *a, plu_entries *entries);
/* Every position, column by column. */
plu_status plu_entries_of_dense(plu_context *context, const plu_dense *x, plu_entries *entries);
