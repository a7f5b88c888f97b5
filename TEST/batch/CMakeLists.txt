foreach(name members faults manifest)
    plu_test(batch_${name} ${name}.c sweep.c DEVICES cpu gpu)
    target_link_libraries(test_batch_${name} PRIVATE solver_problem)
endforeach()
