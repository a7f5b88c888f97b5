foreach(name table macros interchanges blocks gmres accuracy taylor_hood faults)
    plu_test(vanka_${name} ${name}.c fixtures.c DEVICES cpu gpu)
    target_include_directories(test_vanka_${name} PRIVATE ${PROJECT_SOURCE_DIR}/EXAMPLE)
    target_compile_definitions(test_vanka_${name} PRIVATE PLU_TEST_EMULATED=$<STREQUAL:${PANELLU_CUDA},EMULATED>)
endforeach()

add_test(NAME example_stokes_vanka COMMAND example_stokes_vanka 256 cpu)
set_tests_properties(example_stokes_vanka PROPERTIES PASS_REGULAR_EXPRESSION "\niterations (1[0-4]|[1-9])\n$" LABELS cpu)
