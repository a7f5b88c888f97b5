/* points.c: see points.h. */
#include "points.h"
#include "problem.h"

#include <stdlib.h>
#include <string.h>

plu_status cli_read_table(cli_job *job, const char *path, plu_table **table) {
    if (plu_table_create(table) != PLU_OK) return cli_fail(job, PLU_ERR_NOMEM, "out of host memory");
    return cli_relay(job, plu_table_read(*table, cli_input_path(path)), plu_table_message(*table));
}

plu_status cli_write_fields(cli_job *job, plu_table *table, const char *name, const char *const *names,
                            const plu_dense *fields) {
    return cli_relay(job, plu_table_write_fields(table, cli_output_path(name), names, fields),
                     plu_table_message(table));
}

plu_status cli_write_table(cli_job *job, const char *name, const plu_points *points, const char *const *names,
                           const plu_dense *fields) {
    plu_table *table = NULL;
    if (plu_table_create(&table) != PLU_OK) return cli_fail(job, PLU_ERR_NOMEM, "out of host memory");
    plu_status status =
        cli_relay(job, plu_table_write(table, cli_output_path(name), points, names, fields), plu_table_message(table));
    plu_table_destroy(table);
    return status;
}

bool cli_is_coordinate(const plu_table *table, int column) {
    return column == plu_table_find(table, "x") || column == plu_table_find(table, "y") ||
           column == plu_table_find(table, "z");
}

void cli_compare_units(cli_job *job, const plu_table *table, const plu_table *other) {
    const char *first_name = NULL, *first_unit = NULL;
    for (int k = 0; k < (other ? 6 : 3); k++) {
        const plu_table *in = k < 3 ? table : other;
        const char *name = plu_table_name(in, plu_table_find(in, (const char *[]){"x", "y", "z"}[k % 3]));
        const char *unit = name ? strpbrk(name, "([") : NULL;
        if (!unit) continue;
        if (!first_name) {
            first_name = name;
            first_unit = unit;
        }
        if (strlen(unit) == strlen(first_unit) && strncmp(unit + 1, first_unit + 1, strlen(unit) - 2) == 0) continue;
        cli_warn(job, "warning: the columns \"%.60s\" and \"%.60s\" have different units, which are not converted",
                 first_name, name);
        return;
    }
}

plu_status cli_number_flag(cli_job *job, const char *flag, double least, double most, bool whole, double *value) {
    const char *text = cli_value(job, flag);
    char *end = NULL;
    if (!text) return PLU_OK;
    *value = strtod(text, &end);
    if (!*end && *value >= least && *value <= most && (!whole || *value == floor(*value))) return PLU_OK;
    return cli_fail(job, PLU_ERR_ARG, "--%s takes %s from %.10g to %.10g, not '%.60s'", flag,
                    whole ? "an integer" : "a number", least, most, text);
}
