/* progress.h: a bar on standard error, if that is a terminal and the command has been running for a while. */
#pragma once
#include "cli.h"

void cli_show_progress(cli_job *job, plu_solver *solver);
/* Takes the bar off the screen, if it is there. A signal handler may call this. */
void cli_clear_progress(void);
