plu_sources(cpu.c entries.c placement.c schedule.c simplicial.c)
plu_typed_sources(assemble.c backend.c dense.c factor.c ldlt.c ldlt_front.c lu_front.c simplicial_refactor.c simplicial_search.c simplicial_solve.c solve.c tile_steps.c)
