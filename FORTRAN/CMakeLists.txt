plu_library(fortran DESCRIPTION "The Fortran module panellu" EXPORTS *panellu_*
    FORTRAN_SOURCES panellu.f90 panellu_arrays.F90 panellu_batches.f90 panellu_binding.f90 panellu_factors.f90
        panellu_handle.f90 panellu_views.f90)
# The calls only pass their arguments on, so optimizing them would cost build time for nothing.
target_compile_options(panellu_fortran PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2008;-O1>")

if(PANELLU_HAVE_MPI)
    add_subdirectory(superlu)
endif()
