add_library(hosts_scene STATIC scene.c)
target_link_libraries(hosts_scene PUBLIC solver_problem ${CMAKE_DL_LIBS})

function(hosts_test name)
    plu_test(hosts_${name} ${name}.c)
    target_link_libraries(test_hosts_${name} PRIVATE hosts_scene)
    set_tests_properties(hosts_${name} PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=4;OMP_WAIT_POLICY=passive")
    # A program's own definitions of the system's functions have to be seen by libgomp and METIS too.
    set_target_properties(test_hosts_${name} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

foreach(name address_space available blas fork recycler signals stack threads x87)
    hosts_test(${name})
endforeach()
target_link_options(test_hosts_available PRIVATE LINKER:--wrap=fopen)
# This file is where gcc 12 turns to MMX registers, and only at -O3.
set(leaf ${PROJECT_SOURCE_DIR}/SRC/analyze/order/small_leaf.c)
target_sources(test_hosts_x87 PRIVATE ${leaf})
set_source_files_properties(${leaf} PROPERTIES COMPILE_OPTIONS -O3)
if(PANELLU_CUDA STREQUAL "EMULATED")
    hosts_test(broken_gpu)
endif()

# The OpenMP runtime reads its environment when it is loaded.
add_test(NAME hosts_large_stacks COMMAND test_hosts_address_space stacks)
set_tests_properties(hosts_large_stacks PROPERTIES
    ENVIRONMENT "OMP_STACKSIZE=300M;OMP_WAIT_POLICY=passive" SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS cpu)
