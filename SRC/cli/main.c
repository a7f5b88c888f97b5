/* main.c: the program panellu. */
#include "cli.h"

int main(int argc, char **argv) {
    static const cli_command *const commands[] = {&cli_solve,   &cli_factor, &cli_info,  &cli_convert, &cli_gallery,
                                                  &cli_poisson, &cli_map,    &cli_bench, &cli_options, NULL};
    const cli_team alone = {.rank = 0, .size = 1, .create = plu_create};
    return cli_main("panellu", commands, &alone, argc, argv);
}
