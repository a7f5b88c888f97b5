add_library(io_testing OBJECT samples.c scratch.c)
target_link_libraries(io_testing PRIVATE panellu_testing)

plu_test(io_archives archives.c $<TARGET_OBJECTS:io_testing>)
plu_test(io_gallery gallery.c)
plu_test(io_manifest manifest.c)
plu_test(io_numbers numbers.c)
plu_test(io_petsc_files petsc_files.c ../fuzz/readers.c $<TARGET_OBJECTS:io_testing>)
plu_test(io_reading reading.c $<TARGET_OBJECTS:io_testing>)
plu_test(io_writing writing.c $<TARGET_OBJECTS:io_testing>)

# Few machines have a locale with a decimal comma, so the test gets its own. It skips if that cannot be made.
execute_process(COMMAND localedef -c -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
    OUTPUT_QUIET ERROR_QUIET)
add_test(NAME io_reading_comma COMMAND test_io_reading comma)
set_tests_properties(io_reading_comma PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS cpu ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

plu_test(io_meshes meshes.c $<TARGET_OBJECTS:io_testing>)
target_compile_definitions(test_io_meshes PRIVATE DATA="${PROJECT_SOURCE_DIR}/TEST/data/meshes")
add_test(NAME io_meshes_xml COMMAND test_io_meshes xml)
set_tests_properties(io_meshes_xml PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS cpu)
