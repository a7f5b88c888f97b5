/* options.c: see options.h. */
#include "base/options.h"
#include "base/environment.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool spells(const char *text, const char *word, size_t length) {
    if (strlen(text) != length) return false;
    for (size_t k = 0; k < length; k++)
        if (lower(text[k]) != lower(word[k])) return false;
    return true;
}

static int word_index(const char *words, const char *text) {
    for (int index = 0; words && *words; index++) {
        size_t length = strcspn(words, "|");
        if (spells(text, words, length)) return index;
        words += length + (words[length] == '|');
    }
    return -1;
}

/* NaN unless all of the text is a number. The host program's locale may have a decimal comma. */
static double read_number(const char *text) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t callers = uselocale(plain);
    char *end = NULL;
    double number = strtod(text, &end);
    uselocale(callers);
    if (plain) freelocale(plain);
    return end == text || *end ? (double)NAN : number;
}

static bool store(const plu_option *option, void *settings, const char *value) {
    int word = word_index(option->words, value);
    double number = option->kind == PLU_OPTION_WORD ? word : -1 - word;
    if (word < 0) {
        if (option->kind == PLU_OPTION_WORD) return false;
        number = read_number(value);
        if (!(number >= option->least && number <= option->most)) return false;
        if (option->kind == PLU_OPTION_INTEGER && number != floor(number)) return false;
    }
    void *field = (char *)settings + option->offset;
    if (option->kind == PLU_OPTION_REAL)
        *(double *)field = number;
    else
        *(int *)field = (int)number;
    return true;
}

static plu_status refuse_value(plu_context *context, const plu_option *option, const char *value) {
    if (option->kind == PLU_OPTION_WORD)
        return plu_fail(context, PLU_ERR_ARG, "option %s takes %s, not \"%.60s\"", option->name, option->words, value);
    return plu_fail(context, PLU_ERR_ARG, "option %s takes %s%s%s from %.10g to %.10g, not \"%.60s\"", option->name,
                    option->words ? option->words : "", option->words ? " or " : "",
                    option->kind == PLU_OPTION_REAL ? "a number" : "an integer", option->least, option->most, value);
}

void plu_list_append(char list[PLU_MESSAGE_MAX], const char *name) {
    size_t used = strlen(list);
    (void)snprintf(list + used, PLU_MESSAGE_MAX - used, "%s%s", used ? ", " : "", name);
}

void plu_options_reset(const plu_option *table, void *settings) {
    for (const plu_option *option = table; option->name; option++) store(option, settings, option->default_value);
}

plu_status plu_options_set(plu_context *context, const plu_option *table, void *settings, const char *name,
                           const char *value) {
    if (!name) return plu_fail(context, PLU_ERR_ARG, "the option's name is NULL");
    char names[PLU_MESSAGE_MAX] = "";
    for (const plu_option *option = table; option->name; option++) {
        if (spells(name, option->name, strlen(option->name))) {
            const char *text = value ? value : option->default_value;
            return store(option, settings, text) ? PLU_OK : refuse_value(context, option, text);
        }
        plu_list_append(names, option->name);
    }
    return plu_fail(context, PLU_ERR_ARG, "there is no option \"%.60s\"; the options are %s", name, names);
}

plu_status plu_options_from_environment(plu_context *context, const plu_option *table, void *settings) {
    plu_status status = PLU_OK;
    plu_context faults = *context;
    for (plu_environment_item item = {0}; plu_environment_next(&item);) {
        if (!item.value) plu_set_message(&faults, "\"%.60s\" is not of the form name=value", item.name);
        if (item.value && plu_options_set(&faults, table, settings, item.name, item.value) == PLU_OK) continue;
        if (status == PLU_OK) plu_set_message(context, "PANELLU_OPTIONS: %s", faults.message);
        status = PLU_ERR_ARG;
    }
    return status;
}

const char *plu_options_at(const plu_option *table, int index, const char **default_value, const char **help) {
    for (int k = 0; table[k].name; k++) {
        if (k != index) continue;
        if (default_value) *default_value = table[k].default_value;
        if (help) *help = table[k].help;
        return table[k].name;
    }
    return NULL;
}
