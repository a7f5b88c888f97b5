if(PANELLU_HAVE_CUDA)
    add_executable(bench_gpu_profile gpu_profile.c)
    target_link_libraries(bench_gpu_profile PRIVATE panellu_testing)
endif()
