# The emulator has no batched cuBLAS, and its times would mean nothing.
if(TARGET CUDA::cublas)
    add_executable(bench_vanka setup.c meshes.c)
    target_link_libraries(bench_vanka PRIVATE panellu_testing)
    target_include_directories(bench_vanka PRIVATE ${PROJECT_SOURCE_DIR}/EXAMPLE)
endif()
