/* table_words.c: see table_words.h. */
#include "io/table_words.h"

bool plu_names_column(plu_span cell, const char *name) {
    plu_span bare = {cell.begin, cell.begin};
    while (bare.end < cell.end && *bare.end != '(' && *bare.end != '[') bare.end++;
    const char *close = bare.end;
    while (close < cell.end && *close != (*bare.end == '(' ? ')' : ']')) close++;
    if (plu_span_is(cell, name) || (close + 1 == cell.end && plu_span_is(plu_span_trim(bare), name))) return true;
    for (int a = 0; a < 3; a++)
        if (name[0] == 'x' + a && !name[1] && cell.end - cell.begin == 8 && cell.begin[7] == '0' + a)
            return plu_span_is((plu_span){cell.begin, cell.end - 1}, "points:") ||
                   plu_span_is((plu_span){cell.begin, cell.end - 1}, "points_");
    return false;
}

plu_span plu_without_brackets(plu_span cell) {
    const bool has_them = cell.end - cell.begin >= 2 &&
                          ((*cell.begin == '[' && cell.end[-1] == ']') || (*cell.begin == '(' && cell.end[-1] == ')'));
    return has_them ? plu_span_trim((plu_span){cell.begin + 1, cell.end - 1}) : cell;
}

/* Only known words count, so that a first point that is missing, as "nan" or "n/a", is not passed over.
 * Accountants write a negative number as (3). */
bool plu_is_length_unit(plu_span cell) {
    static const char units[] =
        "m km dm cm mm um \u00b5m \u03bcm \xb5m nm micron microns meter meters metre metres in inch "
        "inches ft feet mi px pixel pixels deg degree degrees rad";
    const plu_span inner = plu_without_brackets(cell);
    if (inner.begin != cell.begin)
        return *cell.begin == '[' || plu_span_empty(inner) || *inner.begin < '0' || *inner.begin > '9';
    for (plu_span rest = plu_span_of(units); !plu_span_empty(rest);)
        if (plu_spans_alike(cell, plu_span_word(&rest))) return true;
    return false;
}
