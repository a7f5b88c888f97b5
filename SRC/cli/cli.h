/* cli.h: what a command of panellu or panellu-mpi is handed, and how it is declared. */
#pragma once
#include "panellu.h"

#include <stdbool.h>
#include <stddef.h>

enum { CLI_MESSAGE_MAX = 1024 };

/* The processes that run a command together. Each holds the whole system and gives the solver one block of its rows;
 * the first alone prints and writes files. Every function here is called by all of them. */
typedef struct {
    int rank, size;
    plu_status (*create)(plu_solver **solver);
    /* Waits for all, and gives each the worst status with its message. NULL for a single process. */
    plu_status (*agree)(plu_status status, char message[CLI_MESSAGE_MAX]);
    /* Completes the first process's x, of which each has filled its own rows. NULL for a single process. */
    void (*gather)(const plu_dense *x);
} cli_team;

/* A process has the rows from this one up to the next process's first. */
static inline int64_t cli_first_row(int64_t rows, int rank, int size) { return rows * rank / size; }

typedef struct {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* how the help calls its value; NULL for a switch */
    const char *help;
} cli_flag;

typedef struct {
    const cli_flag *flag; /* NULL for an operand */
    const char *text;
} cli_argument;

typedef struct {
    const cli_team *team;
    cli_argument *arguments; /* in the order given */
    int count;
    double started; /* by cli_seconds */
    bool json;
    bool reported; /* the outcome is printed, so that a failure needs no report of its own */
    char message[CLI_MESSAGE_MAX];
} cli_job;

typedef struct {
    const char *name, *operands, *help;
    int least, most; /* operands */
    const cli_flag *flags;
    plu_status (*run)(cli_job *job);
} cli_command;

extern const cli_command cli_solve, cli_bench, cli_factor, cli_info, cli_convert, cli_gallery, cli_options;
extern const cli_command cli_poisson, cli_map;

/* Runs the command that argv names, from a list that ends with NULL. Returns the exit status. */
int cli_main(const char *program, const cli_command *const *commands, const cli_team *team, int argc, char **argv);

/* The last value given to a flag, "" for a switch, or NULL if it is absent. */
const char *cli_value(const cli_job *job, const char *flag);
const char *cli_operand(const cli_job *job, int index); /* NULL past the last */

void cli_set_message(cli_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define cli_fail(job, status, ...) (cli_set_message((job), __VA_ARGS__), (status))
/* Prints a line on standard error, from the first process. */
void cli_warn(const cli_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
plu_status cli_agree(cli_job *job, plu_status status);
/* Zeroed memory for free(), or NULL with the message written. */
void *cli_allocate(cli_job *job, int64_t count, size_t size);
double cli_seconds(void); /* a monotonic clock */

/* Needs a local `status` and a label `done`. */
#define CLI_TRY(call)                                                                                                  \
    do {                                                                                                               \
        status = (call);                                                                                               \
        if (status != PLU_OK) goto done;                                                                               \
    } while (0)

/* The same for a function that has nothing to clean up. */
#define CLI_CHECK(call)                                                                                                \
    do {                                                                                                               \
        plu_status checked_ = (call);                                                                                  \
        if (checked_ != PLU_OK) return checked_;                                                                       \
    } while (0)

#define CLI_NEW(job, pointer, count)                                                                                   \
    ((*(pointer) = cli_allocate((job), (count), sizeof **(pointer))) ? PLU_OK : PLU_ERR_NOMEM)

/* Rows of flag tables that mean the same in every command. */
#define CLI_FLAG_JSON                                                                                                  \
    { "json", NULL, "print one JSON object a line" }
#define CLI_FLAG_DEVICE                                                                                                \
    { "device", "auto|cpu|gpu", "where to compute; auto is the default" }
#define CLI_FLAG_SET                                                                                                   \
    { "set", "NAME=VALUE", "set an option of the solver; see 'panellu options'" }
