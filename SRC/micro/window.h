/* window.h: the number of consecutive pivots among whose rows an interchange is sought. Shared by C and CUDA code. */
#pragma once

enum { PLU_WINDOW = 32 };
