/* dispatch.c: goes from the command line to a command, and from its outcome to the exit status. */
#include "arguments.h"
#include "interrupt.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SOLVED = 0, NOT_SOLVED = 1, BAD_INPUT = 2, NO_RESOURCES = 3 };

static int exit_status(plu_status status) {
    if (status == PLU_OK || status == PLU_NEAR_SINGULAR) return SOLVED;
    if (status == PLU_INACCURATE || status == PLU_SINGULAR) return NOT_SOLVED;
    return status == PLU_ERR_ARG || status == PLU_ERR_FILE ? BAD_INPUT : NO_RESOURCES;
}

static void print_overview(FILE *to, const char *program, const cli_command *const *commands) {
    (void)fprintf(to, "Usage: %s COMMAND [ARGUMENT]...\nSolves sparse linear systems on the GPU or the CPU.\n\n",
                  program);
    for (; *commands; commands++) (void)fprintf(to, "  %-9s %s\n", (*commands)->name, (*commands)->help);
    (void)fprintf(to,
                  "\nA matrix is a Matrix Market, Harwell-Boeing, Rutherford-Boeing, triplet or PETSc file,\n"
                  "a SuiteSparse archive, or a name from the gallery. Try '%s solve cd3d_30'.\n"
                  "'%s COMMAND --help' lists a command's flags, and --version prints the version.\n"
                  "Exit status: 0 solved, 1 singular or inaccurate, 2 bad input or usage,\n"
                  "3 out of memory or device failure.\n",
                  program, program);
}

static void print_help(const char *program, const cli_command *command) {
    printf("Usage: %s %s%s%s%s\n%s\n", program, command->name, *command->operands ? " " : "", command->operands,
           command->flags ? " [FLAG]..." : "", command->help);
    if (command->flags) printf("\n");
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++) {
        char usage[128];
        (void)snprintf(usage, sizeof usage, "--%s %s", flag->name, flag->value ? flag->value : "");
        printf("  %-22s %s\n", usage, flag->help);
    }
}

static const cli_command *find_command(const cli_command *const *commands, const char *name) {
    while (*commands && strcmp((*commands)->name, name) != 0) commands++;
    return *commands;
}

static plu_status dispatch(cli_job *job, const char *program, const cli_command *const *commands, int argc,
                           char **argv) {
    bool prints = job->team->rank == 0, help_first = argc > 0 && strcmp(argv[0], "help") == 0;
    const cli_command *command = argc > help_first ? find_command(commands, argv[help_first]) : NULL;
    if (help_first || cli_mentions(argc, argv, "--help") || cli_mentions(argc, argv, "-h")) {
        if (prints && command) print_help(program, command);
        if (prints && !command) print_overview(stdout, program, commands);
        return PLU_OK;
    }
    if (cli_mentions(argc, argv, "--version")) {
        if (prints) printf("%s %s\n", program, plu_version());
        return PLU_OK;
    }
    if (argc <= 0) {
        if (prints) print_overview(stderr, program, commands);
        return cli_fail(job, PLU_ERR_ARG, "a command is needed");
    }
    if (!command) return cli_fail(job, PLU_ERR_ARG, "there is no command '%.200s'; see '%s --help'", argv[0], program);
    CLI_CHECK(cli_agree(job, cli_parse(job, program, command, argc, argv)));
    return command->run(job);
}

int cli_main(const char *program, const cli_command *const *commands, const cli_team *team, int argc, char **argv) {
    cli_job job = {team, .started = cli_seconds(), .json = cli_mentions(argc, argv, "--json")};
    cli_handle_interrupts();
    plu_status status = dispatch(&job, program, commands, argc - 1, argv + 1);
    if (status != PLU_OK && !job.reported) cli_report_failure(&job, NULL, status);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_warn(&job, "cannot write to standard output: %s", strerror(errno));
        if (exit_status(status) == SOLVED) status = PLU_ERR_FILE;
    }
    free(job.arguments);
    return exit_status(status);
}
