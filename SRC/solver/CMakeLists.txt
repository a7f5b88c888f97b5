plu_sources(
    backward_error.c border.c border_solve.c client.c common.c condition.c deflation.c dense_balance.c density.c
    determinant.c diagnosis.c engine.c equation.c exact.c export.c export_check.c export_simplicial.c gmres.c handle.c
    hints.c inertia.c ladder.c local.c local_backend.c local_factors.c local_matrix.c local_pivots.c local_preparation.c
    local_simplicial.c null_basis.c null_space.c overcount.c peeling.c pivot_list.c pivots.c placement.c range.c
    refine.c repair.c results.c rung.c schur.c schur_solve.c settings.c shorten.c signs.c simplicial.c solve.c spread.c
    strongest.c transfer.c vectors.c weakest.c)
