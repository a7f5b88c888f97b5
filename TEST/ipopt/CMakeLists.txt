plu_test(ipopt ma97.c)
target_compile_definitions(test_ipopt PRIVATE LIBRARY="$<TARGET_FILE:panellu_ipopt>")
target_link_libraries(test_ipopt PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_ipopt panellu_ipopt)
