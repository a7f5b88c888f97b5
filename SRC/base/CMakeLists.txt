plu_sources(blas_threads.c context.c names.c options.c space.c)
plu_typed_sources(scalar_check.c)
