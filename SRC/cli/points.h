/* points.h: what the commands on point clouds share: tables, and flags that are numbers. */
#pragma once
#include "cli.h"
#include "panellu_table.h"

/* Passes on a status, and unless it is PLU_OK the message of the handle that returned it. */
static inline plu_status cli_relay(cli_job *job, plu_status status, const char *message) {
    return status == PLU_OK ? PLU_OK : cli_fail(job, status, "%s", message);
}

/* The caller destroys the table, even after a failure. */
plu_status cli_read_table(cli_job *job, const char *path, plu_table **table);
plu_status cli_write_table(cli_job *job, const char *name, const plu_points *points, const char *const *names,
                           const plu_dense *fields);
/* On the points of a table, with its cells. */
plu_status cli_write_fields(cli_job *job, plu_table *table, const char *name, const char *const *names,
                            const plu_dense *fields);
bool cli_is_coordinate(const plu_table *table, int column);
/* Warns if the coordinates of the table, and of another that may be NULL, name more than one unit. */
void cli_compare_units(cli_job *job, const plu_table *table, const plu_table *other);

/* Leaves the value as it is if the flag is absent. */
plu_status cli_number_flag(cli_job *job, const char *flag, double least, double most, bool whole, double *value);

#define CLI_FLAG_TABLE                                                                                                 \
    { "output", "FILE", "write the result as CSV or, if the name ends in .vtu, .vtp or .vtk, for ParaView" }
