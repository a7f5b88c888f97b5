plu_sources(cost.c counts.c graph.c plan.c rows.c supernodes.c sweep.c targets.c tree.c)
add_subdirectory(order)
