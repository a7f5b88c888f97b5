/* fortran_format.c: see fortran_format.h. The format is run as Fortran would run it, and the fields are noted. */
#include "io/fortran_format.h"

#include <string.h>

enum { LARGEST_NUMBER = 999, DEEPEST_GROUP = 8, MOST_STEPS = 8 * PLU_FIELDS_MAX };

typedef struct {
    const char *at, *last_group;
    int column, scale;
    plu_line_layout *layout;
    int depth;
    struct {
        const char *start;
        int left;
    } group[DEEPEST_GROUP];
} format_run;

static bool take(format_run *run, char letter) {
    if (plu_lower(*run->at) != letter) return false;
    run->at++;
    return true;
}

/* Leaves digits behind if there are too many, and so makes the format fail. */
static int take_number(format_run *run, int absent) {
    int number = 0;
    const char *first = run->at;
    while (*run->at >= '0' && *run->at <= '9' && number <= LARGEST_NUMBER) number = 10 * number + (*run->at++ - '0');
    return run->at == first ? absent : number;
}

static bool run_field(format_run *run, int repeats) {
    bool integer = take(run, 'i');
    if (!integer && take(run, 'e'))
        (void)(take(run, 's') || take(run, 'n'));
    else if (!integer && !take(run, 'f') && !take(run, 'd') && !take(run, 'g'))
        return false;
    int width = take_number(run, 0), decimals = take(run, '.') ? take_number(run, -1) : 0;
    if (!integer && take(run, 'e') && take_number(run, 0) == 0) return false;
    if (width < 1 || width > LARGEST_NUMBER || decimals < 0 || decimals > LARGEST_NUMBER) return false;
    if (run->layout->count + repeats > PLU_FIELDS_MAX) return false;
    plu_fortran_rules rules = {integer ? 0 : decimals, integer ? 0 : run->scale};
    for (; repeats > 0; repeats--, run->column += width)
        run->layout->field[run->layout->count++] = (plu_fortran_field){run->column, width, rules};
    return true;
}

static bool run_item(format_run *run) {
    const char *item = run->at;
    bool negative = take(run, '-');
    (void)take(run, '+');
    int number = take_number(run, 1);
    if (take(run, 'p')) {
        run->scale = negative ? -number : number;
        return true;
    }
    if (negative || number < 1) return false;
    if (take(run, 'x')) {
        run->column += number;
        return true;
    }
    if (!take(run, '(')) return run_field(run, number);
    if (run->depth == DEEPEST_GROUP) return false;
    if (run->depth == 0) run->last_group = item;
    run->group[run->depth].start = run->at;
    run->group[run->depth++].left = number;
    return true;
}

/* Runs up to the format's closing parenthesis. */
static bool run_line(format_run *run, plu_line_layout *layout) {
    run->layout = layout;
    run->column = layout->count = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        if (take(run, ',')) continue;
        if (!take(run, ')')) {
            if (!run_item(run)) return false;
        } else if (run->depth == 0) {
            return layout->count > 0 && *run->at == '\0';
        } else if (--run->group[run->depth - 1].left > 0) {
            run->at = run->group[run->depth - 1].start;
        } else {
            run->depth--;
        }
    }
    return false;
}

bool plu_parse_fortran_format(plu_span text, plu_fortran_format *format) {
    int length = 0;
    memset(format->text, 0, sizeof format->text);
    for (const char *at = text.begin; at < text.end; at++) {
        if (length == PLU_FORMAT_MAX) return false;
        if (!plu_is_blank(*at)) format->text[length++] = *at;
    }
    format_run run = {.at = format->text, .last_group = format->text + 1};
    if (!take(&run, '(') || !run_line(&run, &format->first)) return false;
    run.at = run.last_group;
    return run_line(&run, &format->later);
}
