# Text files of any kind.
plu_sources(gzip.c input.c lines.c number.c output.c)
# Matrix files.
plu_sources(boeing_header.c entries.c fortran_block.c fortran_format.c read.c read_boeing.c read_market.c reading.c
    system.c view.c write.c write_boeing.c write_market.c)
# Tables of points.
plu_sources(table.c table_cells.c table_write.c)
