/* vtk_unpack.h: the binary arrays of VTK's XML format. */
#pragma once
#include "io/scanner.h"

/* How a file of the XML format stores its binary arrays. */
typedef struct {
    enum { PLU_VTK_PLAIN, PLU_VTK_ZLIB, PLU_VTK_LZ4, PLU_VTK_LZMA } compressor;
    plu_stored_as header;
    bool big_endian;
} plu_vtk_encoding;

/* Unpacks the array at the start of `stored`, which is raw or in base64, into the list. */
void plu_vtk_unpack(plu_scanner *s, const plu_vtk_encoding *encoding, plu_span stored, bool base64, plu_bytes *bytes);
