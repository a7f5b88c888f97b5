/* x87.c: a solve leaves the host's arithmetic in long double intact. */
#include "hosts/scene.h"

int main(int argc, char **argv) {
    test_start(argc, argv);
    matrix a = matrix_of_gallery("cd2d_60", PLU_DOUBLE);
    const plu_sparse view = matrix_view(&a);
    plu_solver *s = solver_new("ordering=dissection threads=1");
    volatile long double three = 3;
    EXPECT_OK(s, plu_analyze(s, &view));
    PLU_EXPECT(three * three == 9);
    expect_solved(s, &a, PLU_OK);
    PLU_EXPECT(three * three == 9);
    plu_destroy(s);
    matrix_free(&a);
    return plu_test_finish();
}
