/* gallery.h: test matrices defined by formula. */
#pragma once
#include "matrix/csr.h"

/* Builds the matrix named FAMILY_SIZE on the host, in double or complex double, with fewer than 2^31 entries.
 * The bits do not depend on the thread count. On failure `a` holds nothing. */
plu_status plu_gallery(plu_context *context, const char *name, plu_csr *a);
/* The position of each unknown. The caller frees the values, which are NULL after a failure. */
plu_status plu_gallery_coordinates(plu_context *context, const char *name, plu_dense *coordinates);
