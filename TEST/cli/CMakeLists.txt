# cli_test(NAME SCRIPT LABEL [-DVARIABLE=VALUE]...) runs a CMake script against the built command.
function(cli_test name script label)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DPANELLU=$<TARGET_FILE:panellu_command>
        -DDATA=${PROJECT_SOURCE_DIR}/TEST/data -DDOC=${PROJECT_SOURCE_DIR}/DOC
        -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^SKIPPED" TIMEOUT 600 LABELS ${label})
endfunction()

string(COMPARE EQUAL ${PANELLU_GPU_LABEL} emulated emulated)
cli_test(cli_files files cpu)
cli_test(cli_usage usage cpu -DEMULATED=${emulated})
cli_test(cli_solve_cpu solve cpu -DDEVICE=cpu)
cli_test(cli_solve_${PANELLU_GPU_LABEL} solve ${PANELLU_GPU_LABEL} -DDEVICE=gpu)
cli_test(cli_points_cpu points cpu -DDEVICE=cpu)
cli_test(cli_points_${PANELLU_GPU_LABEL} points ${PANELLU_GPU_LABEL} -DDEVICE=gpu)
cli_test(cli_meshes_cpu meshes cpu -DDEVICE=cpu)
cli_test(cli_meshes_${PANELLU_GPU_LABEL} meshes ${PANELLU_GPU_LABEL} -DDEVICE=gpu)

plu_test(cli_factors factors.c $<TARGET_OBJECTS:io_testing> DEVICES cpu gpu)
plu_test(cli_terminal terminal.c $<TARGET_OBJECTS:io_testing>)
target_link_libraries(test_cli_terminal PRIVATE util)
foreach(target test_cli_factors test_cli_terminal)
    target_compile_definitions(${target} PRIVATE PANELLU="$<TARGET_FILE:panellu_command>")
    add_dependencies(${target} panellu_command)
endforeach()
