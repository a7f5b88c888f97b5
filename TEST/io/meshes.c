/* meshes.c: meshes as Gmsh, VTK and meshio write them (data/meshes/make.py), their boundaries, our own output, and
 * files that must be refused. With the argument "xml" it takes the files that need optional libraries. */
#include "io/scratch.h"
#include "io/table.h"
#include "support/heap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define OK(call) PLU_REQUIRE(PLU_EXPECT_THAT((call) == PLU_OK, "%s", plu_table_message(table)))
#define LEGACY "# vtk DataFile Version 2.0\n\nASCII\nDATASET "
#define GMSH "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define NODES "$Nodes\n5\n10 0 0 0\n30 1 0 0\n5 9 9 0\n20 1 1 0\n40 0 1 0\n$EndNodes\n"

enum { MOST_POINTS = 128 };

typedef struct {
    const char *name;
    int points, dimension;
    bool has_field;
} sample;

static const sample PLAIN[] = {{"text_2.2.msh", 18, 2, true},
                               {"binary_2.2.msh", 18, 2, true},
                               {"text_4.1.msh", 18, 2, true},
                               {"binary_4.1.msh", 18, 2, true},
                               {"partitioned.msh", 18, 2, false},
                               {"gmsh.vtk", 18, 2, false},
                               {"text_4.2.vtk", 18, 2, true},
                               {"binary_5.1.vtk", 18, 2, true},
                               {"tetrahedra.msh", 63, 3, false},
                               {"wedges.msh", 39, 3, false},
                               {"bricks.msh", 75, 3, false},
                               {"pyramids.msh", 120, 3, false},
                               {NULL, 0, 0, false}};
static const sample XML[] = {{"raw_zlib.vtu", 18, 2, true},    {"base64_lz4.vtu", 18, 2, true},
                             {"meshio_lzma.vtu", 18, 2, true}, {"inline.vtp", 18, 2, true},
                             {"text.vtp", 18, 2, true},        {NULL, 0, 0, false}};

static plu_table *table;
static double normal[3 * MOST_POINTS], share[3 * MOST_POINTS];

static const char *path_of(const sample *s) {
    static char path[sizeof DATA + 64];
    (void)snprintf(path, sizeof path, DATA "/%s", s->name);
    return path;
}

static const double *position(int64_t p) { return (const double *)plu_table_points(table)->coordinates + 3 * p; }

static plu_status read_text(const char *text) {
    scratch_put_text("m", text);
    return plu_table_read(table, "m");
}

static void expect_refusal(plu_status status, plu_status expected, const char *words) {
    PLU_EXPECT_THAT(status == expected && strstr(plu_table_message(table), words), "\"%s\" lacks \"%s\"",
                    plu_table_message(table), words);
}

/* The fluxes of u = x are -1 through the first group and 0 through the second, and the other way round for u = y. */
static void expect_box(const sample *s) {
    const int n = s->points;
    uint8_t left[MOST_POINTS];
    PLU_REQUIRE(plu_table_points(table)->count == n && plu_table_elements(table)->dimension == s->dimension);
    OK(plu_table_boundary(table, 2, (const char *[]){"1", "3"}, normal, share));
    OK(plu_table_group_points(table, "1", left));
    for (int p = 0; p < n; p++) {
        double outward[3] = {0}, faces = 0, miss = 0, u = 2 * position(p)[1];
        for (int a = 0; a < s->dimension; a++) {
            outward[a] = (position(p)[a] > (a == 0 ? 2 : 1) - 1e-6) - (position(p)[a] < 1e-6);
            faces += fabs(outward[a]);
        }
        for (int a = 0; a < 3; a++) miss += fabs(normal[a * n + p] - outward[a] / sqrt(fmax(faces, 1)));
        for (int a = 0; a < 2; a++) miss += fabs(share[a * n + p] - (outward[a] < 0 ? -normal[a * n + p] : 0));
        miss += fabs(share[p] + share[n + p] + share[2 * n + p] - sqrt(faces));
        if (s->has_field) OK(plu_table_number(table, p, plu_table_find(table, "U:1"), &u));
        PLU_EXPECT_THAT(miss < 1e-9 && left[p] == (outward[0] < 0) && fabs(u - 2 * position(p)[1]) < 1e-9,
                        "%s, point %d: %g", s->name, p, miss);
    }
}

static void expect_round_trip(const sample *s, const char *name) {
    double values[3 * MOST_POINTS];
    OK(plu_table_read(table, path_of(s)));
    const int64_t elements = plu_table_elements(table)->points.rows, members = table->contents.mesh.members.count;
    for (int k = 0; k < 3 * s->points; k++) values[k] = 2 * position(k % s->points)[k / s->points];
    const plu_dense fields = {s->points, 3, .values = values};
    plu_status status = plu_table_write_fields(table, name, (const char *[]){"U:0", "U:1", "U:2"}, &fields);
    if (s->dimension == 3 && strstr(name, ".vtp")) {
        expect_refusal(status, PLU_ERR_ARG, "name a .vtu");
        return;
    }
    OK(status);
    PLU_EXPECT(!strstr(scratch_get(name, NULL), "U:0"));
    OK(plu_table_read(table, name));
    expect_box(&(sample){name, s->points, s->dimension, true});
    PLU_EXPECT(plu_table_elements(table)->points.rows == elements && table->contents.mesh.members.count == members);
    if (strstr(s->name, ".msh")) OK(plu_table_boundary(table, 2, (const char *[]){"Left Side", "4"}, normal, share));
}

/* Whatever is read can be used, whatever is not is refused with its name, and a refused allocation leaks nothing. */
static void test_damage(const sample *s) {
    static const char alphabet[] = "0123456789-. \n$<>\"=\x7f\xff";
    size_t size = 0;
    const char *original = scratch_get(path_of(s), &size);
    char *bytes = malloc(size);
    uint64_t seed = 1;
    bool all_failed_once = false;
    PLU_REQUIRE(bytes);
    for (long round = 0, damaged = 0; damaged < 150; round++, damaged += all_failed_once) {
        plu_test_heap counts = {.fail_at = all_failed_once ? -1 : round};
        plu_heap heap = plu_test_heap_of(&counts);
        plu_table *own = NULL;
        memcpy(bytes, original, size);
        for (long k = 0; k < damaged % 3; k++)
            bytes[plu_test_below(&seed, (int64_t)size)] = alphabet[plu_test_below(&seed, sizeof alphabet)];
        scratch_put("m", bytes, damaged > 0 && damaged % 3 == 0 ? (size_t)plu_test_below(&seed, (int64_t)size) : size);
        plu_status status = plu_table_create_with(&heap, &own);
        if (status == PLU_OK) status = plu_table_read(own, "m");
        if (status == PLU_OK) status = plu_table_prune(own);
        if (status == PLU_OK) status = plu_table_boundary(own, 1, (const char *[]){"1"}, normal, share);
        PLU_EXPECT_THAT(counts.failed ? status == PLU_ERR_NOMEM
                                      : status == PLU_OK || (status != PLU_ERR_NOMEM && *plu_table_message(own) == 'm'),
                        "%s, round %ld: %s", s->name, round, plu_table_message(own));
        plu_table_destroy(own);
        PLU_EXPECT(counts.live == 0);
        all_failed_once |= !counts.failed;
    }
    free(bytes);
}

/* One polygon, clockwise, with uneven sides. */
static void test_circle(void) {
    enum { N = 40 };
    char text[4096] = LEGACY "POLYDATA\nPOINTS 40 double\n";
    for (int k = 0; k < N; k++) {
        double angle = -2 * M_PI * (k + 0.6 * (k % 2)) / N;
        (void)sprintf(strchr(text, '\0'), "%.17g %.17g 0\n", cos(angle), sin(angle));
    }
    for (int k = 0; k < N; k++) (void)sprintf(strchr(text, '\0'), "%s %d", k == 0 ? "POLYGONS 1 41\n40" : "", k);
    OK(read_text(text));
    OK(plu_table_boundary(table, 0, NULL, normal, share));
    for (int p = 0; p < N; p++)
        PLU_EXPECT(hypot(normal[p] - position(p)[0], normal[N + p] - position(p)[1]) < 1e-13 &&
                   fabs(share[p] - 1) < 1e-15);
}

/* Each is a unit box whose points are in the order of a lattice. */
static void test_lattice_cells(void) {
    static const char *const cells[] = {"1 3\n2 1 0\nCELL_TYPES 1\n4", "1 5\n4 0 1 2 3\nCELL_TYPES 1\n6",
                                        "1 5\n4 0 1 2 3\nCELL_TYPES 1\n8", "1 9\n8 0 1 2 3 4 5 6 7\nCELL_TYPES 1\n11"};
    for (int k = 0; k < 4; k++) {
        char text[256];
        (void)snprintf(text, sizeof text, LEGACY "UNSTRUCTURED_GRID\nPOINTS 8 int\n%s\nCELLS %s",
                       "0 0 0 1 0 0 0 1 0 1 1 0 0 0 1 1 0 1 0 1 1 1 1 1", cells[k]);
        OK(read_text(text));
        OK(plu_table_prune(table));
        OK(plu_table_boundary(table, 0, NULL, normal, share));
        const int d = plu_table_elements(table)->dimension, n = 1 << d;
        PLU_REQUIRE(d == (k + 3) / 2 && plu_table_points(table)->count == n);
        for (int e = 0; e < n * d; e++)
            PLU_EXPECT(fabs(normal[e] * sqrt(d) - (2 * position(e % n)[e / n] - 1)) < 1e-14);
    }
}

static void test_structured(void) {
    static const char *const texts[] = {
        LEGACY "STRUCTURED_POINTS\nDIMENSIONS 2 3 1\nSPACING 2 .5 1\nORIGIN 0 0 7\n",
        LEGACY "RECTILINEAR_GRID\nDIMENSIONS 2 3 1\nX_COORDINATES 2 int\n0 2\nY_COORDINATES 3 float\n0 .5 "
               "1\nZ_COORDINATES 1 int\n7\n",
        LEGACY "STRUCTURED_GRID\nDIMENSIONS 2 1 3\nPOINTS 6 float\n0 0 7 2 0 7 0 .5 7 2 .5 7 0 1 7 2 1 7\n"};
    for (int k = 0; k < 3; k++) {
        char text[512];
        double value = 0;
        (void)snprintf(text, sizeof text, "%sPOINT_DATA 6\nSCALARS t int\nLOOKUP_TABLE default\n1 2 3 4 5 6", texts[k]);
        OK(read_text(text));
        OK(plu_table_number(table, 3, 3, &value));
        const plu_lists *quads = &plu_table_elements(table)->points;
        PLU_EXPECT(value == 4 && position(3)[0] == 2 && position(3)[1] == 0.5 && position(3)[2] == 7);
        PLU_EXPECT(quads->rows == 2 && !memcmp(quads->neighbor, (int32_t[]){0, 1, 3, 2, 2, 3, 5, 4}, 32));
    }
}

/* Their points serve, and whatever needs the cells is refused. */
static void test_polyhedra(void) {
    const plu_dense field = {1, 1, .values = (double[]){1}};
    OK(read_text(LEGACY "UNSTRUCTURED_GRID\nPOINTS 1 float\n0 0 0\nCELLS 1 3\n2 9 9\nCELL_TYPES 1\n42\n"));
    OK(plu_table_write_fields(table, "out.csv", (const char *[]){"t"}, &field));
    expect_refusal(plu_table_write_fields(table, "out.vtu", (const char *[]){"t"}, &field), PLU_ERR_FILE, "polyhedra");
    expect_refusal(plu_table_boundary(table, 0, NULL, normal, share), PLU_ERR_FILE, "polyhedra");
}

/* Tags in any order, a node outside the domain, a group inside it, and a field on some nodes. */
static void test_loose_ends(void) {
    double value = 0;
    uint8_t member[4];
    OK(read_text(GMSH NODES
                 "$Elements\n4\n1 15 2 6 1 5\n2 1 2 7 1 10 20\n3 2 0 10 30 20\n4 2 0 10 20 40\n$EndElements\n"
                 "$NodeData\n1\n\"T\"\n0\n3\n2\n1\n1\n40 1.5\n$EndNodeData\n"));
    PLU_EXPECT(plu_table_points(table)->count == 5 && !strcmp(plu_table_group(table, 0), "6"));
    OK(plu_table_prune(table));
    PLU_EXPECT(plu_table_points(table)->count == 4 && !strcmp(plu_table_group(table, 0), "7") &&
               !plu_table_group(table, 1));
    OK(plu_table_number(table, 3, plu_table_find(table, "T@2"), &value));
    OK(plu_table_group_points(table, "7", member));
    PLU_EXPECT(value == 1.5 && !memcmp(member, "\1\0\1\0", 4) && plu_table_elements(table)->points.neighbor[5] == 3);
    expect_refusal(plu_table_number(table, 1, 3, &value), PLU_ERR_FILE, "no finite value at point 1, (1, 0, 0)");
    expect_refusal(plu_table_boundary(table, 1, (const char *[]){"7"}, normal, share), PLU_ERR_ARG,
                   "not on the boundary");
    expect_refusal(plu_table_group_points(table, "inlet", member), PLU_ERR_ARG, "no group \"inlet\"; the groups are 7");
}

static void test_pieces(void) {
    static const char piece[] =
        "<Piece NumberOfPoints='2' NumberOfLines='1'><Points><DataArray type='Float32'>0 0 0 <!-- a remark --> 1 0 0"
        "</DataArray></Points><PointData><DataArray type='Int8' Name='a&amp;b'>3 4</DataArray></PointData><Lines>"
        "<DataArray type='Int32' Name='connectivity'>1 0</DataArray><DataArray type='Int32' "
        "Name='offsets'>2</DataArray>"
        "</Lines></Piece>";
    char text[1024];
    double value = 0;
    (void)snprintf(text, sizeof text, "<VTKFile type='PolyData'><PolyData>%s%s</PolyData></VTKFile>", piece, piece);
    OK(read_text(text));
    OK(plu_table_number(table, 3, plu_table_find(table, "a&b"), &value));
    PLU_EXPECT(value == 4 && !memcmp(plu_table_elements(table)->points.neighbor, (int32_t[]){1, 0, 3, 2}, 16));
    expect_refusal(read_text("<VTKFile type='ImageData'/>"), PLU_ERR_FILE, "of the kind ImageData");
    expect_refusal(read_text("<VTKFile type='PolyData'>\n<PolyData>"), PLU_ERR_FILE, "m:2: the XML is damaged");
    OK(plu_table_read(table, DATA "/raw_zlib.vtu"));
    OK(plu_table_number(table, 17, plu_table_find(table, "T"), &value));
    PLU_EXPECT(value == -2 && !strcmp(plu_table_name(table, 6), "T [\u00b0C]") && !plu_table_name(table, 7));
}

static void test_refusals(void) {
    static const char *const cases[][2] = {
        {"$MeshFormat\n4 0 8\n$EndMeshFormat\n", "m:2: this is version 4 of Gmsh's format"},
        {GMSH, "there are no nodes"},
        {GMSH NODES, "$Elements is missing"},
        {GMSH "$Nodes\n2000000000\n1 0 0 0\n", "truncated"},
        {GMSH "$Nodes\n1\n1 0,5 0 0\n", "m:6: \"0,5\""},
        {GMSH "$Nodes\n1\n1 nan 0 0\n", "not finite"},
        {GMSH NODES "$Elements\n1\n1 1 0 10 11\n$EndElements\n", "m:14: there is no node 11"},
        {GMSH NODES "$Elements\n1\n1 26 0 10 20 30 40\n$EndElements\n", "elements of type 26 are not read"},
        {LEGACY "MULTIBLOCK\n", "of the kind MULTIBLOCK"},
        {LEGACY "STRUCTURED_POINTS\nDIMENSIONS 1000 1000 1000\n", "do not fit"},
        {LEGACY "RECTILINEAR_GRID\nDIMENSIONS 2 1 1\n", "do not fit"},
        {LEGACY "POLYDATA\nPOINTS 1 float\n0 0 0\nLINES 1 3\n2 0 1\n", "a cell's point is 1, and not one of 0 to 0"},
        {LEGACY "UNSTRUCTURED_GRID\nPOINTS 1 float\n0 0 0\nCELLS 1 2\n1 0\nCELL_TYPES 1\n5\n", "cannot have 1 points"},
        {"solid part\nfacet normal 0 0 1\n", "m: this is an STL surface"},
        {"(0 \"GAMBIT to Fluent File\")\n", "a Fluent mesh"},
        {"\x89HDF\r\n\x1a\n", "an HDF5 file"},
    };
    OK(read_text("Solid plate\nx,y\n1,2\n"));
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        expect_refusal(read_text(cases[k][0]), PLU_ERR_FILE, cases[k][1]);
    expect_refusal(plu_table_boundary(table, 0, NULL, normal, share), PLU_ERR_ARG, "m has no cells");
    scratch_put_text("plate.geo", "Point(1) = {0, 0, 0};\n");
    expect_refusal(plu_table_read(table, "plate.geo"), PLU_ERR_FILE, "a Gmsh script");
}

int main(int argc, char **argv) {
    const bool xml = argc > 1 && strcmp(argv[1], "xml") == 0;
#if !(defined(PLU_HAVE_EXPAT) && defined(PLU_HAVE_NETTLE) && defined(PLU_HAVE_LZ4) && defined(PLU_HAVE_LZMA))
    if (xml) plu_test_skip("the build lacks a library that VTK's XML format needs");
#endif
    scratch_enter();
    PLU_REQUIRE(plu_table_create(&table) == PLU_OK);
    for (const sample *s = xml ? XML : PLAIN; s->name; s++) {
        OK(plu_table_read(table, path_of(s)));
        expect_box(s);
        test_damage(s);
    }
    for (const sample *s = PLAIN; s->name; s++) {
        expect_round_trip(s, xml ? "out.vtu" : "out.vtk");
        if (xml) expect_round_trip(s, "out.vtp");
    }
    if (xml)
        test_pieces();
    else
        test_circle(), test_lattice_cells(), test_structured(), test_polyhedra(), test_loose_ends(), test_refusals();
    plu_table_destroy(table);
    return plu_test_finish();
}
