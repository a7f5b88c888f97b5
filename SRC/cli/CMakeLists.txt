# What panellu and panellu-mpi share. It calls the public interface only.
add_library(panellu_cli STATIC arguments.c bench.c convert.c dispatch.c factor.c head_start.c info.c interrupt.c
    job.c options.c plot.c problem.c progress.c report.c resident.c results.c solve.c statistics.c)
target_include_directories(panellu_cli PUBLIC .)
target_link_libraries(panellu_cli PUBLIC panellu m Threads::Threads OpenMP::OpenMP_C)
if(PANELLU_HAVE_CUDA)
    target_link_libraries(panellu_cli PRIVATE panellu_cuda)
endif()
plu_strict_warnings(panellu_cli)

plu_command(panellu SOURCES main.c map.c points.c poisson.c poisson_lattice.c poisson_mesh.c poisson_problem.c
    poisson_table.c LINK panellu_cli)
if(PANELLU_HAVE_MPI)
    plu_command(panellu-mpi SOURCES main_mpi.c LINK panellu_cli panellu_mpi $<TARGET_NAME_IF_EXISTS:panellu_cuda>)
endif()
