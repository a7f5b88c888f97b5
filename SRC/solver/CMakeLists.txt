plu_sources(
    border.c border_solve.c common.c condition.c density.c determinant.c engine.c equation.c export.c gmres.c handle.c
    hints.c ladder.c local.c local_pivots.c null_space.c refine.c repair.c results.c schur.c settings.c singularity.c
    solve.c spread.c strategy.c transfer.c vectors.c)
