/* test_main.cu: the emulator computes what CUDA specifies, and catches the faults that it claims to. */
#include "tests.h"

int main(int argc, char **argv) {
    if (argc > 1) {
        commit_fault(argv[1]);
        return 0;
    }
    const char *options = getenv("PANELLU_EMULATOR");
    test_kernels(options && strstr(options, "reverse"));
    test_runtime();
    test_faults(argv[0]);
    return plu_test_finish();
}
