/* tables.c: tables of points as people save them, those that must be refused, and the files that are written. */
#include "io/scratch.h"
#include "io/table.h"
#include "meshless/samples.h"
#include "support/heap.h"

#define OK(call) MUST(call, plu_table_message(table))

static plu_status read_text(plu_table *table, const char *text) {
    scratch_put_text("t.csv", text);
    return plu_table_read(table, "t.csv");
}

static void test_spellings(plu_table *table) {
    static const char *const texts[] = {
        "x,y,t\n0.5,-1,1.25\n2,3e2,4\n",
        "\xef\xbb\xbfX;Y;T\r\n0,5;-1;1,25\r\n;;\r\n2;3,0E+2;4",
        "x\ty\tt\t\n0,5\t-1\t1,25\t\n2\t300\t4\n",
        "Values of x and y\n\n  x   y   t\n 0.5  -1  1.25\n # a remark\n 2  3.0D+02  4\n",
        "# x y t\n5.0e-01 -1.0e+00 1.25e+00\n2 300 4\n",
        "# x is along the wall, y across\n# x,y,t\n0.5,-1,1.25\n2,300,4\n",
        "sep=;\nRun 7;;\nx [m];y (m);T [K]\n0.5;\u22121;1.25\nx [m];y (m);T [K]\n2;300;4\n",
        "\"t\",\"Points:0\",\"Points:1\"\n\"1,25\",\"0,5\",-1\n4,2,300\n",
        ",x, y ,note,t\n0, 0.5 ,-1,\"a, \"\"b\"\"\",1.25\n#1,2,300,,4\n",
        "\"x\";\"y\";\"t\"\n\"0.5\";\"-1\";\"1.25\"\n\"2\";\"300\";\"4\"\n",
        "\"Run 7\n\"x\n[m]\",y,\"t\r\n(K)\",note\n0.5,-1,1.25,\"a \"\"b\"\"\n\n1,2,3,\n\"\n2,300,4,12\" pipe\n",
        "x,y,t\nm,m,K\n0.5,-1,1.25\n2,300,4\n",
        "x y t\n[mm] [mm] [1]\n0.5 -1 1.25\nx y t\n[mm] [mm] [1]\n2 300 4\n",
        "x;y;t\n0,500;-1,000;1,250\n2,000;300,000;4,000\n",
    };
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++) {
        double t[2];
        OK(read_text(table, texts[k]));
        const plu_points *points = plu_table_points(table);
        PLU_REQUIRE(points->count == 2 && points->dimension == 2);
        for (int row = 0; row < 2; row++) OK(plu_table_number(table, row, plu_table_find(table, "t"), &t[row]));
        PLU_EXPECT_THAT(largest_difference(4, points->coordinates, (double[]){0.5, -1, 2, 300}) == 0 && t[0] == 1.25 &&
                            t[1] == 4,
                        "table %zu", k);
    }
    OK(read_text(table, "x,Druck \xb0,note\n\n1,2,\"a, \"\"b\"\"\"\n"));
    PLU_EXPECT(strcmp(plu_table_name(table, 1), "Druck \xb0") == 0 && !plu_table_name(table, 3));
    PLU_EXPECT(strcmp(plu_table_text(table, 0, 2), "a, \"b\"") == 0 && plu_table_line(table, 0) == 3);
    OK(read_text(table, "x,y [m],t,n\n(mm),m,W/(m K),\n1,2,3,4\n"));
    for (int k = 0; k < 4; k++)
        PLU_EXPECT(strcmp(plu_table_name(table, k), (const char *[]){"x [mm]", "y [m]", "t [W/(m K)]", "n"}[k]) == 0);
    PLU_EXPECT(plu_table_find(table, "t") == 2 && plu_table_line(table, 0) == 3);
    OK(read_text(table, "x,y,z\n"));
    PLU_EXPECT(plu_table_points(table)->count == 0 && plu_table_points(table)->dimension == 3);
}

static void test_refusals(plu_table *table) {
    static const char *const cases[][2] = {
        {"", "empty"},
        {"1,2\n3,4\n", "t.csv:1: no header"},
        {"x,y\n1,2\n3\n", "t.csv:3: column \"y\" is empty"},
        {"x,y\nnan,nan\n1,2\n", "t.csv:2: \"nan\" in column \"x\""},
        {"x,y\nm,3\n1,2\n", "t.csv:2: \"m\" in column \"x\""},
        {"x,y\nm,m\n1,2\nmm,mm\n3,4\n", "t.csv:4: \"mm\" in column"},
        {"x,y\n1,2\n#N/A,2\n", "t.csv:3: \"#N/A\""},
        {"x,y\n1,nan\n", "t.csv:2: \"nan\""},
        {"x,y\n1,2024-03\n", "t.csv:2: \"2024-03\""},
        {"x,y\n1,5,2,5\n", "t.csv:2: there are more cells"},
        {"x\ty\n1,234\t2\n", "t.csv:2: the comma of \"1,234\" may mark"},
        {"x;y\n0,5;1.234\n", "t.csv:2: \"1.234\" in column \"y\" does not go with"},
        {"x,y\n1,\"2\n", "t.csv:2: the quotes of cell 2"},
        {"x,n\n1,\"a\nb\"\nc,\n", "t.csv:4: \"c\" in column"},
        {"x [m] y [mm] t\n1 2 3\n", "t.csv:2: there are 3 cells, and the header has 5"},
        {"x,z\n1,2\n", "t.csv:1: there is a column z, and none named y"},
        {"x,X\n1,2\n", "two columns stand for x"},
        {"x,t,t\n1,2,3\n", "two columns are named \"t\""},
    };
    OK(read_text(table, "x\n0,5\n"));
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        REFUSED(read_text(table, cases[k][0]), PLU_ERR_FILE, plu_table_message(table), cases[k][1]);
    PLU_EXPECT(plu_table_points(table)->count == 1 && *point_at(plu_table_points(table), 0) == 0.5);
}

static void test_writing(plu_table *table) {
    static const char *const names[] = {"=SUM(A1)", "<a> & \"b\", c"};
    static const char *const expected[][2] = {{"out.csv", "x,y,'=SUM(A1),\"<a> & \"\"b\"\", c\"\n"},
                                              {"out.vtu", "Name=\"&#60;a&#62; &#38; &#34;b&#34;, c\">"},
                                              {"out.VTP", "<Piece NumberOfPoints=\"2\" NumberOfVerts=\"2\">"},
                                              {"out.vtk", "\n<a>%20&%20%22b%22,%20c 1 2 double\n"}};
    plu_points points = points_of(2, 2, (double[]){0.1, 1.0 / 3, -2, 1e-300});
    double values[] = {1, 2, 3, M_PI}, last = 0;
    plu_dense fields = field_of(2, 2, values);
    for (int k = 0; k < 4; k++) {
        OK(plu_table_write(table, expected[k][0], &points, names, &fields));
        PLU_EXPECT_THAT(strstr(scratch_get(expected[k][0], NULL), expected[k][1]), "%s", expected[k][0]);
    }
    OK(plu_table_read(table, "out.csv"));
    OK(plu_table_number(table, 1, 3, &last));
    PLU_EXPECT(largest_difference(4, plu_table_points(table)->coordinates, points.coordinates) == 0 && last == M_PI);
    PLU_EXPECT(strcmp(plu_table_name(table, 2), names[0]) == 0 && strcmp(plu_table_name(table, 3), names[1]) == 0);
    static const char *const encoded[] = {"T \u00b0", "T \xb0\xef\xbf\xbf"};
    OK(plu_table_write(table, "out.vtu", &points, encoded, &fields));
    const char *xml = scratch_get("out.vtu", NULL);
    PLU_EXPECT(strstr(xml, "Name=\"T \u00b0\"") && strstr(xml, "Name=\"T %B0%EF%BF%BF\""));
    values[2] = NAN;
    PLU_EXPECT(plu_table_write(table, "out.csv", &points, names, &fields) == PLU_ERR_ARG);
    PLU_EXPECT(strstr(scratch_get("out.csv", NULL), "3.14159"));
}

/* A table with bytes changed at random is read or refused with its name, and a refused allocation leaks nothing. */
static void test_mutations(void) {
    static const char sample[] = "Title;;\n\"x\";y [m];\"t \"\"1\"\"\"\n0,5;-1;\"1,25\"\n# remark\n2;3e2;4\n",
                      alphabet[] = "\"\n\t ,;#.x[]-\xe2\xff";
    uint64_t seed = 1;
    for (long round = 0; round < 2000; round++) {
        char text[sizeof sample];
        plu_test_heap counts = {.fail_at = round < 30 ? round : -1};
        plu_heap heap = plu_test_heap_of(&counts);
        plu_table *table = NULL;
        memcpy(text, sample, sizeof text);
        for (int k = 0; k < round % 6; k++)
            text[plu_test_below(&seed, sizeof text - 1)] = alphabet[plu_test_below(&seed, sizeof alphabet)];
        plu_status status = plu_table_create_with(&heap, &table);
        if (status == PLU_OK) status = read_text(table, text);
        PLU_EXPECT(counts.failed ? status == PLU_ERR_NOMEM
                                 : status == PLU_OK || strncmp(plu_table_message(table), "t.csv:", 6) == 0);
        plu_table_destroy(table);
        PLU_EXPECT(counts.live == 0);
    }
}

int main(void) {
    plu_table *table = NULL;
    scratch_enter();
    PLU_REQUIRE(plu_table_create(&table) == PLU_OK);
    test_spellings(table);
    test_refusals(table);
    test_writing(table);
    test_mutations();
    plu_table_destroy(table);
    return plu_test_finish();
}
