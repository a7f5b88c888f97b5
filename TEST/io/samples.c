/* samples.c: see samples.h. */
#include "io/samples.h"

#include <stddef.h>

#define M3 "4 1 .; . 5 2; 3 . 6"
#define MARKET "%%MatrixMarket matrix "
#define GENERAL MARKET "coordinate real general\n"
#define TOP "Title\n 3 1 1 1 0\n"
#define M3_TOP TOP "RUA 3 3 6 0\n"
#define M3_LISTS " 1 3 5 7\n 1 3 1 2 2 3\n"
#define M3_VALUES "  4.  3.  1.  5.  2.  6.\n"
#define PLAIN "(8I2) (8I2) (8F4.0) (8F4.0)\n"
#define LOWER_2 " 2 2 3 0\n" PLAIN " 1 3 4\n 1 2 2\n"

/* clang-format off */
const sample samples[] = {
    {"coordinates", GENERAL "% A title\n3 3 6\n1 1 4\n3 1 3.\n1 2 +1e0\n2 2 .5E1\n2 3 2D0\n3 3 6\n", M3, NULL},
    {"duplicates", GENERAL "3 3 7\n3 3 2\n2 3 2\n1 2 1\n3 3 4\n1 1 4\n2 2 5\n3 1 3\n", M3, NULL},
    {"comments anywhere", "% first\n" GENERAL "1 1 1 % size\n% between\n1 1 7 % after\n% last\n", "7", NULL},
    {"stored zero", GENERAL "2 2 1\n2 1 0\n", ". .; 0 .", NULL},
    {"no entries", GENERAL "2 1 0\n", ".; .", NULL},
    {"no rows", GENERAL "0 0 0\n", "", NULL},
    {"integers", MARKET "coordinate integer general\n1 2 1\n1 2 -7\n", ". -7", NULL},
    {"pattern", MARKET "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "x x; x .", NULL},
    {"upper triangle", MARKET "coordinate real symmetric\n2 2 2\n1 2 3\n2 2 4\n", ". 3; 3 4", NULL},
    {"mixed triangles", MARKET "coordinate real symmetric\n3 3 2\n1 2 3\n3 1 4\n", ". 3 4; 3 . .; 4 . .", NULL},
    {"both triangles", MARKET "coordinate real symmetric\n2 2 2\n1 2 3\n2 1 3\n", ". 3; 3 .", "both are stored"},
    {"skew", MARKET "coordinate real skew-symmetric\n2 2 1\n2 1 3\n", ". -3; 3 .", NULL},
    {"Hermitian", MARKET "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n", "1+0i 2-3i; 2+3i .", NULL},
    {"unreal diagonal", MARKET "coordinate complex hermitian\n2 2 2\n1 1 1 1\n2 1 2 3\n", "1+1i 2-3i; 2+3i .",
     "not real"},
    {"array", MARKET "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", "1 3 5; 2 4 6", NULL},
    {"symmetric array", MARKET "array complex symmetric\n2 2\n1 1\n2 2\n3 3\n", "1+1i 2+2i; 2+2i 3+3i", NULL},
    {"skew array", MARKET "array real skew-symmetric\n3 3\n1\n2\n3\n", ". -1 -2; 1 . -3; 2 3 .", NULL},
    {"vector", "%%MatrixMarket vector coordinate real general\n3 1\n2 8\n", ".; 8; .", NULL},
    {"no field", MARKET "coordinate general\n1 2 1\n1 2 -7.5\n", ". -7.5", NULL},
    {"no field, symmetric", MARKET "coordinate symmetric\n2 2 1\n2 1 3\n", ". 3; 3 .", NULL},

    {"CHOLMOD", "% A title\n2 2 2 -1\n1 1 4\n2 1 3\n", "4 3; 3 .", NULL},
    {"CHOLMOD, complex", "2 2 2 1\n0 0 4 0\n0 1 3 1\n", "4+0i 3+1i; 3-1i .", NULL},
    {"SuperLU", "2 2\n1 2 4\n2 1 3\n", ". 4; 3 .", NULL},
    {"sizes of a triangle", "2 2 2 0\n1 1 4\n2 1 3\n", "4 .; 3 .", NULL},

    {"RUA", M3_TOP PLAIN M3_LISTS M3_VALUES, M3, NULL},
    {"scale factor and skip", M3_TOP "(1X,8I9)        (1X,8I9)        (1P,3E12.4)\n"
     "         1        3        5        7\n         1        3        1        2        2        3\n"
     "  4.0000E+00  3.0000E+00  1.0000E+00\n  5.0000E+00  2.0000E+00  6.0000E+00\n", M3, NULL},
    {"group", TOP "RUA 1 2 2 0\n(8I2) (8I2) (3(1P,E24.16))\n 1 2 3\n 1 1\n"
     " -1.2500000000000000E+00  1.5000000000000000-101\n", "-1.25 1.5e-101", NULL},
    {"exponent without a letter", TOP "RUA 1 1 1 0\n(8I2) (8I2) (1P,3E12.4)\n 1 2\n 1\n  1.5000-101\n", "1.5e-101", NULL},
    {"scale factor without an exponent", TOP "RUA 1 1 1 0\n(8I2) (8I2) (1P3D8.2)\n 1 2\n 1\n   15.00\n", "1.5", NULL},
    {"implied point", TOP "RUA 1 1 1 0\n(8I2) (8I2) (3E8.2)\n 1 2\n 1\n     150\n", "1.5", "no decimal point"},
    {"fields that touch", M3_TOP "(80I1) (80I1) (3D8.2)\n1357\n131223\n-.40D+01-.30D+01-.10D+01\n"
     "0.50D+010.20D+010.60D+01\n", "-4 -1 .; . 5 2; -3 . 6", NULL},
    {"wrong line counts", "Title\n 99 7 0 -1 0\nRUA 3 3 6 5\n" PLAIN M3_LISTS M3_VALUES, M3, NULL},
    {"no title", "\n 3 1 1 1 0\nRUA 3 3 6 0\n" PLAIN M3_LISTS M3_VALUES, M3, NULL},
    {"numbers for a title", "1 2 3\n 3 1 1 1 0\nRUA 3 3 6 0\n" PLAIN M3_LISTS M3_VALUES, M3, NULL},
    {"Rutherford", "Title\n 3 1 1 1\niua 3 3 6 0\n(8I2) (8I2) (8I2)\n" M3_LISTS " 4 3 1 5 2 6\n", M3, NULL},
    {"RSA", TOP "RSA" LOWER_2 "  1.  2.  3.\n", "1 2; 2 3", NULL},
    {"RZA", TOP "RZA 2 2 1 0\n" PLAIN " 1 2 2\n 2\n  2.\n", ". -2; 2 .", NULL},
    {"CHA", TOP "CHA" LOWER_2 "  1.  0.  2.  5.  3.  0.\n", "1+0i 2-5i; 2+5i 3+0i", NULL},
    {"CSA", TOP "CSA" LOWER_2 "  1.  0.  2.  5.  3.  1.\n", "1+0i 2+5i; 2+5i 3+1i", NULL},
    {"PSA", TOP "PSA 2 2 3 0\n(8I2) (8I2)\n 1 3 4\n 1 2 2\n", "x x; x x", NULL},
    {"RRA", TOP "RRA 3 1 2 0\n" PLAIN " 1 3\n 3 1\n  7.  8.\n", "8; .; 7", NULL},
    {"full right-hand sides", M3_TOP PLAIN "F 2 0\n" M3_LISTS M3_VALUES "  6. 16. 21.  1.  2.  3.\n",
     M3 " | 6 1; 16 2; 21 3", NULL},
    {"guess and solution", M3_TOP PLAIN "FGX 1 0\n" M3_LISTS M3_VALUES "  6. 16. 21.\n  0.  0.  0.\n  1.  2.  3.\n",
     M3 " | 6; 16; 21", NULL},
    {"sparse right-hand sides", M3_TOP PLAIN "M 2 2\n" M3_LISTS M3_VALUES " 1 2 3\n 3 1\n  7.  8.\n",
     M3 " | 0 8; 0 0; 7 0", NULL},
    {"RUE", TOP "RUE 3 2 4 8\n" PLAIN "M 1 0\n 1 3 5\n 1 2 3 2\n  1.  2.  3.  4.  5.  6.  7.  8.\n  1.  2.  3.  4.\n",
     "1 3 .; 2 12 6; . 7 5 | 1; 6; 3", NULL},
    {"RSE", TOP "RSE 3 2 4 6\n" PLAIN " 1 3 5\n 1 2 3 2\n  1.  2.  3.  4.  5.  6.\n", "1 2 .; 2 9 5; . 5 4", NULL},
    {"trailing text", M3_TOP PLAIN M3_LISTS M3_VALUES "The end\n", M3, "ignored"},
    {NULL, NULL, NULL, NULL}};

const sample bare_samples[] = {
    {"MATLAB's save", "   1.0000000e+00   1.0000000e+00   4.0000000e+00\n   2.0000000e+00   1.0000000e+00  -3.0000000e+00\n"
     "   1.0000000e+00   2.0000000e+00   1.0000000e+00\n   2.0000000e+00   3.0000000e+00   0.0000000e+00\n",
     "4 1 .; -3 . 0", NULL},
    {"MATLAB's writematrix", "1,1,4\n3,1,3\n1,2,1\n2,2,5\n,,\n2, 3, 2\n3,3,6,\n", M3, NULL},
    {"CSparse", "# from 0\n1 1 5.0\n0 0 4\n2 0 3\n0 1 1 % remark\n1 2 2\n2 2 6\n", M3, NULL},
    {"complex triplets", "\"1\";\"2\";1;2\n2;1;3;\"4\"\n", ". 1+2i; 3+4i .", NULL},
    {"sizes", "3 4 2\n1 2 7\n2 1 8\n", ". 7 . .; 8 . . .; . . . .", NULL},
    {"one triangle", "2 1 3\n2 2 4\n", ". .; 3 4", "one triangle"},
    {"sizes that are too small", "2 2 1\n3 3 5\n", ". . .; . 1 .; . . 5", "taken as an entry"},
    {"a number a line", "1.5\n-2\n3e2\n", "1.5; -2; 300", NULL},
    {"rows", "1,2.5\n3,4\n", "1 2.5; 3 4", NULL},
    {NULL, NULL, NULL, NULL}};

const damaged_sample damaged_samples[] = {
    {"", 1, "empty"},
    {"row,col,value\n1,1,4\n1,2,1\n2,2,5\n", 1, "no matrix file"},
    {"4 1 0\n0 5 2\n3 0 6\n", 1, "triplets or a full matrix"},
    {"3 3 6\n1 1 4\n", 1, "promises 6 entries, and 1 follow"},
    {"2 2 1 0\n3 1 4\n", 1, "the indices need 3 by 1"},
    {"2 2 1 7\n1 1 4\n", 1, "neither like the triplets"},
    {"1 1 4\n\n1 2.5 1\n", 3, "column index is not a whole number"},
    {"1 1 4\n1 2 1\n2 2\n", 3, "has 2 numbers, and the one before has 3"},
    {"1 1 4\n1 2 1\n2 2 5 0\n", 3, "has 4 numbers"},
    {"1 1 4\n1 2 1,5\n", 2, "decimal mark"},
    {"1,1,4\n1,,1\n", 2, "not a number"},
    {"1\nNaN\n", 2, "not finite"},
    {"1,5\n2,25e-3\n", 1, "may mark decimals"},
    {"1 1 4\n2000000000 1 1\n", 1, "empty"},
    {"PK\x03\x04 sheet", 1, "zip archive"},
    {MARKET "coordinate real\n1 1 1\n1 1 1\n", 1, "ends early"},
    {"%%MatrixMarket tensor coordinate real general\n", 1, "'tensor'"},
    {"%%MatrixMarket\xc2\xa0matrix coordinate real general\n", 1, "no-break space"},
    {MARKET "sparse real general\n", 1, "'sparse'"},
    {MARKET "array pattern general\n1 1\n", 1, "cannot be a pattern"},
    {GENERAL, 1, "ends before"},
    {GENERAL "3 3\n", 2, "rows, columns and entries"},
    {GENERAL "-3 3 1\n1 1 1\n", 2, "outside 0 to"},
    {GENERAL "3 3 -1\n", 2, "negative"},
    {GENERAL "3 3 1000000000000\n1 1 1\n", 2, "more than the file can hold"},
    {GENERAL "3000000000 3000000000 1\n1 1 1\n", 2, "outside 0 to"},
    {GENERAL "2000000000 2000000000 1\n1 1 1\n", 2, "empty"},
    {MARKET "array real general\n1000000 1000000\n1\n", 2, "more than the file can hold"},
    {MARKET "coordinate real symmetric\n2 3 0\n", 2, "must be square"},
    {GENERAL "3 3 2\n1 1 1\n", 3, "1 of 2 entries"},
    {GENERAL "3 3 1\n1 1 1\n2 2 2\n", 4, "follows the last"},
    {GENERAL "3 3 1\n0 1 1\n", 3, "counts from 1"},
    {GENERAL "3 3 1\n\n1 4 1\n", 4, "column index 4"},
    {GENERAL "3 3 1\n1.5 1 1\n", 3, "not a whole number"},
    {GENERAL "3 3 1\n1 1\n", 3, "before the value"},
    {GENERAL "3 3 1\n1 1 1 2\n", 3, "'2' follows the entry"},
    {GENERAL "3 3 1\n1 1 1,5\n", 3, "decimal mark"},
    {GENERAL "3 3 1\n1 1 NaN\n", 3, "not finite"},
    {GENERAL "3 3 1\n1 1 1e999\n", 3, "too large"},
    {GENERAL "3 3 1\n1 1 1-2\n", 3, "not a number"},
    {MARKET "coordinate complex general\n1 1 1\n1 1 1\n", 3, "imaginary part"},
    {MARKET "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", 3, "not zero"},
    {MARKET "coordinate real symmetric\n3 3 3\n2 1 1\n1 2 1\n3 1 1\n", 4, "mirror image"},
    {TOP, 2, "within the header"},
    {TOP "XYZ 3 3 6 0\n", 3, "such as RUA"},
    {TOP "RUA 3 3\n", 3, "must follow the type"},
    {TOP "RUA 3 3 1000000000000 0\n" PLAIN, 3, "more than the file can hold"},
    {TOP "RUA 2000000000 1 1 0\n" PLAIN, 3, "empty"},
    {M3_TOP "(8I2) (8I2)\n" M3_LISTS M3_VALUES, 4, "format of the values is missing"},
    {M3_TOP "(8I2) (8A2) (8F4.0)\n" M3_LISTS M3_VALUES, 4, "not understood"},
    {M3_TOP PLAIN "F 1000000000 0\n" M3_LISTS M3_VALUES, 5, "more than the file can hold"},
    {M3_TOP PLAIN " 0 2 4 6\n", 5, "first pointer"},
    {M3_TOP PLAIN " 1 5 3 7\n", 5, "pointer 3 is 3"},
    {M3_TOP PLAIN " 1 3 5 6\n", 5, "cover 5 entries"},
    {M3_TOP PLAIN " 1 3 5 7\n 1 3 1 2 2 4\n", 6, "row index 4"},
    {M3_TOP PLAIN M3_LISTS, 6, "0 of 6 values"},
    {M3_TOP PLAIN M3_LISTS "  4.  3.  1.\n", 7, "blank"},
    {M3_TOP PLAIN M3_LISTS "  4.  3.****  5.  2.  6.\n", 7, "did not fit"},
    {M3_TOP "(8I2) (8I2) (8F8.3)\n" M3_LISTS "4 3 1 5 2 6\n", 7, "no decimal point"},
    {M3_TOP PLAIN "F 1 0\n" M3_LISTS M3_VALUES, 8, "right-hand sides"},
    {NULL, 0, NULL}};
/* clang-format on */
