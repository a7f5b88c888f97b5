/* gaps.c: stencils do not reach across a gap, whether normals, a mesh or the caller's lists tell of it. */
#include "meshless/shapes.h"

#define OK(call) MUST(call, plu_cloud_message(cloud))

typedef enum { DEFAULTS, AFTER_SEARCH, BY_DCPSE, BY_MESH, BY_LISTS } way;
typedef struct {
    double gap, shift; /* of the second fin, in spacings */
    int corner;        /* the axis of a top corner's normal; 2 for the diagonal */
    plu_boundary_kind walls;
} fins;

static int width = 11, height = 41;

/* The quadrilaterals of both fins or, for each point, those of its fin within two steps along each axis. */
static plu_lists lists_of_fins(bool elements) {
    int32_t n = 2 * width * height, *entry = sample_memory(25 * n, sizeof *entry);
    int64_t *start = sample_memory(n + 1, sizeof *start), rows = 0, pairs = 0;
    for (int32_t p = 0; p < n; p++) {
        int x = p % width, y = p / width % height, low = elements ? 0 : -2, high = elements ? 1 : 2;
        if (elements && (x == width - 1 || y == height - 1)) continue;
        for (int i = high; i >= low; i--)
            for (int j = low; j <= high; j++)
                if (x + i >= 0 && x + i < width && y + j >= 0 && y + j < height) entry[pairs++] = p + i + j * width;
        start[++rows] = pairs;
    }
    return (plu_lists){rows, pairs, start, entry};
}

/* Two fins, held at 0 and at 1 at their bases and perhaps on their walls. */
static double fins_error(fins f, way how) {
    int64_t n = 2 * (int64_t)width * height;
    double *xy = NUMBERS(2 * n), *normal = NUMBERS(2 * n), *given = NUMBERS(n), *exact = NUMBERS(n);
    int32_t *kind = sample_memory(n, sizeof *kind);
    for (int p = 0; p < n; p++) {
        int x = p % width, y = p / width % height, fin = p / width / height;
        double nx = (x == width - 1) - (x == 0), ny = y == height - 1, length = fmax(hypot(nx, ny), 1);
        if (nx * ny != 0 && f.corner < 2) nx *= f.corner == 0, ny *= f.corner == 1, length = 1;
        xy[2 * p] = x + fin * (width - 1 + f.gap), xy[2 * p + 1] = y + fin * f.shift;
        kind[p] = y == 0 ? PLU_DIRICHLET : nx != 0 || ny != 0 ? (int32_t)f.walls : PLU_INTERIOR;
        if (kind[p] == PLU_NEUMANN) normal[p] = nx / length, normal[n + p] = ny / length;
        exact[p] = fin, given[p] = kind[p] == PLU_DIRICHLET ? fin : 0;
    }
    plu_points points = points_of(n, 2, xy);
    plu_cloud *cloud = cloud_of(&points, NULL);
    plu_lists lists = lists_of_fins(how == BY_MESH);
    plu_dense normals = field_of(n, 2, normal);
    if (how == AFTER_SEARCH || how == BY_DCPSE) OK(plu_cloud_find_within(cloud, 3.1, NULL));
    if (how == BY_MESH) OK(plu_cloud_set_connectivity(cloud, &lists));
    if (how == BY_LISTS) OK(plu_cloud_set_lists(cloud, &lists));
    plu_operator *op = default_poisson(cloud, how == BY_DCPSE ? "method=dcpse order=1" : "",
                                       &(plu_boundary){n, kind, .normal = &normals});
    double error = largest_difference(n, solved(op, n, 1, given), exact);
    plu_operator_destroy(op);
    release_samples();
    return error;
}

static void test_fins(fins f, way how) {
    double error = fins_error(f, how);
    PLU_EXPECT_THAT(error < 1e-8, "gap %g, shift %g, corner %d, walls %d, way %d: error %g", f.gap, f.shift, f.corner,
                    (int)f.walls, (int)how, error);
}

/* Two blocks of 4 x 5 x 4 points. A point on several faces has the normal of the last, so that at a corner no link
 * leads to a point with the normal of the gap. */
static void test_blocks(double gap) {
    enum { N = 160 };
    double *x = NUMBERS(3 * N), *normal = NUMBERS(3 * N), *given = NUMBERS(N), *exact = NUMBERS(N);
    int32_t *kind = sample_memory(N, sizeof *kind);
    for (int p = 0; p < N; p++) {
        const int index[3] = {p % 4, p / 4 % 5, p / 20 % 4}, last[3] = {3, 4, 3}, block = p / 80;
        for (int a = 2; a >= 0; a--) {
            x[3 * p + a] = index[a] + (a == 0) * block * (3 + gap);
            if (kind[p] == PLU_INTERIOR) normal[a * N + p] = (index[a] == last[a]) - (index[a] == 0);
            if (normal[a * N + p] != 0) kind[p] = index[1] == 0 ? PLU_DIRICHLET : PLU_NEUMANN;
        }
        exact[p] = block;
        given[p] = kind[p] == PLU_DIRICHLET ? block : 0;
    }
    plu_points points = points_of(N, 3, x);
    plu_dense normals = field_of(N, 3, normal);
    plu_operator *op = default_poisson(cloud_of(&points, NULL), "", &(plu_boundary){N, kind, .normal = &normals});
    double error = largest_difference(N, solved(op, N, 1, given), exact);
    PLU_EXPECT_THAT(error < 1e-8, "gap %g: error %g", gap, error);
    plu_operator_destroy(op);
    release_samples();
}

/* A wall of two Dirichlet rows with a few points between them, each of which has links to the rows only. */
static void test_enclosed_points(void) {
    enum { ROW = 12, N = 2 * ROW + 2 };
    double *x = NUMBERS(2 * N), *given = NUMBERS(N), *exact = NUMBERS(N);
    int32_t *kind = sample_memory(N, sizeof *kind);
    for (int p = 0; p < N; p++) {
        kind[p] = p < 2 * ROW ? PLU_DIRICHLET : PLU_INTERIOR;
        x[2 * p] = kind[p] ? p % ROW : 3.5 + 4 * (p % ROW);
        x[2 * p + 1] = kind[p] ? p >= ROW : 0.5;
        exact[p] = x[2 * p] * (x[2 * p] + x[2 * p + 1]) + 2 * x[2 * p + 1] * x[2 * p + 1];
        given[p] = kind[p] ? exact[p] : -6;
    }
    plu_points points = points_of(N, 2, x);
    plu_operator *op = default_poisson(cloud_of(&points, NULL), "", &(plu_boundary){.count = N, .kind = kind});
    double error = largest_difference(N, solved(op, N, 1, given), exact);
    PLU_EXPECT_THAT(error < 1e-10, "error %g", error);
    plu_operator_destroy(op);
    release_samples();
}

static void test_bad_lists(void) {
    plu_points points = halton(3, 2), more = halton(4, 2);
    plu_cloud *cloud = cloud_of(&points, NULL);
    const int64_t start[] = {0, 2, 3, 5}, backward[] = {0, 3, 2, 5};
    const int32_t entry[] = {2, 2, 1, 1, 0}, beyond[] = {1, 2, 3, 0, 1};
    plu_lists kept;
    OK(plu_cloud_set_lists(cloud, &(plu_lists){3, 5, start, entry}));
#define BAD(call, words) REFUSED(call, PLU_ERR_ARG, plu_cloud_message(cloud), words)
    BAD(plu_cloud_set_lists(cloud, NULL), "NULL");
    BAD(plu_cloud_set_lists(cloud, &(plu_lists){2, 3, start, entry}), "2 lists, and 3 owned points");
    BAD(plu_cloud_set_lists(cloud, &(plu_lists){3, 4, start, entry}), "must run from 0");
    BAD(plu_cloud_set_lists(cloud, &(plu_lists){3, 5, backward, entry}), "point 1 ends before it starts");
    BAD(plu_cloud_set_connectivity(cloud, &(plu_lists){3, 5, start, beyond}), "element 1 names point 3");
    OK(plu_cloud_set_points(cloud, &points));
    OK(plu_cloud_lists(cloud, PLU_HOST, &kept));
    PLU_EXPECT(kept.pairs == 3 && kept.start[2] == 1 && kept.neighbor[0] == 2 && kept.neighbor[1] == 0);
    OK(plu_cloud_set_points(cloud, &more));
    BAD(plu_cloud_lists(cloud, PLU_HOST, &kept), "number of points has changed");
    plu_cloud_destroy(cloud);
}

int main(int argc, char **argv) {
    device = plu_test_device(argc, argv);
    if (!affordable(2000)) width = 5, height = 7;
    for (int k = 0; k < 12; k += emulated() ? 5 : 1)
        test_fins((fins){(const double[]){0.5, 0.8, 1.5, 2}[k / 3], k % 2 * 0.5, k % 3, PLU_NEUMANN}, DEFAULTS);
    for (int how = AFTER_SEARCH; how <= BY_LISTS; how++) test_fins((fins){1.5, 0, 2, PLU_NEUMANN}, (way)how);
    test_fins((fins){1.5, 0.5, 2, PLU_DIRICHLET}, DEFAULTS);
    /* Only a mesh can tell of a crack. */
    test_fins((fins){0, 0, 1, PLU_NEUMANN}, BY_MESH);
    test_blocks(1.5);
    test_enclosed_points();
    test_bad_lists();
    release_samples();
    return plu_test_finish();
}
