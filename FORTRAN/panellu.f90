! panellu.f90: the public names of the Fortran interface, which DOC/fortran.md describes.
module panellu
  use panellu_views
  use panellu_batches
  use panellu_factors
  use panellu_int32
  use panellu_int64
  use panellu_float
  use panellu_double
  use panellu_complex_float
  use panellu_complex_double
  implicit none
  private

  public :: PLU_OK, PLU_NEAR_SINGULAR, PLU_INACCURATE, PLU_SINGULAR, PLU_ERR_ARG, PLU_ERR_FILE, PLU_ERR_NOMEM, &
    PLU_ERR_DEVICE, PLU_CANCELLED
  public :: PLU_DOUBLE, PLU_FLOAT, PLU_COMPLEX_DOUBLE, PLU_COMPLEX_FLOAT, PLU_CSR, PLU_CSC, PLU_TRIPLETS
  public :: PLU_GENERAL, PLU_SYMMETRIC, PLU_HERMITIAN, PLU_SKEW_SYMMETRIC, PLU_INT32, PLU_INT64, PLU_HOST, PLU_DEVICE
  public :: PLU_NO_TRANSPOSE, PLU_TRANSPOSE, PLU_CONJUGATE_TRANSPOSE
  public :: plu_solver, plu_sparse, plu_dense, plu_factors, plu_progress

  public :: plu_create, plu_create_mpi, plu_destroy, plu_message
  public :: plu_set, plu_set_stream, plu_set_ordering, plu_set_coordinates, plu_set_null_space, plu_set_schur, &
    plu_set_progress, plu_warm_up
  public :: plu_analyze, plu_factor, plu_solve, plu_solve_in_place, plu_schur, plu_schur_forward, plu_schur_backward
  public :: plu_backward_error, plu_factor_batch, plu_solve_batch, plu_inertia_batch
  public :: plu_condition, plu_forward_error, plu_determinant, plu_get_pivots, plu_get_orders, plu_get_factors, &
    plu_get_density, plu_inertia, plu_rank_deficiency, plu_get_null_space
  public :: plu_get, plu_get_text, plu_option_at, plu_result_at, plu_status_name, plu_version, plu_gpu_available
end module
