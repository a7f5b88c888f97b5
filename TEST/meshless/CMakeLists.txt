add_library(meshless_samples STATIC samples.c)
target_link_libraries(meshless_samples PUBLIC panellu_testing)
target_compile_definitions(meshless_samples PRIVATE
    PLU_TEST_EMULATED=$<STREQUAL:${PANELLU_CUDA},EMULATED> PLU_TEST_SANITIZED=$<BOOL:${PANELLU_SANITIZE}>)

foreach(name cells stencils systems maps)
    plu_test(meshless_${name} ${name}.c DEVICES cpu gpu)
    target_link_libraries(test_meshless_${name} PRIVATE meshless_samples)
endforeach()
