if(NOT PANELLU_HAVE_FORTRAN)
    return()
endif()

add_library(fortran_checks OBJECT checks.f90)
target_link_libraries(fortran_checks PUBLIC PanelLU::fortran)

function(plu_fortran_program name source)
    add_executable(test_fortran_${name} ${source})
    target_link_libraries(test_fortran_${name} PRIVATE fortran_checks ${ARGN})
    target_compile_options(test_fortran_${name} PRIVATE -O0 $<$<Fortran_COMPILER_ID:GNU>:-fcheck=bounds>)
    set_target_properties(test_fortran_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

plu_fortran_program(handle handle.f90)
plu_fortran_program(types types.F90)
foreach(name handle types)
    add_test(NAME fortran_${name} COMMAND test_fortran_${name})
    set_tests_properties(fortran_${name} PROPERTIES TIMEOUT 60 LABELS cpu)
endforeach()

add_test(NAME fortran_names COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/names.cmake)
set_tests_properties(fortran_names PROPERTIES LABELS cpu)

if(PANELLU_HAVE_MPI AND MPI_Fortran_HAVE_F90_MODULE)
    plu_fortran_program(ranks ranks.f90 PanelLU::mpi MPI::MPI_Fortran)
    plu_mpi_test(fortran_ranks 3 $<TARGET_FILE:test_fortran_ranks>)
endif()
