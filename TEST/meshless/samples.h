/* samples.h: the points, functions and helpers that the meshless tests and their benchmark share. */
#pragma once
#include "panellu_meshless.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

/* Ends the test, with the handle's message, unless the call succeeds. */
#define MUST(call, message) must((call), #call, __FILE__, __LINE__, (message))
void must(plu_status status, const char *call, const char *file, int line, const char *message);
/* Expects a status, and words in the message. */
#define REFUSED(call, expected, message, words) refused((call), (expected), (words), __FILE__, __LINE__, (message))
void refused(plu_status status, plu_status expected, const char *words, const char *file, int line,
             const char *message);
/* Expects a value within a relative distance of a reference. */
#define CLOSE(value, reference, share)                                                                                 \
    PLU_EXPECT_THAT(fabs((value) - (reference)) <= (share)*fabs(reference), "%s is %.12g, not %.12g", #value,          \
                    (double)(value), (double)(reference))

extern const char *device;
extern bool check_errors; /* whether poisson_operator leaves the check of the discretization error on */
/* Whether a case of this many points is run. The emulator and the sanitizers leave out the larger ones. */
bool affordable(int64_t points);
bool emulated(void);

/* Zeroed memory that lasts until release_samples, which also frees the copies on the device. */
void *sample_memory(int64_t count, size_t size);
#define NUMBERS(count) ((double *)sample_memory((count), sizeof(double)))
void release_samples(void);
/* Where the device under test keeps arrays, and copies to and from there. */
plu_memory device_memory(void);
void *to_device(const void *host, size_t bytes);
void *to_host(const void *array, size_t bytes);

static inline const double *point_at(const plu_points *points, int64_t p) {
    return (const double *)points->coordinates + p * points->dimension;
}
static inline plu_dense field_of(int64_t rows, int64_t cols, double *values) {
    return (plu_dense){.rows = rows, .cols = cols, .values = values};
}
plu_points points_of(int64_t count, int dimension, const double *coordinates);
plu_points halton(int64_t count, int dimension);
typedef enum { PLAIN, JITTERED, PERIODIC } lattice_kind;
plu_points lattice(int n, int dimension, lattice_kind kind);      /* in the unit box */
plu_points jittered_lattice(int n, int dimension, double jitter); /* in spacings; JITTERED has 0.2 */
plu_points in_float(const plu_points *points);
plu_box periodic_box(int dimension);

double *sampled(const plu_points *points, double (*function)(const double *x, int dimension));
double wave(const double *x, int dimension); /* sin(2x + 1) cos(3y) exp(z) */
/* Its derivative along a normal whose components are `step` apart. */
double wave_flux(const double *x, int dimension, const double *normal, int64_t step);
double franke(const double *x, int dimension);
double largest_difference(int64_t count, const double *a, const double *b);

/* On the device under test. */
plu_cloud *cloud_of(const plu_points *points, const plu_box *box);
plu_solver *new_solver(void);
/* An operator with one term, unbuilt, and with "name=value name=value" options after method=dcpse. */
plu_operator *operator_of(plu_cloud *cloud, const char *options, double factor, plu_term term);
plu_map *map_with(const char *options);

/* The Poisson problem whose solution is `wave`. Points on x = 0 or x = 1 and no other face have the kind `sides`. */
typedef struct {
    plu_boundary boundary;
    plu_dense normal;
    double *given, *exact;
} poisson;
void pose_poisson(const plu_points *points, plu_boundary_kind sides, poisson *problem);

typedef struct {
    int dimension, n;
    const char *options;
    double support; /* the radius in spacings or, if negative, the nearest points with the centre */
    plu_boundary_kind sides;
} poisson_setup;
/* Whether the setup's n^dimension points are affordable, at its order. */
bool affordable_setup(const poisson_setup *setup);
/* The operator of a posed problem on a lattice, unbuilt. It outlives its cloud. */
plu_operator *poisson_operator(const poisson_setup *setup, const plu_points *points, const poisson *problem);
/* Builds, factors and solves, with a default solver. */
double *solved(plu_operator *op, int64_t rows, int64_t cols, double *given);
/* The largest error of the Poisson test on a lattice with that jitter. Releases all samples. */
double poisson_error(poisson_setup setup, double jitter);
