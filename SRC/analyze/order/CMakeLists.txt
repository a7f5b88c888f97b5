plu_sources(ahead.c auto.c metis.c thin.c thin_order.c)
# The dissection.
plu_sources(band.c bisect.c box.c choose.c chunks.c coarsen.c dissection.c frontier.c landmarks.c leaf.c levels.c
    min_degree.c multilevel.c naming.c network.c projection.c reduce.c refine.c scratch.c small_leaf.c split.c steps.c)
