/* plot.c: see plot.h. A cell's shade grows with the share of it that is stored; one entry is enough to show. */
#include "plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CELLS = 200, SHADES = 6, SIDE = 400, MARGIN = 20, CAPTION = 30 };

typedef struct {
    int rows, cols; /* of cells */
    double *shares; /* row by row */
} grid;

static int cells_for(int64_t length, int64_t longest) {
    int64_t cells = longest <= MOST_CELLS ? length : length * MOST_CELLS / longest;
    return cells > 1 ? (int)cells : 1;
}

static void bin_entries(const plu_sparse *a, const grid *g) {
    const int32_t *start = a->row, *col = a->col;
    if (a->nnz == 0) return;
    double share = (double)g->rows / (double)a->rows * g->cols / (double)a->cols;
    for (int64_t i = 0; i < a->rows; i++) {
        double *row = g->shares + i * g->rows / a->rows * g->cols;
        for (int64_t k = start[i]; k < start[i + 1]; k++) row[(int64_t)col[k] * g->cols / a->cols] += share;
    }
}

/* From 0 for an empty cell to SHADES for a full one, a step for each factor of 3. */
static int shade_of(double share) {
    return share > 0 ? (int)fmax(1, fmin(SHADES, SHADES + round(log(share) / log(3)))) : 0;
}

/* One path for each shade, with a rectangle for each run of cells in a row. */
static void draw_shade(FILE *to, const grid *g, int shade) {
    (void)fprintf(to, "<path fill-opacity=\"%.2f\" d=\"M0 0", 0.28 + 0.72 * shade / SHADES);
    for (int i = 0; i < g->rows; i++)
        for (int j = 0; j < g->cols; j++) {
            int first = j;
            while (j < g->cols && shade_of(g->shares[i * g->cols + j]) == shade) j++;
            if (j > first) (void)fprintf(to, "\nM%d %dh%dv1H%dz", first, i, j - first, first);
        }
    (void)fputs("\"/>\n", to);
}

static void draw_panel(FILE *to, const grid *g, int place, const char *caption) {
    int left = MARGIN + place * (SIDE + MARGIN), top = MARGIN + CAPTION;
    double scale = SIDE / fmax(g->rows, g->cols);
    (void)fprintf(to, "<text x=\"%d\" y=\"%d\">%s</text>\n", left, top - CAPTION / 2, caption);
    (void)fprintf(to, "<g transform=\"translate(%d %d) scale(%g)\" fill=\"#17457a\" shape-rendering=\"crispEdges\">\n",
                  left, top, scale);
    for (int shade = 1; shade <= SHADES; shade++) draw_shade(to, g, shade);
    (void)fprintf(to, "<rect width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#888\" stroke-width=\"%g\"/>\n</g>\n",
                  g->cols, g->rows, 1 / scale);
}

static plu_status draw(FILE *to, const cli_problem *problem, bool analyzed, const grid *g) {
    const plu_sparse *a = problem->whole;
    int width = MARGIN + (analyzed ? 2 : 1) * (SIDE + MARGIN), height = SIDE + 2 * MARGIN + CAPTION;
    char caption[128];
    (void)fprintf(
        to,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"sans-serif\" font-size=\"14\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
        width, height, width, height);
    (void)snprintf(caption, sizeof caption, "A: %" PRId64 " by %" PRId64 ", %" PRId64 " entries", a->rows, a->cols,
                   a->nnz);
    bin_entries(a, g);
    draw_panel(to, g, 0, caption);
    if (analyzed) {
        double entries = 0;
        CLI_CHECK(cli_from_solver(problem, plu_get(problem->solver, "factor_nnz", &entries)));
        CLI_CHECK(cli_from_solver(problem, plu_get_density(problem->solver, g->rows, g->shares)));
        (void)snprintf(caption, sizeof caption, "L + U, reordered: %.0f entries", entries);
        draw_panel(to, g, 1, caption);
    }
    (void)fputs("</svg>\n", to);
    return PLU_OK;
}

plu_status cli_plot(const cli_problem *problem, bool analyzed, const char *name) {
    const plu_sparse *a = problem->whole;
    int64_t longest = a->rows > a->cols ? a->rows : a->cols;
    grid g = {cells_for(a->rows, longest), cells_for(a->cols, longest), NULL};
    char *text = NULL;
    size_t length = 0;
    CLI_CHECK(CLI_NEW(problem->job, &g.shares, g.rows * g.cols));
    FILE *to = open_memstream(&text, &length);
    plu_status status = to ? draw(to, problem, analyzed, &g) : PLU_OK;
    bool whole = to && !ferror(to);
    if ((to && fclose(to) != 0) || !whole) status = cli_fail(problem->job, PLU_ERR_NOMEM, "out of host memory");
    if (status == PLU_OK)
        status =
            cli_from_system(problem, plu_write_bytes(problem->system, cli_output_path(name), text, (int64_t)length));
    free(text);
    free(g.shares);
    return status;
}
