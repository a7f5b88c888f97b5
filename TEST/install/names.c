/* names.c: prints the names of the options, results and statuses, for the test of the interface. */
#include <panellu.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *name;
    for (int i = 0; (name = plu_option_at(i, NULL, NULL)); i++) printf("option %s\n", name);
    for (int i = 0; (name = plu_result_at(i, NULL, NULL)); i++) printf("result %s\n", name);
    const char *unknown = plu_status_name((plu_status)-1);
    for (int i = 0; strcmp(name = plu_status_name((plu_status)i), unknown) != 0; i++) printf("status %d=%s\n", i, name);
    return 0;
}
