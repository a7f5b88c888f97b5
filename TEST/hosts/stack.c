/* stack.c: the calling thread may have a stack of 128 KB. */
#include "hosts/scene.h"

#include <pthread.h>

static const struct {
    const char *name;
    plu_type type;
    const char *options;
} cases[] = {
    {"cd3d_20", PLU_DOUBLE, "threads=1"},           {"cd3d_16", PLU_FLOAT, "threads=4"},
    {"helm3d_16", PLU_COMPLEX_DOUBLE, "threads=1"}, {"helm3d_12", PLU_COMPLEX_DOUBLE, "pivoting=search"},
    {"cd2d_200", PLU_DOUBLE, "threads=2"},          {"elast3d_8", PLU_DOUBLE, "ordering=metis"},
    {"cloud3d_10", PLU_DOUBLE, "matching=on"},      {"cd2d_40", PLU_DOUBLE, "ordering=natural precision=mixed"}};

static void *solve(void *argument) {
    long k = *(long *)argument;
    matrix a = matrix_of_gallery(cases[k].name, cases[k].type);
    plu_solver *s = solver_new(cases[k].options);
    expect_solved(s, &a, PLU_OK);
    return NULL;
}

/* The guard is wide, so that no frame can step over it. */
static int solve_on_a_small_stack(long k) {
    pthread_attr_t attributes;
    pthread_t thread;
    PLU_REQUIRE(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0 &&
                pthread_attr_setguardsize(&attributes, 8 << 20) == 0);
    PLU_REQUIRE(pthread_create(&thread, &attributes, solve, &k) == 0);
    return pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    if (SANITIZED) plu_test_skip("the address sanitizer enlarges every frame");
    test_start(argc, argv);
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) play(cases[k].name, solve_on_a_small_stack, (long)k);
    return plu_test_finish();
}
