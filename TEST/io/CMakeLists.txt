plu_test(io_manifest manifest.c)
