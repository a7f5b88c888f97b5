plu_sources(
    common.c condition.c determinant.c equation.c gmres.c handle.c hints.c ladder.c local.c local_pivots.c null_space.c
    refine.c repair.c results.c settings.c singularity.c solve.c strategy.c vectors.c)
