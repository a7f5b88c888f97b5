plu_sources(absent.c)
