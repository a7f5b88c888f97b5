plu_sources(auto.c metis.c)
