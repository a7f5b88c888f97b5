add_library(mpi_load OBJECT load.c)
target_link_libraries(mpi_load PUBLIC panellu_testing)
plu_test(mpi_shares shares.c)
target_link_libraries(test_mpi_shares PRIVATE mpi_load)
add_executable(mpi_predict predict.c)
target_link_libraries(mpi_predict PRIVATE mpi_load)
set_target_properties(mpi_predict PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(NOT PANELLU_HAVE_MPI)
    return()
endif()

# The transport is compiled with short pieces, so that most messages take the path of those above 2 GB.
set(source ${PROJECT_SOURCE_DIR}/SRC/mpi)
add_library(mpi_rows STATIC rows.c ${source}/create.c ${source}/transport.c)
target_link_libraries(mpi_rows PUBLIC solver_problem MPI::MPI_C)
target_compile_definitions(mpi_rows PRIVATE PLU_MESSAGE_PIECE=4099 PLU_VERSION="${PROJECT_VERSION}")

function(plu_mpi_program name library)
    add_executable(test_mpi_${name} ${ARGN})
    target_link_libraries(test_mpi_${name} PRIVATE ${library} MPI::MPI_C)
    target_compile_options(test_mpi_${name} PRIVATE -Wall -Wextra)
    set_target_properties(test_mpi_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# Runs a program on a device once for each number of ranks.
function(plu_mpi_runs name device)
    string(REPLACE gpu ${PANELLU_GPU_LABEL} label ${device})
    foreach(ranks ${ARGN})
        plu_mpi_test(mpi_${name}_${ranks}_${label} ${ranks} $<TARGET_FILE:test_mpi_${name}> ${device})
        set_tests_properties(mpi_${name}_${ranks}_${label} PROPERTIES LABELS "${label};mpi")
    endforeach()
endfunction()

foreach(name calls factors hard manifest memory)
    plu_mpi_program(${name} mpi_rows ${name}.c)
endforeach()
foreach(name inertia truth verdicts)
    plu_mpi_program(${name} mpi_rows ../solver/${name}.c team.c)
    plu_mpi_runs(${name} cpu 3)
endforeach()
plu_mpi_program(long_message panellu_testing long_message.c ${source}/transport.c)

plu_mpi_runs(factors cpu 2 3 4 6 7)
plu_mpi_runs(calls cpu 1 3)
plu_mpi_runs(hard cpu 4)
plu_mpi_runs(manifest cpu 3)
plu_mpi_runs(memory cpu 2)
plu_mpi_runs(long_message cpu 2)
plu_mpi_runs(factors gpu 3 4)
plu_mpi_runs(calls gpu 2)
plu_mpi_runs(inertia gpu 3)
plu_mpi_runs(memory gpu 2)

string(JOIN "," launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})
add_test(NAME mpi_command COMMAND ${CMAKE_COMMAND} -DLAUNCHER=${launcher} -DPANELLU=$<TARGET_FILE:panellu-mpi_command>
    -DSERIAL=$<TARGET_FILE:panellu_command> -DDATA=${PROJECT_SOURCE_DIR}/TEST/data
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/command -P ${CMAKE_CURRENT_SOURCE_DIR}/command.cmake)
plu_mpi_test_properties(mpi_command 3)
