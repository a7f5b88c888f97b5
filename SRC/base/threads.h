/* threads.h: keeps the OpenMP runtime from ending or hanging the program. */
#pragma once
#include "base/internal.h"

/* How many of the threads wanted a parallel region that begins now may ask for; at least 1. Every region's num_threads
 * clause calls this or plu_threads_for, since the runtime exits when it cannot create a thread.
 * The runtime also ends the threads that a smaller team leaves out, so frequent regions want one thread or all. */
PLU_INTERNAL int plu_start_threads(int wanted);
