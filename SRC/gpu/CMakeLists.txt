# What can be planned without CUDA is always compiled, and tested.
plu_sources(stages.c pages.c steps.c step_writer.c large_fronts.c solve_tasks.c)
if(NOT PANELLU_HAVE_CUDA)
    plu_sources(absent.c)
    return()
endif()
plu_sources(space.c libraries.c tables.c schedule.c upload.c storage.c issue.c factor.c solve.c fingerprint.cu)
plu_typed_sources(kernels.c library_calls.c matrix_kernels.cu factor_kernels.cu solve_kernels.cu)
