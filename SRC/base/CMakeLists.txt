plu_sources(context.c memory.c names.c options.c recycler.c space.c threads.c)
plu_typed_sources(scalar_check.c)
