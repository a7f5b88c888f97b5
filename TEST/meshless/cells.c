/* cells.c: cell lists and neighbour searches, against reference counts and against looking at every pair. */
#include "meshless/samples.h"

#define OK(call) MUST(call, plu_cloud_message(cloud))
#define BAD(call, words) REFUSED(call, PLU_ERR_ARG, plu_cloud_message(cloud), words)

static double result(plu_cloud *cloud, const char *key) {
    double value = 0;
    OK(plu_cloud_get(cloud, key, &value));
    return value;
}

static plu_lists lists_of(plu_cloud *cloud) {
    plu_lists lists;
    OK(plu_cloud_lists(cloud, PLU_HOST, &lists));
    return lists;
}

static void expect_pairs(const plu_points *points, const plu_box *box, double radius, int64_t pairs, int64_t products) {
    plu_cloud *cloud = cloud_of(points, box);
    OK(plu_cloud_find_within(cloud, radius, NULL));
    plu_lists lists = lists_of(cloud);
    int64_t sum = 0, unordered = 0;
    for (int64_t p = 0; p < lists.rows; p++)
        for (int64_t k = lists.start[p]; k < lists.start[p + 1]; k++) {
            if (products) sum += p * lists.neighbor[k];
            unordered += k > lists.start[p] && lists.neighbor[k] <= lists.neighbor[k - 1];
        }
    PLU_EXPECT_THAT(lists.pairs == pairs && sum == products && !unordered, "%ld pairs, sum %ld", (long)lists.pairs,
                    (long)sum);
    plu_cloud_destroy(cloud);
}

static void test_reference_counts(void) {
    plu_points flat = halton(1000, 2), solid = halton(4096, 3), borders = lattice(9, 2, PLAIN),
               jittered = lattice(17, 2, JITTERED);
    plu_box square = periodic_box(2), cube = periodic_box(3);
    CLOSE(point_at(&jittered, 18)[0], 0.06953125, 1e-14);
    CLOSE(point_at(&jittered, 18)[1], 0.060185185185, 1e-11);
    expect_pairs(&flat, NULL, 0.05, 6922, 1615882030);
    expect_pairs(&flat, &square, 0.05, 7242, 1698124188);
    expect_pairs(&solid, NULL, 0.1, 59922, 246436659592);
    expect_pairs(&solid, &cube, 0.1, 67784, 279560269210);
    expect_pairs(&borders, NULL, 0.125, 0, 0);
    expect_pairs(&borders, NULL, nextafter(0.125, 1), 288, 0);
    expect_pairs(&borders, NULL, 0.25, 544, 0);
    if (!affordable(1000000)) return;
    plu_points many = halton(1000000, 3);
    expect_pairs(&many, NULL, 0.02, 31846006, 0);
}

typedef struct {
    const plu_points *points, *queries;
    const plu_box *box;
    double radius;
    int nearest;
    int64_t first, end;
    bool half;
} search;

static double squared_distance(const search *s, int64_t row, int64_t q) {
    const double *x = point_at(s->queries ? s->queries : s->points, row), *y = point_at(s->points, q);
    double sum = 0;
    for (int a = 0; a < s->points->dimension; a++) {
        double t = y[a] - x[a], period = s->box && s->box->periodic[a] ? s->box->upper[a] - s->box->lower[a] : 0;
        if (period > 0) t -= period * round(t / period);
        sum += t * t;
    }
    return sum;
}

static bool is_neighbor(const search *s, int64_t row, int64_t q, const double *squared) {
    if (!s->queries && (row < s->first || row >= s->end || q == row || (s->half && q < row))) return false;
    int ahead = 0;
    for (int64_t other = s->first; other < s->end && ahead < s->nearest; other++)
        ahead += (s->queries || other != row) &&
                 (squared[other] < squared[q] || (squared[other] == squared[q] && other < q));
    return s->nearest ? ahead < s->nearest : squared[q] < s->radius * s->radius;
}

static void compare_lists(const search *s, const plu_lists *lists) {
    double *squared = NUMBERS(s->points->count);
    int64_t wrong = 0, k = 0;
    PLU_REQUIRE(lists->rows == (s->queries ? s->queries->count : s->points->count - s->points->ghosts));
    for (int64_t row = 0; row < lists->rows && !wrong; row++) {
        for (int64_t q = s->first; q < s->end; q++) squared[q] = squared_distance(s, row, q);
        for (int64_t q = s->first; q < s->end; q++)
            if (is_neighbor(s, row, q, squared)) wrong += k >= lists->pairs || lists->neighbor[k++] != q;
        wrong += k != lists->start[row + 1];
    }
    PLU_EXPECT_THAT(!wrong && k == lists->pairs,
                    "%ld points in %d dimensions, radius %g, %d nearest: wrong from entry %ld", (long)s->points->count,
                    s->points->dimension, s->radius, s->nearest, (long)k);
}

static void check_search(search s, const char *storage) {
    plu_cloud *cloud = cloud_of(s.points, s.box);
    if (s.end > 0) OK(plu_cloud_set_range(cloud, s.first, s.end));
    if (s.end == 0) s.end = s.points->count;
    OK(plu_cloud_set(cloud, "cells", storage));
    OK(plu_cloud_set(cloud, "lists", s.half ? "half" : "full"));
    OK(s.nearest ? plu_cloud_find_nearest(cloud, s.nearest, s.queries)
                 : plu_cloud_find_within(cloud, s.radius, s.queries));
    plu_lists lists = lists_of(cloud);
    compare_lists(&s, &lists);
    plu_cloud_destroy(cloud);
}

static plu_points random_points(uint64_t *seed, int64_t count, int dimension, double low, double high) {
    double *x = NUMBERS(count * dimension);
    for (int64_t k = 0; k < count * dimension; k++) x[k] = low + (high - low) * (plu_test_uniform(seed) + 1) / 2;
    return points_of(count, dimension, x);
}

static void test_random_searches(void) {
    uint64_t seed = 6;
    for (int round = 0; round < 200; round++) {
        int d = 1 + round % 5;
        plu_points points = random_points(&seed, 20 + plu_test_below(&seed, 100), d, 0, 1),
                   queries = random_points(&seed, 30, d, -2, 3);
        plu_box box = {.padding = (int)plu_test_below(&seed, 3)};
        for (int a = 0; a < d; a++) {
            box.upper[a] = (double)plu_test_below(&seed, 2),
            box.periodic[a] = box.upper[a] > 0 && plu_test_below(&seed, 3);
            if (a < 3 && round % 3 == 0) box.divisions[a] = plu_test_below(&seed, 12);
        }
        points.ghosts = plu_test_below(&seed, 2) * 7;
        search s = {&points, plu_test_below(&seed, 3) ? NULL : &queries, &box,
                    .radius = 0.26 + 0.24 * plu_test_uniform(&seed)};
        if (plu_test_below(&seed, 2)) s.nearest = 1 + (int)plu_test_below(&seed, 12);
        if (plu_test_below(&seed, 3) == 0) s.first = 3, s.end = points.count - 2;
        s.half = !s.nearest && !s.queries && plu_test_below(&seed, 2);
        check_search(s, plu_test_below(&seed, 2) ? "dense" : "sparse");
    }
}

static void test_hard_searches(void) {
    uint64_t seed = 7;
    plu_box cube = periodic_box(3);
    plu_points seam = points_of(3, 3, (double[]){0, 0, 0, 0.99, 0, 0, -1e-20, 0, 0}), ties = lattice(9, 2, PLAIN);
    plu_points pile = points_of(40, 2, NUMBERS(80)), crowd = halton(300, 2);
    check_search((search){&seam, .box = &cube, .radius = 1.0 / 15}, "auto");
    check_search((search){&ties, .nearest = 6}, "auto");
    check_search((search){&pile, .nearest = 3}, "auto");
    check_search((search){&pile, .radius = 1e-100}, "auto");
    check_search((search){&crowd, &ties, .radius = 1.2}, "auto"); /* long lists */

    plu_points far = random_points(&seed, 200, 3, 8000, 8000.05);
    memset((void *)far.coordinates, 0, 3 * sizeof(double));
    check_search((search){&far, .radius = 0.01}, "auto");
    check_search((search){&far, .nearest = 5}, "auto");
    plu_cloud *cloud = cloud_of(&far, NULL);
    plu_cells cells;
    OK(plu_cloud_cells(cloud, 0.01, PLU_HOST, &cells));
    PLU_EXPECT(result(cloud, "sparse_cells") == 1 && result(cloud, "cells") > 5e17);
    PLU_EXPECT((int64_t)result(cloud, "cells") >> cells.shift <= far.count);
    plu_cloud_destroy(cloud);
}

/* A caller's own loop over half of the neighbouring cells, which must meet each pair once. */
static int64_t count_pairs_by_steps(const plu_cells *cells, int rings, double radius) {
    int steps[400][3];
    int64_t count = plu_cell_steps(cells, rings, radius, 1, 400, steps), pairs = 0, n = cells->count;
    PLU_REQUIRE(count <= 400);
    for (int32_t s = 0; s < n; s++)
        for (int64_t k = 0; k < count; k++) {
            int64_t at[3];
            bool inside = true, own_opposite = true;
            for (int a = 0; a < 3; a++) {
                at[a] = plu_cell_index(cells, a, cells->coordinates[a * n + s]) + steps[k][a];
                if (cells->period[a] > 0) at[a] = (at[a] + cells->divisions[a]) % cells->divisions[a];
                inside &= at[a] >= 0 && at[a] < cells->divisions[a];
                own_opposite &= steps[k][a] == 0 || (cells->period[a] > 0 && 2 * steps[k][a] == cells->divisions[a]);
            }
            int64_t cell = plu_cell_number(cells, at[0], at[1], at[2]);
            for (int32_t t = inside ? plu_cell_start(cells, cell) : 0; inside && t < plu_cell_start(cells, cell + 1);
                 t++) {
                double squared = 0;
                for (int a = 0; a < 3; a++) {
                    double gap = cells->coordinates[a * n + s] - cells->coordinates[a * n + t];
                    squared += pow(cells->period[a] > 0 ? gap - round(gap) : gap, 2);
                }
                pairs += (!own_opposite || t > s) && squared < radius * radius;
            }
        }
    return pairs;
}

static void test_cell_views(void) {
    plu_points points = halton(1000, 2);
    plu_box square = periodic_box(2);
    for (int variant = 0; variant < 8; variant++) {
        square.divisions[0] = variant & 4 ? 2 : 0;
        plu_cloud *cloud = cloud_of(&points, variant & 1 ? &square : NULL);
        plu_cells cells;
        OK(plu_cloud_set(cloud, "cells", variant & 2 ? "sparse" : "dense"));
        OK(plu_cloud_cells(cloud, 0.02, PLU_HOST, &cells));
        PLU_EXPECT((cells.shift > 0) == ((variant & 2) > 0));
        PLU_EXPECT(2 * count_pairs_by_steps(&cells, variant & 4 ? 3 : 0, 0.05) == (variant & 1 ? 7242 : 6922));
        plu_cloud_destroy(cloud);
    }
}

static void test_slots_and_reordering(void) {
    enum { N = 200, FIRST = 10, END = 190, OWNED = 150 };
    plu_points points = halton(N, 2);
    points.ghosts = N - OWNED;
    plu_cloud *cloud = cloud_of(&points, &(plu_box){.upper = {1, 1}, .divisions = {5, 4}, .padding = 1});
    plu_cells cells, on_device;
    OK(plu_cloud_set_range(cloud, FIRST, END));
    OK(plu_cloud_cells(cloud, 1, PLU_HOST, &cells));
    OK(plu_cloud_cells(cloud, 1, device_memory(), &on_device));
    PLU_EXPECT(cells.divisions[0] == 7 && cells.divisions[1] == 6 && cells.count == END - FIRST &&
               cells.owned_count == OWNED - FIRST);
    PLU_EXPECT(on_device.stamp == cells.stamp && (double)cells.stamp == result(cloud, "stamp"));
    PLU_EXPECT(memcmp(to_host(on_device.point, 4 * (END - FIRST)), cells.point, 4 * (END - FIRST)) == 0);
    for (int32_t s = 0, owned = 0; s < cells.count; s++) {
        const double *x = point_at(&points, cells.point[s]);
        PLU_EXPECT(cells.cell[s] == (int64_t)(x[0] / 0.2) + 1 + 7 * ((int64_t)(x[1] / 0.25) + 1) &&
                   cells.slot[cells.point[s]] == s);
        PLU_EXPECT(s == 0 || cells.cell[s] > cells.cell[s - 1] ||
                   (cells.cell[s] == cells.cell[s - 1] && cells.point[s] > cells.point[s - 1]));
        if (cells.point[s] < OWNED) PLU_EXPECT(cells.owned[owned++] == s);
    }
    PLU_EXPECT(cells.slot[FIRST - 1] == -1 && cells.slot[END] == -1);

    double *f = sampled(&points, wave), *back = NUMBERS(N);
    float *sorted = sample_memory(N, sizeof *sorted);
    plu_dense by_point = field_of(N, 1, f),
              by_slot = {END - FIRST, 1, to_device(sorted, N * sizeof *sorted), 0, PLU_FLOAT, device_memory()};
    OK(plu_cloud_reorder(cloud, PLU_TO_SLOTS, &by_point, &by_slot));
    sorted = to_host(by_slot.values, N * sizeof *sorted);
    by_point.values = back;
    OK(plu_cloud_reorder(cloud, PLU_FROM_SLOTS, &by_slot, &by_point));
    for (int s = 0; s < cells.count; s++) PLU_EXPECT(sorted[s] == (float)f[cells.point[s]]);
    for (int p = 0; p < N; p++) PLU_EXPECT(back[p] == (p >= FIRST && p < END ? (float)f[p] : 0));

    OK(plu_cloud_set_points(cloud, &points));
    PLU_EXPECT((double)cells.stamp != result(cloud, "stamp"));
    BAD(plu_cloud_reorder(cloud, PLU_TO_SLOTS, &by_point, &by_point), "no cells yet");
    plu_cloud_destroy(cloud);
}

static void test_reordering_across_a_search(void) {
    plu_points points = halton(100, 2);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_dense field = field_of(100, 1, sampled(&points, wave));
    plu_cells cells;
    OK(plu_cloud_cells(cloud, 0.3, PLU_HOST, &cells));
    OK(plu_cloud_reorder(cloud, PLU_TO_SLOTS, &field, &field));
    OK(plu_cloud_find_within(cloud, 0.1, NULL));
    OK(plu_cloud_reorder(cloud, PLU_FROM_SLOTS, &field, &field));
    PLU_EXPECT(largest_difference(100, field.values, sampled(&points, wave)) == 0);
    plu_cloud_destroy(cloud);
}

static void test_layouts_motion_and_copies(void) {
    enum { N = 1000, LD = 1003 };
    plu_points points = halton(N, 2), none = points_of(0, 2, NULL), single = in_float(&points);
    double *by_axis = NUMBERS(2 * LD);
    for (int p = 0; p < N; p++) by_axis[p] = point_at(&points, p)[0], by_axis[LD + p] = point_at(&points, p)[1];
    plu_points resident = {N,           2,  to_device(by_axis, sizeof(double[2 * LD])),
                           PLU_BY_AXIS, LD, .memory = device_memory()};
    expect_pairs(&resident, NULL, 0.05, 6922, 1615882030);
    expect_pairs(&single, NULL, 0.05, 6922, 1615882030);
    expect_pairs(&none, NULL, 0.05, 0, 0);

    plu_box square = periodic_box(2);
    plu_cloud *original = cloud_of(&points, &square), *cloud = cloud_of(NULL, NULL);
    OK(plu_cloud_copy(original, cloud));
    plu_cloud_destroy(original);
    OK(plu_cloud_find_within(cloud, 0.05, NULL));
    PLU_EXPECT(result(cloud, "pairs") == 7242 && result(cloud, "on_gpu") == (device_memory() == PLU_DEVICE));
    OK(plu_cloud_set_box(cloud, NULL));
    OK(plu_cloud_set_points(cloud, &resident));
    PLU_EXPECT(lists_of(cloud).pairs == 6922);
    OK(plu_cloud_set_points(cloud, &none));
    OK(plu_cloud_find_within(cloud, 0.05, &points));
    PLU_EXPECT(lists_of(cloud).rows == N && lists_of(cloud).pairs == 0);
    plu_cloud_destroy(cloud);
}

static void test_refusals(void) {
    plu_points good = halton(10, 2), solid = halton(3, 3), nan = points_of(2, 2, (double[]){0, 0, 1, NAN});
    plu_points outside = points_of(2, 2, (double[]){0.5, 0.5, 0.5, 1.5});
    plu_cloud *cloud = cloud_of(NULL, &(plu_box){.upper = {1, 1}, .periodic = {1, 0}});
    plu_lists lists;
    BAD(plu_cloud_find_within(cloud, 0.1, NULL), "no points");
    OK(plu_cloud_set_points(cloud, &good));
    BAD(plu_cloud_lists(cloud, PLU_HOST, &lists), "no search");
    BAD(plu_cloud_set_points(cloud, &nan), "point 1 of the points");
    BAD(plu_cloud_set_points(cloud, &outside), "point 1 at (0.5, 1.5) is outside");
    BAD(plu_cloud_set_points(cloud, &(plu_points){.count = 1, .dimension = 9}), "dimension 9");
    BAD(plu_cloud_set_points(cloud, &(plu_points){.count = 1, .dimension = 2}), "NULL");
    BAD(plu_cloud_set_box(cloud, &(plu_box){.periodic = {1}}), "no length");
    BAD(plu_cloud_set_range(cloud, 2, 11), "no range");
    BAD(plu_cloud_find_within(cloud, 0.6, NULL), "half the period");
    BAD(plu_cloud_find_within(cloud, NAN, NULL), "radius");
    BAD(plu_cloud_find_within(cloud, 0.1, &solid), "dimension 3");
    BAD(plu_cloud_find_nearest(cloud, 10, NULL), "only 9");
    OK(plu_cloud_find_nearest(cloud, 9, NULL));
    PLU_EXPECT(lists_of(cloud).pairs == 90);
    plu_cloud_destroy(cloud);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    test_reference_counts();
    test_random_searches();
    test_hard_searches();
    test_cell_views();
    test_slots_and_reordering();
    test_reordering_across_a_search();
    test_layouts_motion_and_copies();
    test_refusals();
    release_samples();
    return plu_test_finish();
}
