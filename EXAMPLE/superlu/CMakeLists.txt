# Programs in the style of pdgssvx. Each takes a matrix file, and fails if it misses the known solution.
foreach(name one_solve reuse two_grids complex)
    add_executable(example_superlu_${name} ${name}.c)
    target_link_libraries(example_superlu_${name} PRIVATE PanelLU::superlu)
    plu_strict_warnings(example_superlu_${name})
    plu_mpi_test(example_superlu_${name} 3 $<TARGET_FILE:example_superlu_${name}>
        ${PROJECT_SOURCE_DIR}/TEST/data/demo.rua)
endforeach()

if(PANELLU_HAVE_FORTRAN AND MPI_Fortran_HAVE_F90_MODULE)
    add_executable(example_superlu_from_fortran from_fortran.F90)
    target_link_libraries(example_superlu_from_fortran PRIVATE PanelLU::superlu_fortran MPI::MPI_Fortran)
    plu_mpi_test(example_superlu_from_fortran 2 $<TARGET_FILE:example_superlu_from_fortran>)
endif()
