plu_sources(auto.c metis.c)
# The dissection.
plu_sources(choose.c coarsen.c dissection.c leaf.c levels.c min_degree.c multilevel.c reduce.c refine.c scratch.c split.c)
