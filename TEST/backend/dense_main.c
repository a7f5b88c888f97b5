/* dense_main.c: runs dense.c for each scalar type. */
#include "base/type.h"
#include "support/check.h"

#define DECLARE(t) void plu_##t##test_dense(void);
PLU_EACH_TYPE(DECLARE)

int main(void) {
    plu_dtest_dense();
    plu_stest_dense();
    plu_ztest_dense();
    plu_ctest_dense();
    return plu_test_finish();
}
