/* arguments.h: sorts a command's arguments into flags and operands. */
#pragma once
#include "cli.h"

/* Takes "--flag value" and "--flag=value" anywhere before a "--". argv[0] is the command's name.
 * The caller frees job->arguments. */
plu_status cli_parse(cli_job *job, const char *program, const cli_command *command, int argc, char **argv);
/* Whether this word comes before any "--". */
bool cli_mentions(int argc, char **argv, const char *word);
