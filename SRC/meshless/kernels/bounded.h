/* bounded.h: kernels of a bounded map. Each site has a list of its nearest nodes. */
#pragma once
#include "meshless/kernels/basis.h"

/* Item: a target, whose value is brought into the range of its nearest sources' values. */
typedef struct {
    plu_lists nearest;
    const double *in;
    double *out;
} plu_clamp_job;

PLU_KERNEL void plu_clamp(const plu_clamp_job *job, int64_t i) {
    double least = INFINITY, most = -INFINITY;
    for (int64_t e = job->nearest.start[i]; e < job->nearest.start[i + 1]; e++) {
        least = fmin(least, job->in[job->nearest.neighbor[e]]);
        most = fmax(most, job->in[job->nearest.neighbor[e]]);
    }
    job->out[i] = fmin(fmax(job->out[i], least), most);
}

/* Item: a site, which gets its maximum-entropy coordinates: weights that are not negative, sum to 1, and have the site
 * as the mean of the nodes, or a point near it if it lies outside their hull. With offsets z they are a prior times
 * exp(lambda . z), where lambda minimizes the logarithm of their sum, whose gradient is the mean of z and whose Hessian
 * is its covariance. The prior is infinite at z = 0, so a site that lies on a node belongs to it alone. */
typedef struct {
    plu_positions nodes, sites;
    plu_lists nearest;
    const double *reach;
    double *weight;
} plu_entropy_weights_job;

PLU_KERNEL double plu_entropy_offset(const plu_entropy_weights_job *job, int64_t i, int64_t e, int a) {
    double offset =
        job->nodes.x[a * job->nodes.count + job->nearest.neighbor[e]] - job->sites.x[a * job->sites.count + i];
    return job->reach[i] > 0 ? offset / job->reach[i] : 0;
}

/* Scales the weights to a sum of 1, and finds the mean of z. Returns its length. */
PLU_KERNEL double plu_entropy_mean(const plu_entropy_weights_job *job, int64_t i, double *mean) {
    int64_t first = job->nearest.start[i], end = job->nearest.start[i + 1];
    double sum = 0, squared = 0;
    for (int64_t e = first; e < end; e++) sum += job->weight[e];
    for (int64_t e = first; e < end; e++) job->weight[e] /= sum;
    for (int a = 0; a < job->nodes.dimension; a++) {
        mean[a] = 0;
        for (int64_t e = first; e < end; e++) mean[a] += job->weight[e] * plu_entropy_offset(job, i, e, a);
        squared += plu_square(mean[a]);
    }
    return sqrt(squared);
}

/* x = A^-1 x by Gauss and Jordan, in one thread. A is symmetric and definite, and is overwritten. */
PLU_KERNEL void plu_solve_definite(int d, double *a, double *x) {
    for (int k = 0; k < d; k++)
        for (int i = 0; i < d; i++) {
            double factor = i == k ? 0 : a[i * d + k] / a[k * d + k];
            for (int j = k; j < d; j++) a[i * d + j] -= factor * a[k * d + j];
            x[i] -= factor * x[k];
        }
    for (int k = 0; k < d; k++) x[k] /= a[k * d + k];
}

/* Newton's step, with the gradient's length added to the Hessian's diagonal. That keeps the step below 1 and the matrix
 * regular where the nodes are flat, and vanishes as the iteration converges. */
PLU_KERNEL void plu_entropy_step(const plu_entropy_weights_job *job, int64_t i, double *mean, double miss) {
    int d = job->nodes.dimension;
    double hessian[PLU_MAX_DIMENSION * PLU_MAX_DIMENSION], z[PLU_MAX_DIMENSION];
    for (int k = 0; k < d * d; k++) hessian[k] = k % (d + 1) == 0 ? miss : 0;
    for (int64_t e = job->nearest.start[i]; e < job->nearest.start[i + 1]; e++) {
        for (int a = 0; a < d; a++) z[a] = plu_entropy_offset(job, i, e, a) - mean[a];
        for (int a = 0; a < d; a++)
            for (int b = 0; b < d; b++) hessian[a * d + b] += job->weight[e] * z[a] * z[b];
    }
    plu_solve_definite(d, hessian, mean);
    for (int64_t e = job->nearest.start[i]; e < job->nearest.start[i + 1]; e++) {
        double exponent = 0;
        for (int a = 0; a < d; a++) exponent -= mean[a] * plu_entropy_offset(job, i, e, a);
        job->weight[e] *= exp(exponent);
    }
}

PLU_KERNEL void plu_entropy_weights(const plu_entropy_weights_job *job, int64_t i) {
    enum { MOST_STEPS = 50 };
    double mean[PLU_MAX_DIMENSION];
    for (int64_t e = job->nearest.start[i]; e < job->nearest.start[i + 1]; e++) {
        double squared = 0;
        for (int a = 0; a < job->nodes.dimension; a++) squared += plu_square(plu_entropy_offset(job, i, e, a));
        job->weight[e] = exp(-2 * squared) / (squared + 1e-40);
    }
    for (int step = 0;; step++) {
        double miss = plu_entropy_mean(job, i, mean);
        if (miss < 1e-13 || step == MOST_STEPS) return;
        plu_entropy_step(job, i, mean, miss);
    }
}

/* Item: a source, which shares its value out among its nearest targets. */
typedef struct {
    plu_lists nearest;
    const double *weight, *in;
    double *share;
} plu_share_out_job;

PLU_KERNEL void plu_share_out(const plu_share_out_job *job, int64_t i) {
    for (int64_t e = job->nearest.start[i]; e < job->nearest.start[i + 1]; e++)
        job->share[e] = job->weight[e] * job->in[i];
}
