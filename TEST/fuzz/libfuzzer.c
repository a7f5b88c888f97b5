/* libfuzzer.c: the readers' harness for libFuzzer. It changes folder, so give it absolute paths. */
#include "fuzz/readers.h"
#include "io/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static bool started = false;
    if (!started) scratch_enter();
    started = true;
    (void)exercise_readers(bytes, count);
    return 0;
}
