plu_sources(cpu.c entries.c placement.c schedule.c)
plu_typed_sources(assemble.c backend.c dense.c factor.c solve.c tile_steps.c)
