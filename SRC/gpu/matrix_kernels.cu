/* matrix_kernels.cu: the kernels of matrix/kernels.h. No sum is atomic; maxima are, since they have no order. */
#include "gpu/rows.cuh"

#include <math.h>

extern "C" {
#include "gpu/matrix_kernels.h"
#include "matrix/symmetry.h"
}

namespace {

constexpr int THREADS = 256;

struct maximum {
    double value;
    __device__ void take(maximum other) { value = fmax(value, other.value); }
};

struct total {
    wide value;
    __device__ void take(total other) { value += other.value; }
};

/* Non-negative doubles are ordered as their bits are. Most callers find a larger one, and skip the atomic operation. */
__device__ void raise_to(double *largest, double x) {
    if (x > *largest) atomicMax((unsigned long long *)largest, (unsigned long long)__double_as_longlong(x));
}

__device__ void report_first(unsigned long long *first, int64_t index) { atomicMax(first, ~(unsigned long long)index); }

__device__ double finite_or_infinity(double x) { return x <= DBL_MAX ? x : (double)INFINITY; }

__device__ void raise_by_warp(double *largest, double x) {
    x = team_total(maximum{finite_or_infinity(x)}, 32).value;
    if (lane_index() == 0) raise_to(largest, x);
}

__global__ void gather_values(plu_value_map map, const scalar *source, scalar *values) {
    int64_t k = grid_index();
    if (k >= map.count) return;
    wide sum = 0;
    for (int64_t t = map.start ? map.start[k] : k, end = map.start ? map.start[k + 1] : k + 1; t < end; t++) {
        int64_t term = map.term[t];
        wide value = conjugate_if(term & PLU_TERM_CONJUGATE, wide(source[term / 4]));
        sum += term & PLU_TERM_NEGATE ? -value : value;
    }
    values[k] = scalar(sum);
}

/* The power of two that brings `largest` into [1/2, 1). */
__device__ double scale_for(double largest) {
    int exponent = 0;
    if (largest > 0) (void)frexp(fmin(largest, DBL_MAX), &exponent);
    return ldexp(1.0, -max(-1022, min(1022, exponent)));
}

/* Leaves each column's largest scaled entry in col_scale. */
__device__ void raise_columns(const plu_scaled &s, row_share r, double row_scale) {
    for (int64_t k = r.begin; k < r.end; k += r.step) {
        double size = abs1(wide(((const scalar *)s.a.values)[k]));
        if (size > 0) raise_to(&s.col_scale[s.a.col[k]], fmax(size * row_scale, DBL_MIN));
    }
}

__device__ double or_one(double scale) { return scale > 0 ? scale : 1; }

/* Under the columns' scales, if there are any. It is positive unless all the entries are zero. */
__device__ maximum largest_entry(const plu_csr &a, row_share r, const double *col_scale, plu_device_faults *faults) {
    double largest = 0;
    for (int64_t k = r.begin; k < r.end; k += r.step) {
        wide value(((const scalar *)a.values)[k]);
        if (!(abs1(value * 0.5) <= DBL_MAX)) report_first(&faults->not_finite, k);
        double size = abs1(value);
        if (size > 0) largest = fmax(largest, fmax(col_scale ? size * or_one(col_scale[a.col[k]]) : size, DBL_MIN));
    }
    return {largest};
}

struct scale_rows {
    plu_scaled s;
    const double *col_start;
    bool scale;
    plu_device_faults *faults;

    __device__ maximum visit(row_share r) const { return largest_entry(s.a, r, col_start, faults); }

    __device__ void finish(row_share r, maximum largest) const {
        double factor = scale ? scale_for(largest.value) : 1;
        if (r.leads) s.row_scale[r.row] = factor;
        if (r.leads && largest.value == 0) report_first(&faults->zero_row, r.row);
        raise_columns(s, r, factor);
    }
};

/* A long row's scale is known to all its pieces only in a second launch. */
struct raise_long_rows {
    plu_scaled s;
    __device__ void visit(row_share r) const { raise_columns(s, r, s.row_scale[r.row]); }
};

__global__ void scale_columns(plu_scaled s, bool scale, plu_device_faults *faults) {
    int64_t j = grid_index();
    if (j >= s.a.cols) return;
    if (s.col_scale[j] == 0) report_first(&faults->zero_col, j);
    s.col_scale[j] = scale ? scale_for(s.col_scale[j]) : 1;
}

struct rescale_rows {
    plu_scaled s;
    int32_t own;
    plu_device_faults *faults;

    __device__ maximum visit(row_share r) const { return largest_entry(s.a, r, s.col_scale, faults); }

    __device__ void finish(row_share r, maximum largest) const {
        if (!r.leads) return;
        const double before = s.col_scale[own + r.row];
        const double scale = largest.value > 0 ? plu_symmetric_scale(or_one(before), largest.value) : or_one(before);
        s.row_scale[r.row] = scale;
        if (largest.value == 0) report_first(&faults->zero_row, r.row);
        if (scale != before && !faults->changed) report_first(&faults->changed, r.row);
    }
};

struct find_weak {
    plu_scaled s;
    double threshold;
    plu_device_faults *faults;

    __device__ double size_of(int64_t k) const {
        return fmin(modulus(wide(((const scalar *)s.a.values)[k])), DBL_MAX) * s.col_scale[s.a.col[k]];
    }

    __device__ maximum visit(row_share r) const {
        double largest = 0;
        for (int64_t k = r.begin; k < r.end; k += r.step) largest = fmax(largest, size_of(k));
        return {largest};
    }

    __device__ void finish(row_share r, maximum largest) const {
        if (!r.leads || faults->weak) return;
        const int64_t k = plu_find_entry(&s.a, r.row, (int32_t)r.row);
        if (k < 0 || size_of(k) == 0 || size_of(k) < threshold * largest.value) report_first(&faults->weak, r.row);
    }
};

/* Most entries of an unsymmetric matrix find an earlier one reported, and skip the atomic operation. */
struct find_asymmetry {
    plu_scaled s;
    plu_device_faults *faults;

    __device__ void visit(row_share r) const {
        const scalar *values = (const scalar *)s.a.values;
        for (int64_t k = r.begin; k < r.end; k += r.step) {
            const int32_t j = s.a.col[k];
            const int64_t at = plu_find_entry(&s.a, j, (int32_t)r.row);
            const wide value(values[k]), image = at < 0 ? wide(0) : wide(values[at]);
            for (int conjugated = 0; conjugated < 2; conjugated++) {
                unsigned long long *first = conjugated ? &faults->conjugated : &faults->plain;
                const double difference = abs1(value - conjugate_if(conjugated, image));
                if (difference > 0 &&
                    plu_breaks_symmetry(sizeof(real) == sizeof(float), difference, abs1(value), s.row_scale[r.row],
                                        s.row_scale[j]) &&
                    *first < ~(unsigned long long)k)
                    report_first(first, k);
            }
        }
    }
};

/* Knuth's two-sum: what rounding drops from the sum is kept in `lost`. */
struct compensated {
    wide sum = 0, lost = 0;

    __device__ void add(wide term) {
        wide next = sum + term, taken = next - sum;
        lost += (sum - (next - taken)) + (term - taken);
        sum = next;
    }
};

/* Of a weighted row: A x, |A| |x| and the sum of |A|. */
struct row_sums {
    wide product;
    double size, entries;

    __device__ void take(row_sums other) {
        product += other.product;
        size += other.size;
        entries += other.entries;
    }
};

/* Each row of the grid takes one column. */
struct residual {
    plu_csr a;
    plu_residual_job job;
    plu_residual_norms *norms;

    __device__ double weight_of(int64_t row) const { return job.weight ? job.weight[row] : 1; }

    __device__ row_sums visit(row_share r) const {
        const scalar *values = (const scalar *)a.values, *x = (const scalar *)job.x.values + blockIdx.y * job.x.ld;
        compensated product;
        double size = 0, entries = 0, weight = weight_of(r.row);
        for (int64_t k = r.begin; k < r.end; k += r.step) {
            wide value = conjugate_if(job.conjugate, wide(values[k])) * weight, term = value * wide(x[a.col[k]]);
            product.add(term);
            size += modulus(term);
            entries += modulus(value);
        }
        return {product.sum + product.lost, size, entries};
    }

    __device__ plu_residual_norms store(int64_t row, row_sums sums) const {
        const double weight = weight_of(row), size = sums.size;
        wide given(((const scalar *)job.b.values)[row + blockIdx.y * job.b.ld]), b = given * weight;
        double left = modulus(b - sums.product), rhs = modulus(b);
        if (abs1(given) != 0 && size + rhs == 0) left = rhs = DBL_TRUE_MIN; /* the weight has made the row underflow */
        double below = size + rhs <= DBL_MAX ? size + rhs : (double)NAN;
        double error = left / (below + PLU_UNDERFLOW(sizeof(real) == sizeof(float)) * (sums.entries + 1 + weight));
        bool stored = !(error < job.negligible);
        ((scalar *)job.r.values)[row + blockIdx.y * job.r.ld] =
            scalar(stored ? (b - sums.product) * (1 / weight) : wide(0));
        if (job.sizes && blockIdx.y == gridDim.y - 1) job.sizes[row] = size + rhs;
        const double loaded = abs1(given) != 0 || error != error ? error : 0;
        const double unscaled = fmax(left, PLU_ROUNDOFF(sizeof(real) == sizeof(float)) * size) * (1 / weight);
        return {error, loaded, left, rhs, size, stored ? left : 0, unscaled, modulus(given)};
    }

    __device__ void finish(row_share r, row_sums sums) const {
        const plu_residual_norms row = r.leads ? store(r.row, sums) : plu_residual_norms{};
        plu_residual_norms &out = norms[blockIdx.y];
        raise_by_warp(&out.error, row.error);
        raise_by_warp(&out.loaded, row.loaded);
        raise_by_warp(&out.residual, row.residual);
        raise_by_warp(&out.rhs, row.rhs);
        raise_by_warp(&out.product, row.product);
        raise_by_warp(&out.stored, row.stored);
        raise_by_warp(&out.unscaled_residual, row.unscaled_residual);
        raise_by_warp(&out.unscaled_rhs, row.unscaled_rhs);
    }
};

struct multiply {
    plu_csr a;
    bool conjugate;
    double alpha, beta;
    const scalar *x;
    scalar *y;

    __device__ total visit(row_share r) const {
        wide sum = 0;
        for (int64_t k = r.begin; k < r.end; k += r.step)
            sum += conjugate_if(conjugate, wide(((const scalar *)a.values)[k])) * wide(x[a.col[k]]);
        return {sum};
    }

    __device__ void finish(row_share r, total product) const {
        const wide sum = product.value * alpha;
        if (r.leads) y[r.row] = scalar(beta == 0 ? sum : sum + wide(y[r.row]) * beta);
    }
};

__global__ void dots(plu_block v, const scalar *x, plu_number *partial) {
    __shared__ wide of_warp[THREADS / 32];
    const scalar *column = (const scalar *)v.values + blockIdx.y * v.ld;
    wide sum = 0;
    for (int64_t i = grid_index(); i < v.rows; i += (int64_t)gridDim.x * THREADS)
        sum += conjugate_if(true, wide(column[i])) * wide(x[i]);
    sum = team_total(total{sum}, 32).value;
    if (lane_index() == 0) of_warp[warp_index()] = sum;
    __syncthreads();
    if (thread_index() != 0) return;
    for (int w = 1; w < THREADS / 32; w++) sum += of_warp[w];
    plu_complex<double> dot(sum);
    partial[blockIdx.y * gridDim.x + blockIdx.x] = {dot.re, dot.im};
}

__global__ void combine(plu_block v, const plu_number *c, double beta, scalar *y) {
    int64_t i = grid_index();
    if (i >= v.rows) return;
    wide sum = beta == 0 ? wide(0) : wide(y[i]) * beta;
    for (int64_t j = 0; j < v.cols; j++)
        sum += wide(((const scalar *)v.values)[i + j * v.ld]) * make_wide(c[j].re, c[j].im);
    y[i] = scalar(sum);
}

__global__ void scale(int64_t n, const double *d, bool divide, const scalar *x, scalar *y) {
    int64_t i = grid_index();
    if (i < n) y[i] = scalar(wide(x[i]) * (divide ? 1 / d[i] : d[i]));
}

__global__ void correct(int64_t n, double noise, const double *unit, const scalar *x, scalar *dx) {
    int64_t i = grid_index();
    if (i >= n) return;
    scalar sum = abs1(x[i]) == 0 && abs1(dx[i]) < noise * unit[i] ? x[i] : x[i] + dx[i];
    dx[i] = abs1(sum) < (real)PLU_CANCELLED_SHARE * abs1(x[i]) ? scalar(0) : sum;
}

cudaError_t launch_gather_values(const plu_value_map *map, const void *source, void *values, cudaStream_t stream) {
    return plu_launch(gather_values, blocks_for(map->count, THREADS), THREADS, 0, stream, *map, (const scalar *)source,
                      (scalar *)values);
}

cudaError_t launch_equilibrate(const plu_scaled *s, const double *col_start, bool scaled, plu_row_workspace *work,
                               cudaStream_t stream) {
    cudaError_t error = launch_rows(s->a, scale_rows{*s, col_start, scaled, &work->faults}, &work->pieces, stream);
    if (!error) error = launch_long_rows(s->a, raise_long_rows{*s}, stream);
    if (error) return error;
    return plu_launch(scale_columns, blocks_for(s->a.cols, THREADS), THREADS, 0, stream, *s, scaled, &work->faults);
}

cudaError_t launch_rescale_rows(const plu_scaled *s, int32_t own, plu_row_workspace *work, cudaStream_t stream) {
    return launch_rows(s->a, rescale_rows{*s, own, &work->faults}, &work->pieces, stream);
}

cudaError_t launch_find_asymmetry(const plu_scaled *s, plu_row_workspace *work, cudaStream_t stream) {
    return launch_rows(s->a, find_asymmetry{*s, &work->faults}, nullptr, stream);
}

cudaError_t launch_find_weak(const plu_scaled *s, double threshold, plu_row_workspace *work, cudaStream_t stream) {
    return launch_rows(s->a, find_weak{*s, threshold, &work->faults}, &work->pieces, stream);
}

cudaError_t launch_residual(const plu_residual_job *job, plu_row_workspace *work, cudaStream_t stream) {
    return launch_rows(*job->a, residual{*job->a, *job, work->norms}, &work->pieces, stream, (int)job->x.cols);
}

cudaError_t launch_multiply(const plu_csr *a, bool conjugate, double alpha, const void *x, double beta, void *y,
                            plu_row_workspace *work, cudaStream_t stream) {
    return launch_rows(*a, multiply{*a, conjugate, alpha, beta, (const scalar *)x, (scalar *)y}, &work->pieces, stream);
}

cudaError_t launch_dots(const plu_block *v, const void *x, int blocks, plu_number *partial, cudaStream_t stream) {
    return plu_launch(dots, dim3((unsigned)blocks, (unsigned)v->cols), THREADS, 0, stream, *v, (const scalar *)x,
                      partial);
}

cudaError_t launch_combine(const plu_block *v, const plu_number *c, double beta, void *y, cudaStream_t stream) {
    return plu_launch(combine, blocks_for(v->rows, THREADS), THREADS, 0, stream, *v, c, beta, (scalar *)y);
}

cudaError_t launch_scale(int64_t n, const double *d, bool divide, const void *x, void *y, cudaStream_t stream) {
    return plu_launch(scale, blocks_for(n, THREADS), THREADS, 0, stream, n, d, divide, (const scalar *)x, (scalar *)y);
}

cudaError_t launch_correct(int64_t n, double noise, const double *unit, const void *x, void *dx, cudaStream_t stream) {
    return plu_launch(correct, blocks_for(n, THREADS), THREADS, 0, stream, n, noise, unit, (const scalar *)x,
                      (scalar *)dx);
}

} // namespace

const plu_matrix_launchers PLU_NAME(matrix_launchers) = {launch_gather_values,  launch_equilibrate, launch_rescale_rows,
                                                         launch_find_asymmetry, launch_find_weak,   launch_residual,
                                                         launch_multiply,       launch_dots,        launch_combine,
                                                         launch_scale,          launch_correct};
