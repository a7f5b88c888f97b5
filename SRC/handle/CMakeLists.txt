plu_sources(handle.c)
