/* manual.c: the tables of DOC/options.md are the library's own. With --print, writes the rows that they should have. */
#include "panellu.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum { LINE = 1024 };

static bool row_at(int index, char row[LINE]) {
    const char *value = NULL, *help = NULL, *name = plu_option_at(index, &value, &help);
    int options = 0, is_text = 0;
    if (name) return snprintf(row, LINE, "| `%s` | `%s` | %s |\n", name, value, help) < LINE;
    while (plu_option_at(options, NULL, NULL)) options++;
    name = plu_result_at(index - options, &is_text, &help);
    return name && snprintf(row, LINE, "| `%s` | %s | %s |\n", name, is_text ? "text" : "number", help) < LINE;
}

int main(int argc, char **argv) {
    char line[LINE], row[LINE];
    int index = 0;
    if (argc > 1 && strcmp(argv[1], "--print") == 0) {
        while (row_at(index++, row)) (void)fputs(row, stdout);
        return 0;
    }
    FILE *page = fopen(PLU_OPTIONS_PAGE, "r");
    PLU_REQUIRE(page != NULL);
    while (fgets(line, sizeof line, page))
        if (strncmp(line, "| `", 3) == 0)
            PLU_EXPECT_THAT(row_at(index++, row) && strcmp(line, row) == 0, "see test_solver_manual --print: %s", line);
    PLU_EXPECT_THAT(!row_at(index, row), "the page lacks %s", row);
    (void)fclose(page);
    return plu_test_finish();
}
