plu_test(io_mutations mutations.c readers.c $<TARGET_OBJECTS:io_testing>)

# With Clang and -DPANELLU_SANITIZE=address,undefined,fuzzer-no-link; see DOC/files.md.
if(PANELLU_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(fuzz_readers libfuzzer.c readers.c $<TARGET_OBJECTS:io_testing>)
    target_link_libraries(fuzz_readers PRIVATE panellu_testing)
    target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
