/* map.c: the command that maps the fields of one table to the points of another. */
#include "points.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { FACTOR, APPLY, PHASES };

typedef struct {
    cli_job *job;
    plu_table *source, *target;
    plu_map *map;
    const char **names;
    double *in, *out, seconds[PHASES];
    int fields;
} mapping;

static plu_status from_map(const mapping *m, plu_status status) {
    return cli_relay(m->job, status, plu_map_message(m->map));
}

/* Every flag but the command's own is an option of the map, with dashes for underscores. */
static plu_status open_map(mapping *m) {
    if (plu_map_create(&m->map) != PLU_OK) return cli_fail(m->job, PLU_ERR_NOMEM, "out of host memory");
    for (const cli_argument *argument = m->job->arguments; argument < m->job->arguments + m->job->count; argument++) {
        char words[2][64];
        if (!argument->flag || !strcmp(argument->flag->name, "output") || !strcmp(argument->flag->name, "json"))
            continue;
        (void)snprintf(words[0], sizeof words[0], "%s", argument->flag->name);
        (void)snprintf(words[1], sizeof words[1], "%s", argument->text);
        bool is_basis = strcmp(words[0], "basis") == 0;
        for (int k = 0; k <= is_basis; k++)
            for (char *c = words[k]; (c = strchr(c, '-'));) *c = '_';
        CLI_CHECK(from_map(m, plu_map_set(m->map, words[0],
                                          is_basis                ? words[1]
                                          : argument->flag->value ? argument->text
                                                                  : "on")));
    }
    return PLU_OK;
}

/* A field is a named column with a number in it. Then all its cells must be numbers. */
static bool is_field(const mapping *m, int column) {
    const char *name = plu_table_name(m->source, column);
    int64_t rows = plu_table_points(m->source)->count, row = 0;
    double value;
    if (cli_is_coordinate(m->source, column) || !*name) return false;
    while (row < rows && plu_table_number(m->source, row, column, &value) != PLU_OK) row++;
    if (row == rows && rows > 0)
        cli_warn(m->job, "warning: %s: column \"%.60s\" holds no plain numbers, and is left out",
                 cli_operand(m->job, 0), name);
    return row < rows || rows == 0;
}

static plu_status read_fields(mapping *m) {
    int64_t rows = plu_table_points(m->source)->count;
    int columns = 0;
    while (plu_table_name(m->source, columns)) columns++;
    CLI_CHECK(CLI_NEW(m->job, &m->names, columns));
    CLI_CHECK(CLI_NEW(m->job, &m->in, rows * columns));
    for (int column = 0; column < columns; column++) {
        if (!is_field(m, column)) continue;
        for (int64_t row = 0; row < rows; row++)
            CLI_CHECK(cli_relay(m->job, plu_table_number(m->source, row, column, &m->in[m->fields * rows + row]),
                                plu_table_message(m->source)));
        m->names[m->fields++] = plu_table_name(m->source, column);
    }
    if (m->fields == 0)
        return cli_fail(
            m->job, PLU_ERR_FILE, "%s: there is no column of numbers to map, beside the coordinates%s",
            cli_operand(m->job, 0),
            plu_table_elements(m->source)->dimension > 0 ? "; fields on the cells have to be moved to the points" : "");
    return CLI_NEW(m->job, &m->out, plu_table_points(m->target)->count * m->fields);
}

/* An axis that only one table has is left out if it is dead, or if all points agree along it, as ParaView's z does. */
static plu_status keep_shared_axes(const mapping *m, plu_points points[2]) {
    int wide = points[1].dimension > points[0].dimension, d = points[wide].dimension;
    const double *x = points[wide].coordinates;
    const char *dead = cli_value(m->job, "dead-axes");
    for (int a = points[!wide].dimension; a < d; a++) {
        int64_t k = 0;
        while (k < points[wide].count && x[k * d + a] == x[a]) k++;
        if (k < points[wide].count && !(dead && strchr(dead, 'x' + a)))
            return cli_fail(m->job, PLU_ERR_FILE,
                            "%s has a column %c that varies, and %s has none; add one, or give --dead-axes %s",
                            cli_operand(m->job, wide), 'x' + a, cli_operand(m->job, !wide),
                            a == 2   ? "z"
                            : d == 2 ? "y"
                                     : "yz");
    }
    points[wide].ld = d;
    points[wide].dimension = points[!wide].dimension;
    return PLU_OK;
}

static plu_status map_fields(mapping *m, const plu_dense *out) {
    plu_points points[] = {*plu_table_points(m->source), *plu_table_points(m->target)};
    CLI_CHECK(keep_shared_axes(m, points));
    double start = cli_seconds();
    plu_status factored = from_map(m, plu_map_factor(m->map, &points[0], &points[1]));
    m->seconds[FACTOR] = cli_seconds() - start;
    if (factored > PLU_NEAR_SINGULAR) return factored;
    plu_status applied =
        from_map(m, plu_map_apply(m->map, &(plu_dense){points[0].count, m->fields, .values = m->in}, out));
    m->seconds[APPLY] = cli_seconds() - start - m->seconds[FACTOR];
    return applied != PLU_OK ? applied : factored;
}

static void print_report(const mapping *m, plu_status status) {
    const char *text = "";
    double value = 0;
    cli_report report = cli_report_begin(m->job, cli_operand(m->job, 0), status);
    cli_put_number(&report, "sources", (double)plu_table_points(m->source)->count);
    cli_put_number(&report, "targets", (double)plu_table_points(m->target)->count);
    cli_put_number(&report, "fields", m->fields);
    if (plu_map_get(m->map, "on_gpu", &value) == PLU_OK) cli_put_text(&report, "device", value > 0 ? "gpu" : "cpu");
    if (plu_map_get_text(m->map, "basis", &text) == PLU_OK) cli_put_text(&report, "basis", text);
    if (plu_map_get_text(m->map, "method", &text) == PLU_OK) cli_put_text(&report, "method", text);
    if (plu_map_get(m->map, "patches", &value) == PLU_OK) cli_put_number(&report, "patches", value > 0 ? value : NAN);
    cli_begin_group(&report, "seconds");
    cli_put_number(&report, "factor", m->seconds[FACTOR]);
    cli_put_number(&report, "apply", m->seconds[APPLY]);
    cli_end_group(&report);
    cli_report_end(&report);
}

static plu_status run(cli_job *job) {
    plu_status status = PLU_OK;
    mapping m = {.job = job};
    const char *output = cli_value(job, "output");
    if (!output) return cli_fail(job, PLU_ERR_ARG, "map needs --output FILE, or --output - for standard output");
    CLI_TRY(open_map(&m));
    CLI_TRY(cli_read_table(job, cli_operand(job, 0), &m.source));
    CLI_TRY(cli_read_table(job, cli_operand(job, 1), &m.target));
    cli_compare_units(job, m.source, m.target);
    CLI_TRY(read_fields(&m));
    plu_dense out = {plu_table_points(m.target)->count, m.fields, .values = m.out};
    plu_status outcome = map_fields(&m, &out);
    if (outcome > PLU_INACCURATE) CLI_TRY(outcome);
    CLI_TRY(cli_write_fields(job, m.target, output, m.names, &out));
    print_report(&m, outcome);
    status = outcome;
done:
    free((void *)m.names);
    free(m.in);
    free(m.out);
    plu_map_destroy(m.map);
    plu_table_destroy(m.source);
    plu_table_destroy(m.target);
    return status;
}

static const cli_flag flags[] = {
    CLI_FLAG_TABLE,
    {"basis", "B",
     "thin_plate, multiquadric, inverse_multiquadric, volume_spline, gaussian, compact_thin_plate,\n"
     "                         or compact_c0, _c2, _c4, _c6 or _c8; compact_c2 is the default"},
    {"radius", "R", "the support of a compact basis; by default it follows the spacing of the points"},
    {"shape", "S", "c of a multiquadric, or s of a Gaussian"},
    {"polynomial", "P", "separate (the default), on or off"},
    {"constraint", "C", "consistent keeps values (the default); conservative keeps sums"},
    {"bounded", NULL, "make no new extremes or, in a conservative map, change no sign"},
    {"dead-axes", "AXES", "ignore these axes, such as z or xz"},
    {"method", "M", "auto (the default), global or partition"},
    {"patch-size", "K", "the points in each patch of a partition"},
    {"patch-radius", "R", "or one radius for all patches, which then lie on a lattice"},
    {"patch-spacing", "H", "the spacing of that lattice"},
    CLI_FLAG_DEVICE,
    CLI_FLAG_JSON,
    {0}};

const cli_command cli_map = {
    "map", "SOURCE TARGET", "Map the fields of one table or mesh to the points of another", 2, 2, flags, run};
