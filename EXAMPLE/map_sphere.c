/* map_sphere.c: couples two point sets on a sphere, as a fluid and a structure solver would. Temperatures go from the
 * coarse set to the fine one and keep their values; nodal forces go back and keep their sum. */
#include <panellu_meshless.h>

#include <stdio.h>

enum { COARSE = 1000, FINE = 3000 };

static double coarse[COARSE][3], fine[FINE][3], on_coarse[COARSE], on_fine[FINE];

static double temperature(const double x[3]) { return 300 + 20 * sin(3 * x[0]) * x[1] + 10 * x[2]; }

/* A spiral that turns by the golden angle. */
static plu_points cover_sphere(int count, double (*x)[3]) {
    for (int p = 0; p < count; p++) {
        double z = 1 - (2 * p + 1.0) / count, r = sqrt(1 - z * z), angle = 2.399963229728653 * p;
        x[p][0] = r * cos(angle), x[p][1] = r * sin(angle), x[p][2] = z;
    }
    return (plu_points){.count = count, .dimension = 3, .coordinates = x};
}

/* A coupled run would factor once, and apply the map at every time step. */
static int map_field(const char *constraint, const plu_points *from, double *in, const plu_points *to, double *out) {
    plu_map *map = NULL;
    int failed = plu_map_create(&map) || plu_map_set(map, "constraint", constraint) || plu_map_factor(map, from, to) ||
                 plu_map_apply(map, &(plu_dense){.rows = from->count, .cols = 1, .values = in},
                               &(plu_dense){.rows = to->count, .cols = 1, .values = out});
    if (failed) (void)fprintf(stderr, "%s\n", plu_map_message(map));
    plu_map_destroy(map);
    return failed;
}

int main(void) {
    plu_points structure = cover_sphere(COARSE, coarse), fluid = cover_sphere(FINE, fine);
    double error = 0, sent = 0, received = 0;

    for (int p = 0; p < COARSE; p++) on_coarse[p] = temperature(coarse[p]);
    if (map_field("consistent", &structure, on_coarse, &fluid, on_fine)) return 1;
    for (int p = 0; p < FINE; p++) error = fmax(error, fabs(on_fine[p] - temperature(fine[p])));
    printf("temperature: largest error %.1e\n", error);

    for (int p = 0; p < FINE; p++) sent += on_fine[p] = exp(fine[p][0]) / FINE;
    if (map_field("conservative", &fluid, on_fine, &structure, on_coarse)) return 1;
    for (int p = 0; p < COARSE; p++) received += on_coarse[p];
    printf("force: %.14f sent, %.14f received\n", sent, received);
    return error > 0.05 || fabs(sent - received) > 1e-13;
}
