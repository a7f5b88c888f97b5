/* environment.h: splits the variable PANELLU_OPTIONS into its items, which commas or white space part.
 * It is all here, so that the libraries outside the core can read the variable as the core does. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Starts zeroed. */
typedef struct {
    char name[128];
    const char *value; /* NULL unless the item has the form name=value; `name` is then the item, or its beginning */
    const char *rest;  /* of the variable */
} plu_environment_item;

/* Moves on to the next item. Returns whether there is one. */
static inline bool plu_environment_next(plu_environment_item *item) {
    static const char gaps[] = ", \t\r\n";
    const char *text = item->rest ? item->rest : getenv("PANELLU_OPTIONS");
    if (!text) return false;
    text += strspn(text, gaps);
    size_t length = strcspn(text, gaps);
    (void)snprintf(item->name, sizeof item->name, "%.*s", (int)length, text);
    char *sign = length < sizeof item->name ? strchr(item->name, '=') : NULL;
    if (sign) *sign = '\0';
    item->value = sign ? sign + 1 : NULL;
    item->rest = text + length;
    return length > 0;
}

static inline bool plu_environment_names(const char *option) {
    for (plu_environment_item item = {0}; plu_environment_next(&item);)
        if (strcasecmp(item.name, option) == 0) return true;
    return false;
}
