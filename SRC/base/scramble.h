/* scramble.h: for wherever an arbitrary but repeatable choice is wanted. */
#pragma once
#include "base/anywhere.h"

#include <stdint.h>

/* No two numbers have the same result. */
PLU_ANYWHERE static inline uint32_t plu_scramble(uint32_t x) {
    x = (x + 1) * 0x9e3779b1U;
    x = (x ^ (x >> 15)) * 0x85ebca6bU;
    return x ^ (x >> 13);
}
