# Tests link the library's objects, so that they reach its private functions too. Each folder lists its own.
add_library(panellu_testing STATIC ${PANELLU_OBJECTS} support/check.c support/heap.c)
target_include_directories(panellu_testing PUBLIC . ${PROJECT_SOURCE_DIR}/SRC ${PROJECT_SOURCE_DIR}/SRC/include)
target_link_libraries(panellu_testing PUBLIC panellu_dependencies)
target_compile_definitions(panellu_testing PRIVATE PLU_DEFAULT_MATRICES="${PROJECT_SOURCE_DIR}/../shared/matrices")

# plu_test(NAME SOURCES... [DEVICES cpu gpu]) builds test_NAME. With DEVICES it is run once for each, as NAME_DEVICE,
# and gets the device as its argument.
function(plu_test name)
    cmake_parse_arguments(arg "" "" DEVICES ${ARGN})
    add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE panellu_testing)
    target_compile_options(test_${name} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra>")
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(NOT arg_DEVICES)
        add_test(NAME ${name} COMMAND test_${name})
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS cpu)
    endif()
    foreach(device ${arg_DEVICES})
        add_test(NAME ${name}_${device} COMMAND test_${name} ${device})
        set_tests_properties(${name}_${device} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS ${device})
    endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
