# What panellu and panellu-mpi share. It sees the public headers only.
add_library(panellu_cli STATIC arguments.c bench.c dispatch.c job.c problem.c report.c resident.c results.c solve.c)
target_include_directories(panellu_cli PUBLIC .)
target_link_libraries(panellu_cli PUBLIC panellu m)
if(PANELLU_HAVE_CUDA)
    target_link_libraries(panellu_cli PRIVATE panellu_cuda)
endif()
plu_strict_warnings(panellu_cli)

add_executable(panellu_command main.c)
set_target_properties(panellu_command PROPERTIES OUTPUT_NAME panellu)
target_link_libraries(panellu_command PRIVATE panellu_cli)
plu_strict_warnings(panellu_command)
