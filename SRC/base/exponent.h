/* exponent.h: ilogb and ldexp of one, without the cost of a call. Shared by C and CUDA code. */
#pragma once
#include "base/anywhere.h"

#include <stdint.h>
#include <string.h>

/* For a positive number. A subnormal one gives -1023, and infinity 1024. */
PLU_ANYWHERE static inline int plu_exponent_of(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return (int)(bits >> 52) - 1023;
}

/* With the exponent brought within the limit, which is at most 1022. */
PLU_ANYWHERE static inline double plu_power_of_two(int64_t exponent, int limit) {
    const uint64_t bits = (uint64_t)(1023 + (exponent < -limit ? -limit : exponent > limit ? limit : exponent)) << 52;
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}
