/* manual.c: DOC/options.md has the library's own table of options, and names all of its results. With --print, writes
 * the rows that the table should have. */
#include "panellu.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum { LINE = 1024, PAGE = 1 << 16 };

static bool row_at(int index, char row[LINE]) {
    const char *value = NULL, *help = NULL, *name = plu_option_at(index, &value, &help);
    return name && snprintf(row, LINE, "| `%s` | `%s` | %s |\n", name, value, help) < LINE;
}

static void check_options(const char *page) {
    char row[LINE] = "";
    int index = 0;
    for (const char *line = strstr(page, "\n| `"); line; line = strstr(line + 1, "\n| `"))
        PLU_EXPECT_THAT(row_at(index++, row) && strncmp(line + 1, row, strlen(row)) == 0,
                        "see test_solver_manual --print: %.40s", line + 1);
    PLU_EXPECT_THAT(!row_at(index, row), "the page lacks %s", row);
}

/* The texts are in the table's first row, and the numbers after it. */
static void check_results(const char *page) {
    const char *texts = strstr(page, "\n| what ran |"), *name = NULL;
    PLU_REQUIRE(texts != NULL);
    const char *numbers = strchr(texts + 1, '\n');
    PLU_REQUIRE(numbers != NULL);
    for (int index = 0, is_text = 0; (name = plu_result_at(index, &is_text, NULL)); index++) {
        char quoted[LINE];
        (void)snprintf(quoted, sizeof quoted, "`%s`", name);
        const char *found = strstr(texts, quoted);
        PLU_EXPECT_THAT(found && (found < numbers) == (is_text != 0), "the page lacks or misplaces the result %s",
                        name);
    }
}

int main(int argc, char **argv) {
    static char page[PAGE];
    if (argc > 1 && strcmp(argv[1], "--print") == 0) {
        for (int index = 0; row_at(index, page); index++) (void)fputs(page, stdout);
        return 0;
    }
    FILE *file = fopen(PLU_OPTIONS_PAGE, "r");
    PLU_REQUIRE(file != NULL);
    PLU_EXPECT(fread(page, 1, sizeof page - 1, file) < sizeof page - 1);
    (void)fclose(file);
    check_options(page);
    check_results(page);
    return plu_test_finish();
}
