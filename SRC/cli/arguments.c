/* arguments.c: see arguments.h. */
#include "arguments.h"

#include <string.h>

bool cli_mentions(int argc, char **argv, const char *word) {
    for (int k = 0; k < argc && strcmp(argv[k], "--") != 0; k++)
        if (strcmp(argv[k], word) == 0) return true;
    return false;
}

static const cli_flag *find_flag(const cli_command *command, const char *word) {
    if (strncmp(word, "--", 2) != 0) return NULL;
    size_t length = strcspn(word + 2, "=");
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
        if (strlen(flag->name) == length && strncmp(flag->name, word + 2, length) == 0) return flag;
    return NULL;
}

/* Takes argv[*at], and moves on to its value if that is a word of its own. */
static plu_status take_flag(cli_job *job, const cli_command *command, int argc, char **argv, int *at) {
    const char *word = argv[*at], *value = strchr(word, '=');
    const cli_flag *flag = find_flag(command, word);
    if (!flag) return cli_fail(job, PLU_ERR_ARG, "%s has no flag %.60s", command->name, word);
    if (value && !flag->value) return cli_fail(job, PLU_ERR_ARG, "--%s takes no value", flag->name);
    if (value)
        value++;
    else if (flag->value && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    if (flag->value && (!value || !*value))
        return cli_fail(job, PLU_ERR_ARG, "--%s needs a value: %s", flag->name, flag->value);
    job->arguments[job->count++] = (cli_argument){flag, value ? value : ""};
    return PLU_OK;
}

static plu_status take_all(cli_job *job, const cli_command *command, int argc, char **argv) {
    int operands = 0;
    bool flags_ended = false;
    for (int k = 0; k < argc; k++) {
        if (!flags_ended && strcmp(argv[k], "--") == 0)
            flags_ended = true;
        else if (!flags_ended && argv[k][0] == '-' && argv[k][1] != '\0')
            CLI_CHECK(take_flag(job, command, argc, argv, &k));
        else if (operands++ < command->most)
            job->arguments[job->count++] = (cli_argument){NULL, argv[k]};
        else
            return cli_fail(job, PLU_ERR_ARG, "'%.200s' is one argument too many", argv[k]);
    }
    if (operands < command->least) return cli_fail(job, PLU_ERR_ARG, "%s needs %s", command->name, command->operands);
    return PLU_OK;
}

plu_status cli_parse(cli_job *job, const char *program, const cli_command *command, int argc, char **argv) {
    CLI_CHECK(CLI_NEW(job, &job->arguments, argc));
    if (take_all(job, command, argc, argv) == PLU_OK) return PLU_OK;
    return cli_fail(job, PLU_ERR_ARG, "%s; see '%s %s --help'", job->message, program, command->name);
}
