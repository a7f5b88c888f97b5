plu_sources(gallery.c gallery_cloud.c gallery_grids.c)
