/* blas_threads.h: keeps OpenBLAS on one thread while ours call it. Calls nest, also across handles, and the last
 * one to end gives the caller's setting back. */
#pragma once

void plu_serial_blas_begin(void);
void plu_serial_blas_end(void);
