plu_test(backend backend.c checks.c model.c run.c DEVICES cpu gpu)
if(PANELLU_CUDA STREQUAL "EMULATED")
    target_compile_definitions(test_backend PRIVATE PLU_TEST_EMULATED)
endif()
