/* fingerprint.h: a 128-bit digest by which index arrays are recognized, on the host or the device, without a copy.
 * It is a sum over the words, so threads may add their shares in any order. */
#pragma once
#include "base/anywhere.h"

#include <stdint.h>

PLU_ANYWHERE static inline void plu_fingerprint_add(uint64_t *low, uint64_t *high, int64_t position, uint32_t word) {
    uint64_t x = ((uint64_t)position + 1) * 0x9e3779b97f4a7c15U + word;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    *low += x ^ (x >> 32);
    *high += (x ^ (x >> 29)) * (2 * (uint64_t)position + 1);
}
