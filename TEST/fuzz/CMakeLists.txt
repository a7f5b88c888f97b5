plu_test(io_mutations mutations.c readers.c $<TARGET_OBJECTS:io_testing>)
