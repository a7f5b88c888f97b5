/* convert.c: the commands that write a matrix to a file, from another file or from the gallery. */
#include "problem.h"

#include <stdio.h>
#include <string.h>

static plu_status write_system(const cli_problem *problem) {
    const char *path = cli_output_path(cli_operand(problem->job, 1));
    CLI_CHECK(cli_from_system(problem, plu_system_write(problem->system, path)));
    if (plu_system_rhs_count(problem->system) > 0 && !cli_value(problem->job, "rhs-output") &&
        strcmp(plu_format_for(path), "harwell-boeing") != 0)
        cli_warn(problem->job, "warning: this format has no place for the right-hand sides; use --rhs-output");
    return PLU_OK;
}

static plu_status write_rhs(const cli_problem *problem, const char *name) {
    plu_dense b;
    CLI_CHECK(cli_from_system(problem, plu_system_rhs(problem->system, &b)));
    if (b.cols == 0) return cli_fail(problem->job, PLU_ERR_ARG, "%s has no right-hand sides", problem->name);
    return cli_from_system(problem, plu_write_dense(problem->system, cli_output_path(name), &b));
}

static plu_status convert(cli_job *job) {
    plu_status status = PLU_OK;
    cli_problem problem;
    const char *rhs_output = cli_value(job, "rhs-output");
    CLI_TRY(cli_problem_load(job, cli_operand(job, 0), &problem));
    if (rhs_output) CLI_TRY(write_rhs(&problem, rhs_output));
    CLI_TRY(write_system(&problem));
done:
    cli_problem_close(&problem);
    return status;
}

static plu_status list_families(void) {
    const char *name = NULL, *help = NULL;
    printf("A name is a family and its points per side, such as cd3d_64.\n\n");
    for (int k = 0; (name = plu_gallery_at(k, &help)); k++) printf("  %-9s %s\n", name, help);
    return PLU_OK;
}

static plu_status gallery(cli_job *job) {
    plu_status status = PLU_OK;
    cli_problem problem = {.job = job, .name = cli_operand(job, 0)};
    if (!problem.name) return list_families();
    if (!cli_operand(job, 1)) return cli_fail(job, PLU_ERR_ARG, "gallery needs a file to write %s to", problem.name);
    CLI_TRY(cli_from_system(&problem, plu_system_create(&problem.system)));
    CLI_TRY(cli_from_system(&problem, plu_system_generate(problem.system, problem.name)));
    CLI_TRY(write_system(&problem));
done:
    cli_problem_close(&problem);
    return status;
}

static const cli_flag flags[] = {{"rhs", "B", "take the right-hand sides from this file"},
                                 {"rhs-output", "B", "write the right-hand sides to this file"},
                                 {0}};

const cli_command cli_convert = {
    "convert", "MATRIX OUT", "Write a matrix in the format that OUT names: .mtx, .rb or .rua, with .gz if wanted", 2, 2,
    flags,     convert};
const cli_command cli_gallery = {"gallery", "[NAME OUT]", "Write a generated matrix, or list the families", 0, 2,
                                 NULL,      gallery};
