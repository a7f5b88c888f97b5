/* names.c: prints the names of the options, results and statuses, for the test of the interface. */
#include <panellu_meshless.h>
#include <panellu_vanka.h>
#include <stdio.h>
#include <string.h>

static void print_options(const char *kind, const char *(*option_at)(int, const char **, const char **)) {
    const char *name;
    for (int i = 0; (name = option_at(i, NULL, NULL)); i++) printf("%s %s\n", kind, name);
}

int main(void) {
    const char *name;
    print_options("option", plu_option_at);
    print_options("cloud_option", plu_cloud_option_at);
    print_options("operator_option", plu_operator_option_at);
    print_options("map_option", plu_map_option_at);
    print_options("vanka_option", plu_vanka_option_at);
    print_options("gmres_option", plu_gmres_option_at);
    for (int i = 0; (name = plu_result_at(i, NULL, NULL)); i++) printf("result %s\n", name);
    const char *unknown = plu_status_name((plu_status)-1);
    for (int i = 0; strcmp(name = plu_status_name((plu_status)i), unknown) != 0; i++) printf("status %d=%s\n", i, name);
    return 0;
}
