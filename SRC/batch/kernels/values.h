/* values.h: the arithmetic of a batch's kernels, on the lanes that one thread holds: a SIMD vector on the host, and a
 * single one on the GPU. host.h and gpu/batch_kernels.cu each define what differs, before they include the kernels:
 *
 *     plu_lane, plu_size    those lanes of plu_real and of double; PLU_AT(x, l) is one of the PLU_OWN_LANES
 *     plu_crew              the threads that work on one group; plu_lanes_of, plu_first_lane, plu_first_item,
 *                           plu_item_step, plu_barrier, plu_crew_reduce and plu_any ask it
 *     PLU_PICK, PLU_ABS, plu_root, plu_widen, plu_narrow, plu_depth, plu_expect, plu_read_lanes and plu_write_lanes */
#pragma once

enum { PLU_PARTS = PLU_COMPLEX ? 2 : 1 };

/* In a real type `im` stays zero, and costs nothing. */
typedef struct {
    plu_lane re, im;
} plu_value;

PLU_STEP plu_value plu_no_value(void) {
    const plu_value zero = {plu_narrow(plu_size_of(0)), plu_narrow(plu_size_of(0))};
    return zero;
}

/* An array of entries is known by the address of the thread's first lane in its first. */
#define PLU_ENTRY(crew, array, index) ((array) + (int64_t)(index) * (PLU_PARTS * plu_lanes_of(crew)))

PLU_STEP plu_value plu_get_entry(const plu_crew *crew, const plu_real *array, int64_t index) {
    plu_value v = plu_no_value();
    v.re = plu_read_lanes(PLU_ENTRY(crew, array, index));
    if (PLU_COMPLEX) v.im = plu_read_lanes(PLU_ENTRY(crew, array, index) + plu_lanes_of(crew));
    return v;
}

PLU_STEP void plu_put_entry(const plu_crew *crew, plu_real *array, int64_t index, plu_value v) {
    plu_write_lanes(PLU_ENTRY(crew, array, index), v.re);
    if (PLU_COMPLEX) plu_write_lanes(PLU_ENTRY(crew, array, index) + plu_lanes_of(crew), v.im);
}

PLU_STEP plu_value plu_conjugate_if(bool wanted, plu_value v) {
    if (PLU_COMPLEX && wanted) v.im = -v.im;
    return v;
}

PLU_STEP plu_value plu_plus(plu_value a, plu_value b) {
    a.re += b.re;
    if (PLU_COMPLEX) a.im += b.im;
    return a;
}

PLU_STEP plu_value plu_negated(plu_value v) {
    v.re = -v.re;
    return plu_conjugate_if(true, v);
}

PLU_STEP plu_value plu_product_of(plu_value a, plu_value b) {
    plu_value c = a;
    c.re = a.re * b.re;
    if (PLU_COMPLEX) {
        c.re -= a.im * b.im;
        c.im = a.re * b.im + a.im * b.re;
    }
    return c;
}

/* c - a b */
PLU_STEP plu_value plu_less_product(plu_value c, plu_value a, plu_value b) {
    c.re -= a.re * b.re;
    if (PLU_COMPLEX) {
        c.re += a.im * b.im;
        c.im = c.im - a.re * b.im - a.im * b.re;
    }
    return c;
}

PLU_STEP plu_lane plu_abs1_of(plu_value v) {
    plu_lane size = PLU_ABS(v.re);
    if (PLU_COMPLEX) size += PLU_ABS(v.im);
    return size;
}

PLU_STEP plu_value plu_inverse(plu_value v) {
    if (!PLU_COMPLEX) {
        v.re = 1 / v.re;
        return v;
    }
    const plu_lane shrink = 1 / plu_abs1_of(v); /* so that the squares neither overflow nor vanish */
    const plu_lane re = v.re * shrink, im = v.im * shrink, factor = shrink / (re * re + im * im);
    v.re = re * factor;
    v.im = -im * factor;
    return v;
}

/* a where `flag` is positive, and else b. */
PLU_STEP plu_value plu_choose(plu_lane flag, plu_value a, plu_value b) {
    b.re = PLU_PICK(flag > 0, a.re, b.re);
    if (PLU_COMPLEX) b.im = PLU_PICK(flag > 0, a.im, b.im);
    return b;
}

/* A NaN counts as infinite, and so stays. */
PLU_STEP plu_size plu_larger(plu_size most, plu_size next) {
    const plu_size beyond = PLU_PICK(next > most, next, plu_size_of(HUGE_VAL));
    return PLU_PICK(next <= most, most, beyond);
}

/* 0 for 0 / 0. */
PLU_STEP plu_size plu_quotient(plu_size a, plu_size b) { return a / PLU_PICK(a == 0, plu_size_of(1), b); }

PLU_STEP plu_size plu_modulus_of(plu_size re, plu_size im) {
    if (!PLU_COMPLEX) return PLU_ABS(re);
    const plu_size sum = PLU_ABS(re) + PLU_ABS(im), share = plu_quotient(PLU_ABS(re), sum);
    return sum * plu_root(share * share + (1 - share) * (1 - share));
}

/* The members in a thread's lanes. */
typedef struct {
    int64_t member[PLU_OWN_LANES]; /* a lane that takes no part has one that does, whose arrays can be read */
    plu_size taken;                /* 1 or 0 */
    bool all, any;                 /* of the group's lanes */
} plu_members;

PLU_STEP bool plu_takes_part(const plu_batch_part *part, int64_t k) {
    return k < part->count && (!part->chosen || part->chosen[k]);
}

PLU_STEP plu_members plu_members_of(const plu_crew *crew, const plu_batch_part *part, int64_t group) {
    plu_members m = {{0}, plu_size_of(0), true, false};
    const int64_t first = group * plu_lanes_of(crew);
    int64_t some = 0;
    for (int64_t k = first; k < first + plu_lanes_of(crew); k++) {
        const bool taken = plu_takes_part(part, k);
        if (taken) some = k;
        m.all &= taken;
        m.any |= taken;
    }
    for (int l = 0; l < PLU_OWN_LANES; l++) {
        const int64_t k = first + plu_first_lane(crew) + l;
        const bool taken = plu_takes_part(part, k);
        m.member[l] = taken ? k : some;
        PLU_AT(m.taken, l) = taken;
    }
    return m;
}

/* Scalar `index` of each member's array of the caller's. */
PLU_STEP plu_value plu_gather(const plu_members *m, const plu_real *array, int64_t stride, int64_t index) {
    plu_value v = plu_no_value();
    PLU_UNROLL for (int l = 0; l < PLU_OWN_LANES; l++) {
        const plu_real *from = array + (m->member[l] * stride + index) * PLU_PARTS;
        PLU_AT(v.re, l) = from[0];
        if (PLU_COMPLEX) PLU_AT(v.im, l) = from[PLU_PARTS - 1];
    }
    return v;
}

PLU_STEP void plu_scatter(const plu_members *m, plu_real *array, int64_t stride, int64_t index, plu_value v) {
    PLU_UNROLL for (int l = 0; l < PLU_OWN_LANES; l++) {
        plu_real *to = array + (m->member[l] * stride + index) * PLU_PARTS;
        if (!m->all && PLU_AT(m->taken, l) == 0) continue;
        to[0] = PLU_AT(v.re, l);
        if (PLU_COMPLEX) to[PLU_PARTS - 1] = PLU_AT(v.im, l);
    }
}

PLU_STEP plu_real *plu_record_of(const plu_crew *crew, const plu_batch_part *part, int64_t group) {
    return PLU_ENTRY(crew, (plu_real *)part->records, group * part->plan.entries) + plu_first_lane(crew);
}

/* The thread's share of the items from 0 to count - 1. */
#define PLU_EACH_ITEM(crew, type, k, count)                                                                            \
    for (type k = plu_first_item(crew, count); (k) < (count); (k) += plu_item_step(crew))

/* Calls step(..., order) with the order as a constant. */
#define PLU_WITH_ORDER(order, step, ...)                                                                               \
    do {                                                                                                               \
        if ((order) == 1)                                                                                              \
            step(__VA_ARGS__, 1);                                                                                      \
        else if (PLU_TILE == 2 || (order) == 2)                                                                        \
            step(__VA_ARGS__, 2);                                                                                      \
        else if (PLU_TILE == 3 || (order) == 3)                                                                        \
            step(__VA_ARGS__, 3);                                                                                      \
        else                                                                                                           \
            step(__VA_ARGS__, 4);                                                                                      \
    } while (0)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared
#define PLU_EACH(i, count) PLU_UNROLL for (int i = 0; (i) < (count); (i)++)

/* Entry position[k] of `to`, or entry k if there are no positions, becomes scalar k of the members' arrays. */
PLU_STEP void plu_copy_in(const plu_crew *crew, const plu_members *m, const plu_real *array, int64_t stride,
                          int64_t count, const int32_t *position, bool conjugate, plu_real *to) {
    const int64_t step = plu_item_step(crew);
    for (int64_t k = plu_first_item(crew, count); k < count; k += PLU_IN_FLIGHT * step) {
        plu_value v[PLU_IN_FLIGHT];
        int64_t at[PLU_IN_FLIGHT];
        PLU_EACH(t, PLU_IN_FLIGHT) {
            const int64_t item = PLU_MIN(k + t * step, count - 1);
            at[t] = position ? position[item] : item;
            v[t] = plu_gather(m, array, stride, item);
        }
        PLU_EACH(t, PLU_IN_FLIGHT) {
            if (k + t * step < count) plu_put_entry(crew, to, at[t], plu_conjugate_if(conjugate, v[t]));
        }
    }
}

/* The reverse. */
PLU_STEP void plu_copy_out(const plu_crew *crew, const plu_members *m, const plu_real *from, int64_t count,
                           const int32_t *position, bool conjugate, plu_real *array, int64_t stride) {
    const int64_t step = plu_item_step(crew);
    for (int64_t k = plu_first_item(crew, count); k < count; k += PLU_IN_FLIGHT * step) {
        plu_value v[PLU_IN_FLIGHT];
        PLU_EACH(t, PLU_IN_FLIGHT) v[t] = plu_get_entry(crew, from, position[PLU_MIN(k + t * step, count - 1)]);
        PLU_EACH(t, PLU_IN_FLIGHT) {
            if (k + t * step < count) plu_scatter(m, array, stride, k + t * step, plu_conjugate_if(conjugate, v[t]));
        }
    }
}
