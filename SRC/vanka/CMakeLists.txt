plu_sources(blocks.c coarse.c columns.c converge.c cycle.c damping.c gmres.c inverses.c layout.c macros.c probe.c
    results.c setup.c vanka.c weights.c)
plu_real_sources(kernels/host.c)
if(PANELLU_HAVE_CUDA)
    plu_real_sources(../gpu/vanka/kernels.cu)
else()
    plu_sources(kernels/no_gpu.c)
endif()
