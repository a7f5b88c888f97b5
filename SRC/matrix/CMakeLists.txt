plu_sources(compress.c gallery.c gallery_cloud.c gallery_grids.c host_table.c import.c store.c symmetry.c view.c)
plu_typed_sources(host_equilibrate.c host_kernels.c host_symmetry.c)
