if(NOT PANELLU_HAVE_PETSC)
    return()
endif()

# The program knows only PETSc, as a user's does.
add_executable(test_petsc plugin.c)
target_link_libraries(test_petsc PRIVATE PkgConfig::PETSC MPI::MPI_C m)
target_compile_options(test_petsc PRIVATE -Wall -Wextra)
set_target_properties(test_petsc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_petsc panellu_petsc)
foreach(ranks 1 3)
    plu_mpi_test(petsc_${ranks} ${ranks} $<TARGET_FILE:test_petsc> -dll_append $<TARGET_FILE:panellu_petsc>
        -ksp_type preonly -pc_type lu -pc_factor_mat_solver_type panellu)
endforeach()
