/* ma97.h: the binary interface that Ipopt expects of the library named by its option hsllib, for linear_solver ma97.
 * A is one triangle of a real symmetric matrix, compressed by columns. */
#pragma once
#include "panellu.h"

/* The layouts are Ipopt's. Of the controls only f_arrays, action and print_level have an effect. */
typedef struct {  /* NOLINT(clang-analyzer-optin.performance.Padding) */
    int f_arrays; /* indices count from 1 */
    int action;   /* a singular A is only a warning */
    int nemin;
    double multiplier;
    int ordering;
    int print_level; /* from 0 on, failures are explained on stderr */
    int scaling;
    double small, u;
    int unit_diagnostics, unit_error, unit_warning;
    long factor_min;
    int solve_blas3;
    long solve_min;
    int solve_mf;
    double consist_tol;
    int ispare[5];
    double rspare[10];
} ma97_control;

typedef struct {
    int flag, flag68, flag77;
    int matrix_dup, matrix_rank, matrix_outrange, matrix_missing_diag;
    int maxdepth, maxfront, num_delay;
    long num_factor, num_flops;
    int num_neg, num_sup, num_two, ordering, stat, maxsupernode;
    int ispare[4];
    double rspare[10];
} ma97_info;

/* Values of info.flag; the negative ones are failures. */
enum { MA97_OK = 0, MA97_WARN_SINGULAR = 7, MA97_BAD_CALL = -1, MA97_SINGULAR = -7, MA97_NO_MEMORY = -16 };
enum { MA97_REAL_INDEFINITE = 4, MA97_WHOLE_SOLVE = 0, MA97_METIS = 3 };

PLU_API void ma97_default_control_d(ma97_control *control);
PLU_API void ma97_analyse_d(int check, int n, const int *start, const int *row, const double *values, void **akeep,
                            const ma97_control *control, ma97_info *info, const int *order);
PLU_API void ma97_factor_d(int matrix_type, const int *start, const int *row, const double *values, void **akeep,
                           void **fkeep, const ma97_control *control, ma97_info *info, const double *scale);
PLU_API void ma97_factor_solve_d(int matrix_type, const int *start, const int *row, const double *values, int nrhs,
                                 double *x, int ldx, void **akeep, void **fkeep, const ma97_control *control,
                                 ma97_info *info, const double *scale);
PLU_API void ma97_solve_d(int job, int nrhs, double *x, int ldx, void **akeep, void **fkeep,
                          const ma97_control *control, ma97_info *info);
PLU_API void ma97_free_akeep_d(void **akeep);
PLU_API void ma97_finalise_d(void **akeep, void **fkeep);
