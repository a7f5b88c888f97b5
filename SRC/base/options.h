/* options.h: sets the fields of a struct from named options, by a table that each kind of handle supplies. */
#pragma once
#include "base/context.h"

typedef enum {
    PLU_OPTION_WORD,    /* an int: the index of one of the words */
    PLU_OPTION_INTEGER, /* an int from least to most, or -1 - the index of one of the words */
    PLU_OPTION_REAL     /* a double, likewise */
} plu_option_kind;

typedef struct {
    const char *name; /* NULL ends a table */
    plu_option_kind kind;
    size_t offset;     /* of the field */
    const char *words; /* "auto|cpu|gpu"; may be NULL for a number */
    double least, most;
    const char *default_value, *help;
} plu_option;

void plu_options_reset(const plu_option *table, void *settings);
/* A NULL value means the default. Letter case and the locale make no difference. A failure changes nothing, and its
 * message lists the names or values that there are. */
plu_status plu_options_set(plu_context *context, const plu_option *table, void *settings, const char *name,
                           const char *value);
/* Applies all items of PANELLU_OPTIONS that the table can take, and fails with the first of any others. */
plu_status plu_options_from_environment(plu_context *context, const plu_option *table, void *settings);
/* The index-th name, or NULL past the last. Outputs may be NULL. */
const char *plu_options_at(const plu_option *table, int index, const char **default_value, const char **help);

/* Adds ", name" to a list of names for a message, as far as it has room. */
void plu_list_append(char list[PLU_MESSAGE_MAX], const char *name);
