/* interrupt.h: Ctrl-C, or a request to terminate, ends the program at once and leaves no partial output. */
#pragma once

/* A signal that the program was started to ignore stays ignored. */
void cli_handle_interrupts(void);
/* Names a file that is about to be written, so that its temporary file can be removed. */
void cli_expect_output(const char *path);
/* Names a finished file that is of no use without those still to come. Links and pipes are left alone. */
void cli_hold_output(const char *path);
/* Ends the set of held files, by keeping or by removing them. */
void cli_keep_outputs(void);
void cli_remove_outputs(void);
