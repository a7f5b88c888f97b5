/* arguments.c: see arguments.h. */
#include "arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns. A flag is FIRST_FLAG plus its place in the command's table. */
enum { OPERAND = 1, LACKS_VALUE = ':', REFUSED = '?', FIRST_FLAG = 256 };

bool cli_mentions(int argc, char **argv, const char *word) {
    for (int k = 0; k < argc && strcmp(argv[k], "--") != 0; k++)
        if (strcmp(argv[k], word) == 0) return true;
    return false;
}

static plu_status list_options(cli_job *job, const cli_flag *flags, struct option **options) {
    int count = 0;
    while (flags && flags[count].name) count++;
    CLI_CHECK(CLI_NEW(job, options, count + 1));
    for (int k = 0; k < count; k++)
        (*options)[k] =
            (struct option){flags[k].name, flags[k].value ? required_argument : no_argument, NULL, FIRST_FLAG + k};
    return PLU_OK;
}

/* Takes what getopt_long has made of `word`. That would accept an abbreviation, which a new flag can make ambiguous,
 * and the next flag as a value. */
static plu_status take_flag(cli_job *job, const cli_command *command, const char *word, int code) {
    const int place = (code == REFUSED || code == LACKS_VALUE ? optopt : code) - FIRST_FLAG;
    const cli_flag *flag = place >= 0 ? &command->flags[place] : NULL;
    if (!flag || strcspn(word + 2, "=") != strlen(flag->name))
        return cli_fail(job, PLU_ERR_ARG, "%s has no flag %.60s", command->name, word);
    if (code == REFUSED) return cli_fail(job, PLU_ERR_ARG, "--%s takes no value", flag->name);
    if (flag->value && (code == LACKS_VALUE || !*optarg || (!strchr(word, '=') && strncmp(optarg, "--", 2) == 0)))
        return cli_fail(job, PLU_ERR_ARG, "--%s needs a value: %s", flag->name, flag->value);
    job->arguments[job->count++] = (cli_argument){flag, flag->value ? optarg : ""};
    return PLU_OK;
}

static plu_status take_operand(cli_job *job, const cli_command *command, const char *word, int *operands) {
    if (++*operands > command->most) return cli_fail(job, PLU_ERR_ARG, "'%.200s' is one argument too many", word);
    job->arguments[job->count++] = (cli_argument){NULL, word};
    return PLU_OK;
}

static plu_status take_all(cli_job *job, const cli_command *command, const struct option *options, int argc,
                           char **argv) {
    int operands = 0, code = 0;
    optind = 0; /* starts afresh; "-" keeps the order, and ":" leaves the messages to us */
    for (int at = 1; (code = getopt_long(argc, argv, "-:", options, NULL)) != -1; at = optind)
        CLI_CHECK(code == OPERAND ? take_operand(job, command, argv[at], &operands)
                                  : take_flag(job, command, argv[at], code));
    for (int at = optind; at < argc; at++) CLI_CHECK(take_operand(job, command, argv[at], &operands));
    if (operands < command->least) return cli_fail(job, PLU_ERR_ARG, "%s needs %s", command->name, command->operands);
    return PLU_OK;
}

plu_status cli_parse(cli_job *job, const char *program, const cli_command *command, int argc, char **argv) {
    struct option *options = NULL;
    CLI_CHECK(CLI_NEW(job, &job->arguments, argc));
    CLI_CHECK(list_options(job, command->flags, &options));
    const plu_status status = take_all(job, command, options, argc, argv);
    free(options);
    if (status == PLU_OK) return PLU_OK;
    return cli_fail(job, status, "%s; see '%s %s --help'", job->message, program, command->name);
}
