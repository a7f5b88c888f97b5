/* type.h: facts about the scalar types, for code that is compiled once and learns the type at run time. */
#pragma once
#include "panellu.h"

#include <float.h>
#include <stdbool.h>
#include <stddef.h>

static inline bool plu_is_complex(plu_type type) { return type == PLU_COMPLEX_DOUBLE || type == PLU_COMPLEX_FLOAT; }
static inline bool plu_is_single(plu_type type) { return type == PLU_FLOAT || type == PLU_COMPLEX_FLOAT; }
static inline double plu_epsilon(plu_type type) { return plu_is_single(type) ? (double)FLT_EPSILON : DBL_EPSILON; }
static inline plu_type plu_single_of(plu_type type) { return plu_is_complex(type) ? PLU_COMPLEX_FLOAT : PLU_FLOAT; }
static inline size_t plu_type_size(plu_type type) {
    return (plu_is_single(type) ? sizeof(float) : sizeof(double)) * (plu_is_complex(type) ? 2U : 1U);
}

/* Declares the four versions of a function or table, and picks one: PLU_BY_TYPE(type, name)(arguments). */
#define PLU_EACH_TYPE(declare) declare(d) declare(s) declare(z) declare(c)
#define PLU_BY_TYPE(type, name)                                                                                        \
    (*((type) == PLU_DOUBLE           ? &plu_d##name                                                                   \
       : (type) == PLU_FLOAT          ? &plu_s##name                                                                   \
       : (type) == PLU_COMPLEX_DOUBLE ? &plu_z##name                                                                   \
                                      : &plu_c##name))
