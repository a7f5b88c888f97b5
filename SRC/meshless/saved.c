/* saved.c: a built operator in a file. Every version of the format must stay readable for ever, and nothing that was
 * read is used before it has been checked.
 *
 * A file has the lowest version that holds its operator, and is little-endian without padding. A checksum is the CRC-32
 * (zlib's) of all bytes before it, as a uint64. The parts are:
 *
 *     mark       the bytes 89 50 4C 55 4F 50 0D 0A; int64 version
 *     header     int64 dimension d, points, first and end of the range, CRC-32 of the points, at queries (0 or 1),
 *                rows, pairs, nearest (0 for a radius), method (0 DC-PSE, 1 RBF-FD; in version 2 also 2, auto), order
 *                (-1 for auto), classic, identity rows, summands, coefficient columns, components with kinds, fixed
 *                means as bits; double radius, width
 *     extras     in version 2 only: int64 neighbors (0 for auto), ghost points (0 or 1), no upwind (0 or 1), origin of
 *                the lists (0 a search, 1 none, 2 the caller), repair (0 to 3), 1 + the first column of a surface's
 *                normals or 0, components with a flux of their own as bits, for each of 16 components with one 1 + the
 *                first column of its normals or else 0, whether error_tolerance follows (0 or 1); double
 *                error_tolerance, negative for off
 *     checksum
 *     summands   for each: double factor; int32 output, input, kind of row, two coefficient columns or -1, and 0;
 *                8 uint8 derivative counts
 *     doubles    queries by axis, if any; coefficients by column; weights (pairs for each block); diagonals (rows for
 *                each block); scales
 *     integers   int64 row starts; int32 neighbours; int32 kinds by component
 *     checksum
 *
 * A block is a pair of output and input, in the order of their first summands. The points' CRC-32 covers d periods (0
 * for none) and then the wrapped coordinates by axis, as doubles. */
#include "meshless/archive.h"
#include "meshless/operator.h"

static const char MAGIC[8] = {'\x89', 'P', 'L', 'U', 'O', 'P', '\r', '\n'};
enum { FORMAT_VERSION = 2, MOST_SUMMANDS = 1 << 20 };

typedef struct {
    int64_t dimension, points, first, end, points_crc;
    int64_t at_queries, rows, pairs, nearest;
    int64_t method, order, classic, identity_rows;
    int64_t summands, coefficients, kinds, means;
    double radius, width;
} stored_header;

/* Version 2 has this too. Zeros mean what version 1 does, which is written where it holds the operator. */
typedef struct {
    int64_t neighbors, ghosts, no_upwind, origin, effort, surface_column, fluxes;
    int64_t boundary_column[PLU_MAX_COMPONENTS]; /* of the components with a flux of their own */
    int64_t has_tolerance;
    double tolerance;
} stored_extras;

typedef struct {
    double factor;
    int32_t output, input, kind, coefficient[2], unused;
    uint8_t derivative[8];
} stored_summand;
_Static_assert(sizeof(stored_header) == 152 && sizeof(stored_extras) == 200 && sizeof(stored_summand) == 40,
               "the format is fixed");

/* Of the periods and the wrapped coordinates. */
static plu_status points_crc(plu_cloud *cloud, int64_t *value) {
    const plu_positions *points = &cloud->grid.points;
    const double *x = NULL;
    PLU_CHECK(PLU_ON_HOST(&cloud->exec, &x, points->x, points->count * points->dimension));
    uint32_t crc = plu_crc_add(0, plu_grid_periods(&cloud->grid).period, (size_t)points->dimension * sizeof *x);
    *value = plu_crc_add(crc, x, (size_t)(points->count * points->dimension) * sizeof *x);
    return PLU_OK;
}

static plu_status move_header(plu_archive *archive, int64_t version, stored_header *header, stored_extras *extras) {
    plu_context *context = &archive->exec->handle.context;
    char magic[sizeof MAGIC];
    memcpy(magic, MAGIC, sizeof magic);
    PLU_CHECK(plu_archive_move(archive, magic, 1, sizeof magic));
    if (memcmp(magic, MAGIC, sizeof magic) != 0)
        return plu_fail(context, PLU_ERR_FILE, "%s: this is no saved operator, or it was changed as if it were text",
                        archive->path);
    PLU_CHECK(plu_archive_move(archive, &version, 1, sizeof version));
    if (version < 1 || version > FORMAT_VERSION)
        return plu_fail(context, PLU_ERR_FILE,
                        "%s: the file has format version %" PRId64 ", and this PanelLU reads up to %d", archive->path,
                        version, FORMAT_VERSION);
    PLU_CHECK(plu_archive_move(archive, header, 1, sizeof *header));
    if (version > 1) PLU_CHECK(plu_archive_move(archive, extras, 1, sizeof *extras));
    return plu_archive_seal(archive);
}

/* An array of the space, by way of a borrowed one on the host, at which `seen` is pointed if it is not NULL. */
static plu_status move_array(plu_archive *archive, const void *array, int64_t count, size_t size, void *seen) {
    plu_executor *exec = archive->exec;
    void *host = (void *)array;
    size_t bytes = (size_t)count * size;
    if (plu_on_gpu(exec)) PLU_CHECK(plu_borrow(exec, PLU_HOST, &host, count, size));
    if (!archive->reading) PLU_CHECK(plu_space_copy(exec->space, host, PLU_HOST, array, exec->space->memory, bytes));
    PLU_CHECK(plu_archive_move(archive, host, count, size));
    if (seen) memcpy(seen, &host, sizeof host);
    return archive->reading ? plu_space_copy(exec->space, (void *)array, exec->space->memory, host, PLU_HOST, bytes)
                            : PLU_OK;
}
#define MOVE(archive, array, count, seen) move_array((archive), (array), (count), sizeof *(array), (seen))

/* The arrays that hold indices, on the host. */
typedef struct {
    const int64_t *start;
    const int32_t *neighbor, *kinds;
} indices;

static plu_status move_arrays(plu_archive *archive, const plu_operator *op, indices *seen) {
    const plu_stencil_set *set = &op->set;
    PLU_CHECK(MOVE(archive, set->centers.x, set->own ? 0 : set->rows * op->dimension, NULL));
    PLU_CHECK(MOVE(archive, op->coefficients, op->coefficient_count * set->rows, NULL));
    PLU_CHECK(MOVE(archive, set->weight, op->blocks * set->pairs, NULL));
    PLU_CHECK(MOVE(archive, set->diagonal, op->blocks * set->rows, NULL));
    PLU_CHECK(MOVE(archive, op->scale, set->rows, NULL));
    PLU_CHECK(MOVE(archive, set->start, set->rows + 1, &seen->start));
    PLU_CHECK(MOVE(archive, set->neighbor, set->pairs, &seen->neighbor));
    PLU_CHECK(MOVE(archive, op->kinds, op->kind_count * set->rows, &seen->kinds));
    return plu_archive_seal(archive);
}

/* Returns the version that is needed. */
static int64_t list_extras(const plu_operator *op, stored_extras *extras) {
    const plu_operator_settings *s = &op->settings;
    bool has_tolerance = s->tolerance != PLU_DEFAULT_TOLERANCE;
    *extras = (stored_extras){PLU_MAX(s->neighbors, 0),
                              !s->no_ghosts && s->method != PLU_DCPSE && op->kind_count > 0,
                              s->no_upwind,
                              op->support->origin,
                              op->effort,
                              op->surface_column,
                              op->fluxes,
                              {0},
                              has_tolerance,
                              has_tolerance ? s->tolerance : 0};
    for (int c = 0; c < PLU_MAX_COMPONENTS; c++)
        extras->boundary_column[c] = op->fluxes >> c & 1 ? op->boundary_column[c] : 0;
    bool plain =
        s->method != PLU_AUTO_METHOD && !(extras->neighbors | extras->ghosts | extras->no_upwind | extras->origin |
                                          extras->effort | extras->surface_column | extras->fluxes | has_tolerance);
    return plain ? 1 : FORMAT_VERSION;
}

static plu_status write_operator(plu_archive *archive, plu_operator *op) {
    const plu_grid *grid = &op->cloud->grid;
    const plu_search *search = &op->support->search;
    const plu_operator_settings *settings = &op->settings;
    stored_header header = {op->dimension,
                            grid->points.count,
                            grid->first,
                            grid->end,
                            0,
                            !op->set.own,
                            op->set.rows,
                            op->set.pairs,
                            search->nearest,
                            settings->method,
                            settings->method == PLU_AUTO_METHOD ? settings->order : op->plan.order,
                            settings->classic,
                            settings->identity_rows,
                            op->summand_count,
                            op->coefficient_count,
                            op->kind_count,
                            op->means,
                            search->radius,
                            settings->width};
    indices seen;
    PLU_CHECK(points_crc(op->cloud, &header.points_crc));
    stored_extras extras;
    PLU_CHECK(move_header(archive, list_extras(op, &extras), &header, &extras));
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++) {
        stored_summand stored = {s->factor, s->output, s->input, s->kind, {s->coefficient[0], s->coefficient[1]},
                                 0,         {0}};
        memcpy(stored.derivative, s->derivative, sizeof stored.derivative);
        PLU_CHECK(plu_archive_move(archive, &stored, 1, sizeof stored));
    }
    return move_arrays(archive, op, &seen);
}

plu_status plu_operator_save(plu_operator *op, const char *path) {
    plu_archive archive;
    PLU_CHECK(plu_operator_begin_use(op));
    PLU_CHECK(plu_archive_open(plu_executor_of(op), path, false, &archive));
    return plu_archive_close(&archive, write_operator(&archive, op));
}

static bool within(int64_t value, int64_t least, int64_t most) { return value >= least && value <= most; }

static plu_status check_header(plu_archive *archive, plu_cloud *cloud, const stored_header *h, const stored_extras *e) {
    const plu_grid *grid = &cloud->grid;
    int64_t crc = 0;
    PLU_CHECK(points_crc(cloud, &crc));
    if (h->dimension != grid->points.dimension || h->points != grid->points.count || h->first != grid->first ||
        h->end != grid->end || h->points_crc != crc || (!h->at_queries && h->rows != grid->owned))
        return plu_refuse(&cloud->exec,
                          "%s: the operator was built for other points (%" PRId64 " in %" PRId64
                          " dimensions), periods, ghosts or range",
                          archive->path, h->points, h->dimension);
    bool sound = within(h->rows, 0, INT32_MAX / 2) && within(h->pairs, 0, h->rows * h->points) &&
                 within(h->nearest, 0, INT32_MAX) &&
                 (e->origin != PLU_FOUND || h->nearest > 0 || (h->radius >= 1e-150 && h->radius <= 1e150)) &&
                 within(h->method, PLU_DCPSE, PLU_AUTO_METHOD) &&
                 (h->order == -1 || within(h->order, 1, PLU_MOST_ORDER)) &&
                 within(h->classic | h->identity_rows | h->at_queries, 0, 1) && h->width > 0 &&
                 within(h->summands, 1, MOST_SUMMANDS) && within(h->coefficients, 0, MOST_SUMMANDS) &&
                 within(h->kinds, 0, PLU_MAX_COMPONENTS) && within(h->means, 0, (1 << PLU_MAX_COMPONENTS) - 1);
    int64_t d = h->dimension;
    sound =
        sound && within(e->neighbors, 0, PLU_MOST_GROWN) && within(e->ghosts | e->no_upwind | e->has_tolerance, 0, 1) &&
        within(e->origin, PLU_FOUND, h->at_queries ? PLU_FOUND : PLU_GIVEN) && within(e->effort, 0, PLU_EFFORTS - 1) &&
        (!e->surface_column || (within(d, 2, 3) && within(e->surface_column, 1, h->coefficients - d + 1))) &&
        within(e->fluxes, 0, (1 << PLU_MAX_COMPONENTS) - 1) && !isnan(e->tolerance);
    for (int c = 0; c < PLU_MAX_COMPONENTS; c++)
        sound = sound && (!e->boundary_column[c] || within(e->boundary_column[c], 1, h->coefficients - d - 1));
    return sound ? PLU_OK : plu_archive_damaged(archive, "its header holds an impossible value");
}

/* Refuses arrays that the file cannot hold, before memory is taken for them. */
static plu_status check_length(plu_archive *archive, const stored_header *h, int blocks) {
    double bytes = (double)h->pairs * (8 * blocks + 4) + (double)h->rows * 8 * (double)(blocks + h->coefficients + 2);
    return bytes <= (double)archive->input.most_bytes ? PLU_OK : plu_archive_damaged(archive, "it ends early");
}

static plu_status read_summands(plu_archive *archive, const stored_header *h, plu_operator *op) {
    bool used[PLU_MAX_COMPONENTS][PLU_MAX_COMPONENTS] = {{false}};
    int blocks = 0;
    PLU_CHECK(PLU_RESERVE_HOST(&op->arena, &op->summands, h->summands));
    while (op->summand_count < h->summands) {
        stored_summand s;
        PLU_CHECK(plu_archive_move(archive, &s, 1, sizeof s));
        plu_summand summand = {s.factor, s.output, s.input, s.kind, {s.coefficient[0], s.coefficient[1]}, 0, {0}};
        bool sound = within(s.output | s.input, 0, PLU_MAX_COMPONENTS - 1) && within(s.kind, PLU_INTERIOR, PLU_ROBIN) &&
                     within(s.coefficient[0], -1, h->coefficients - 1) &&
                     within(s.coefficient[1], -1, h->coefficients - 1) && (h->kinds == 0 || s.output < h->kinds);
        for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
            summand.order += summand.derivative[a] = s.derivative[a];
            sound &= a < h->dimension || s.derivative[a] == 0;
        }
        if (!sound || summand.order > PLU_MOST_DERIVATIVES)
            return plu_archive_damaged(archive, "a summand is impossible");
        op->summands[op->summand_count++] = summand;
        blocks += !used[s.output][s.input];
        used[s.output][s.input] = true;
    }
    return check_length(archive, h, blocks);
}

/* The normals of a plain flux are the coefficients of its derivative along x. */
static void restore_definition(const stored_header *h, const stored_extras *e, plu_operator *op) {
    op->settings = (plu_operator_settings){(int)h->method,
                                           (int)h->order,
                                           (int)h->classic,
                                           (int)h->identity_rows,
                                           e->neighbors ? (int)e->neighbors : -1,
                                           !e->ghosts && h->method != PLU_DCPSE && h->kinds > 0,
                                           (int)e->no_upwind,
                                           h->width,
                                           e->has_tolerance ? e->tolerance : PLU_DEFAULT_TOLERANCE};
    op->effort = (int)e->effort;
    op->surface_column = (int)e->surface_column;
    op->fluxes = (unsigned)e->fluxes;
    op->support->origin = (plu_list_origin)e->origin;
    op->support->points = h->points;
    for (int c = 0; c < PLU_MAX_COMPONENTS; c++) op->boundary_column[c] = (int)e->boundary_column[c];
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++)
        if (s->kind == PLU_NEUMANN && s->derivative[0] && !(op->fluxes >> s->output & 1) &&
            s->coefficient[0] + h->dimension + 2 <= h->coefficients)
            op->boundary_column[s->output] = s->coefficient[0] + 1;
}

static plu_status reserve_arrays(const stored_header *h, plu_operator *op) {
    plu_arena *shared = &op->support->arena;
    plu_search *search = &op->support->search;
    op->dimension = (int)h->dimension;
    op->rows = h->rows;
    op->coefficient_count = (int)h->coefficients;
    op->means = (unsigned)h->means;
    *search = (plu_search){.radius = h->radius, .nearest = (int)h->nearest, .rows = h->rows, .pairs = h->pairs};
    if (h->at_queries) {
        search->queries = (plu_positions){h->rows, op->dimension, NULL};
        PLU_CHECK(PLU_RESERVE(shared, &search->queries.x, plu_stored_axes(op->dimension) * h->rows));
        PLU_CHECK(PLU_ZERO(shared->exec, search->queries.x, plu_stored_axes(op->dimension) * h->rows));
    }
    PLU_CHECK(PLU_RESERVE(shared, &search->start, h->rows + 1));
    PLU_CHECK(PLU_RESERVE(shared, &search->neighbor, h->pairs));
    PLU_CHECK(PLU_RESERVE(&op->arena, &op->coefficients, h->coefficients * h->rows));
    PLU_CHECK(plu_operator_extend_kinds(op, (int)h->kinds));
    plu_operator_make_plan(op);
    op->lists = search;
    return plu_operator_lay_out(op);
}

static plu_status check_indices(plu_archive *archive, const indices *seen, plu_operator *op) {
    const plu_stencil_set *set = &op->set;
    bool sound = seen->start[0] == 0 && seen->start[set->rows] == set->pairs;
    for (int64_t row = 0; row < set->rows && sound; row++) {
        int64_t first = seen->start[row], end = seen->start[row + 1];
        sound = within(end, first, set->pairs);
        for (int64_t k = first; k < end && sound; k++)
            sound = within(seen->neighbor[k], k > first ? seen->neighbor[k - 1] + 1 : 0, set->points.count - 1) &&
                    !(set->own && seen->neighbor[k] == row);
        if (sound) op->support->search.longest = PLU_MAX(op->support->search.longest, end - first);
    }
    for (int64_t k = 0; k < op->kind_count * set->rows && sound; k++)
        sound = within(seen->kinds[k], PLU_INTERIOR, PLU_ROBIN);
    return sound ? PLU_OK : plu_archive_damaged(archive, "an index is out of range");
}

static plu_status read_operator(plu_archive *archive, plu_operator *op) {
    stored_header header;
    stored_extras extras = {0};
    indices seen;
    PLU_CHECK(move_header(archive, 0, &header, &extras));
    PLU_CHECK(check_header(archive, op->cloud, &header, &extras));
    PLU_CHECK(read_summands(archive, &header, op));
    restore_definition(&header, &extras, op);
    PLU_CHECK(reserve_arrays(&header, op));
    PLU_CHECK(move_arrays(archive, op, &seen));
    PLU_CHECK(check_indices(archive, &seen, op));
    op->version = op->cloud->version;
    op->support->version = op->plan.neighbors ? 0 : op->version; /* or the lists are not those of the search */
    return PLU_OK;
}

plu_status plu_operator_load(plu_cloud *cloud, const char *path, plu_operator **op) {
    if (op) *op = NULL;
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    plu_status status = PLU_OK;
    plu_support *support = NULL;
    plu_archive archive;
    if (!op) return plu_refuse(exec, "the place for the operator is NULL");
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    PLU_TRY(plu_support_create(cloud, &support));
    PLU_TRY(plu_operator_on(cloud, support, op));
    PLU_TRY(plu_archive_open(exec, path, true, &archive));
    PLU_TRY(plu_archive_close(&archive, read_operator(&archive, *op)));
done:
    plu_support_release(support);
    if (status != PLU_OK) {
        plu_operator_destroy(*op);
        *op = NULL;
    }
    return status;
}
