plu_sources(blocks.c coarse.c cycle.c damping.c gmres.c handles.c inverses.c layout.c macros.c results.c setup.c
    vanka.c weights.c)
plu_real_sources(host_kernels.c)
if(PANELLU_HAVE_CUDA)
    plu_real_sources(../gpu/vanka/kernels.cu)
else()
    plu_sources(../gpu/vanka/absent.c)
endif()
