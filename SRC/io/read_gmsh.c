/* read_gmsh.c: Gmsh's MSH format, versions 2.2 and 4.1, as text or binary. */
#include "io/mesh.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int64_t tag;
    int32_t point;
} node;

typedef struct {
    int64_t dimension, tag;
    int32_t group;
} entity_group;

typedef struct {
    plu_scanner *s;
    plu_mesh *mesh;
    bool in_blocks;        /* version 4.1 */
    plu_stored_as as_size; /* of its counts and tags */
    PLU_LIST(node) nodes;  /* by ascending tag */
    PLU_LIST(entity_group) entities;
    bool has_elements;
} gmsh_reader;

/* For each of VTK's points, Gmsh's, as letters from a. */
static const struct {
    plu_cell_type type;
    const char *order;
} ELEMENTS[] = {[1] = {PLU_LINE, NULL},
                [2] = {PLU_TRIANGLE, NULL},
                [3] = {PLU_QUAD, NULL},
                [4] = {PLU_TETRAHEDRON, NULL},
                [5] = {PLU_HEXAHEDRON, NULL},
                [6] = {PLU_WEDGE, NULL},
                [7] = {PLU_PYRAMID, NULL},
                [8] = {PLU_LINE_3, NULL},
                [9] = {PLU_TRIANGLE_6, NULL},
                [10] = {PLU_QUAD_9, NULL},
                [11] = {PLU_TETRAHEDRON_10, "abcdefghji"},
                [12] = {PLU_HEXAHEDRON_27, "abcdefghilnjqstrkmopwxvyuz{"},
                [13] = {PLU_WEDGE_18, "abcdefgjhmoniklprq"},
                [15] = {PLU_VERTEX, NULL},
                [16] = {PLU_QUAD_8, NULL},
                [17] = {PLU_HEXAHEDRON_20, "abcdefghilnjqstrkmop"},
                [18] = {PLU_WEDGE_15, "abcdefgjhmonikl"},
                [19] = {PLU_PYRAMID_13, "abcdefikghjlm"}};
enum { ELEMENT_TYPES = sizeof ELEMENTS / sizeof *ELEMENTS, MOST_NODES = 27 };

static int32_t take_count(const gmsh_reader *r) { return plu_scan_count(r->s, r->as_size); }
static int64_t take_tag(const gmsh_reader *r) { return plu_scan_integer(r->s, r->as_size); }
static int64_t take_int(const gmsh_reader *r) { return plu_scan_integer(r->s, PLU_AS_INT); }

static void skip_numbers(const gmsh_reader *r, plu_stored_as as, int64_t count) {
    for (int64_t k = 0; k < count && plu_scanning(r->s); k++) (void)plu_scan_real(r->s, as);
}

/* A count that is text even in a binary file, and ends its line. */
static int32_t take_heading(const gmsh_reader *r) {
    int32_t count = plu_scan_written_count(r->s);
    (void)plu_scan_line(r->s);
    return count;
}

/* The sign of a group's number only orients its elements. */
static int32_t take_group(const gmsh_reader *r) {
    return (int32_t)plu_scan_index(r->s, (double)llabs(take_int(r)), INT32_MAX, "a physical tag");
}

static plu_span unquoted(plu_span text) {
    bool quoted = text.end - text.begin >= 2 && *text.begin == '"' && text.end[-1] == '"';
    return quoted ? (plu_span){text.begin + 1, text.end - 1} : text;
}

static void read_format(gmsh_reader *r) {
    plu_scanner *s = r->s;
    plu_span version = plu_scan_word(s);
    r->in_blocks = plu_span_is(version, "4.1");
    if (!r->in_blocks && (plu_span_empty(version) || *version.begin != '2'))
        plu_scan_fail(s, "this is version %.*s of Gmsh's format; save it as 4.1 or 2.2", PLU_SHOW(version));
    bool binary = plu_scan_written_count(s) != 0;
    int32_t bytes = take_heading(r);
    if (binary && bytes != 8 && !(r->in_blocks && bytes == 4)) plu_scan_fail(s, "the data size is %d, not 8", bytes);
    r->as_size = r->in_blocks ? (plu_stored_as){PLU_UNSIGNED, bytes == 4 ? 4 : 8} : PLU_AS_INT;
    s->binary = binary;
    s->big_endian = s->at < s->end && *s->at == '\0';
    if (binary && take_int(r) != 1) plu_scan_fail(s, "the binary data are damaged, perhaps by a transfer as text");
}

static void read_names(gmsh_reader *r) {
    for (int32_t left = take_heading(r); left > 0 && plu_scanning(r->s); left--) {
        int32_t dimension = plu_scan_written_count(r->s), number = plu_scan_written_count(r->s);
        plu_mesh_name_group(r->s, r->mesh, unquoted(plu_scan_line(r->s)), dimension, number);
    }
}

/* A cut between partitions has its parent's groups, which are not of its own dimension. */
static void read_entity(gmsh_reader *r, int dimension, bool partitioned) {
    entity_group entity = {dimension, take_int(r), 0};
    bool is_cut = partitioned && take_int(r) != dimension;
    if (partitioned) {
        (void)take_int(r);
        skip_numbers(r, PLU_AS_INT, take_count(r));
    }
    skip_numbers(r, PLU_AS_DOUBLE, dimension == 0 ? 3 : 6);
    for (int32_t left = take_count(r); left > 0 && plu_scanning(r->s); left--) {
        entity.group = take_group(r);
        if (!is_cut) (void)PLU_SCAN_APPEND(r->s, r->entities, entity);
    }
    if (dimension > 0) skip_numbers(r, PLU_AS_INT, take_count(r));
}

static void read_entities(gmsh_reader *r, bool partitioned) {
    int32_t counts[4];
    if (partitioned) {
        (void)take_count(r);
        skip_numbers(r, PLU_AS_INT, 2 * (int64_t)take_count(r));
    }
    for (int d = 0; d < 4; d++) counts[d] = take_count(r);
    for (int d = 0; d < 4; d++)
        for (int32_t k = 0; k < counts[d] && plu_scanning(r->s); k++) read_entity(r, d, partitioned);
}

static void take_node_tag(gmsh_reader *r) {
    const node next = {take_tag(r), (int32_t)r->nodes.count};
    (void)PLU_SCAN_APPEND(r->s, r->nodes, next);
}

static void take_position(const gmsh_reader *r) {
    double x[3];
    for (int a = 0; a < 3; a++) x[a] = plu_scan_real(r->s, PLU_AS_DOUBLE);
    plu_mesh_add_point(r->s, r->mesh, x);
}

static void read_node_blocks(gmsh_reader *r) {
    int32_t blocks = take_count(r);
    skip_numbers(r, r->as_size, 3);
    for (; blocks > 0 && plu_scanning(r->s); blocks--) {
        int64_t dimension = take_int(r), parameters = (take_int(r), take_int(r)) ? dimension : 0;
        int32_t count = take_count(r);
        for (int32_t k = 0; k < count && plu_scanning(r->s); k++) take_node_tag(r);
        for (int32_t k = 0; k < count && plu_scanning(r->s); k++) {
            take_position(r);
            skip_numbers(r, PLU_AS_DOUBLE, parameters);
        }
    }
}

static int by_tag(const void *left, const void *right) {
    const node *a = left, *b = right;
    return (a->tag > b->tag) - (a->tag < b->tag);
}

static void read_nodes(gmsh_reader *r, bool parametric) {
    if (r->in_blocks) read_node_blocks(r);
    for (int32_t left = r->in_blocks ? 0 : take_heading(r); left > 0 && plu_scanning(r->s); left--) {
        take_node_tag(r);
        take_position(r);
        int64_t dimension = parametric ? take_int(r) : 0;
        if (parametric) {
            (void)take_int(r);
            skip_numbers(r, PLU_AS_DOUBLE, dimension % 3);
        }
    }
    if (r->nodes.count > 0) qsort(r->nodes.item, (size_t)r->nodes.count, sizeof(node), by_tag);
    for (int64_t k = 1; k < r->nodes.count; k++)
        if (r->nodes.item[k].tag == r->nodes.item[k - 1].tag)
            plu_scan_fail(r->s, "two nodes have the tag %" PRId64, r->nodes.item[k].tag);
}

static int32_t find_point(const gmsh_reader *r, int64_t tag) {
    const node *nodes = r->nodes.item, *found = NULL;
    if (tag >= 1 && tag <= r->nodes.count && nodes[tag - 1].tag == tag) return nodes[tag - 1].point;
    if (nodes) found = bsearch(&(node){tag, 0}, nodes, (size_t)r->nodes.count, sizeof(node), by_tag);
    if (!found) plu_scan_fail(r->s, "there is no node %" PRId64, tag);
    return found ? found->point : 0;
}

/* Takes an element's nodes. Version 2.2 repeats an element for each of its groups. Returns the cell's number. */
static int32_t take_element(const gmsh_reader *r, int64_t type) {
    plu_mesh_cells *cells = &r->mesh->cells;
    int32_t given[MOST_NODES], point[MOST_NODES], last = (int32_t)cells->type.count - 1;
    if (type < 1 || type >= ELEMENT_TYPES || !ELEMENTS[type].type)
        plu_scan_fail(r->s, "elements of type %" PRId64 " are not read; mesh with order 1, or with order 2%s", type,
                      type == 14 ? " and Mesh.SecondOrderIncomplete = 1" : "");
    if (!plu_scanning(r->s)) return 0;
    const plu_cell cell = {ELEMENTS[type].type, plu_shape_of(ELEMENTS[type].type)->points, point};
    for (int k = 0; k < cell.size; k++) given[k] = find_point(r, take_tag(r));
    for (int k = 0; k < cell.size; k++) point[k] = given[ELEMENTS[type].order ? ELEMENTS[type].order[k] - 'a' : k];
    const plu_cell before = last >= 0 ? plu_cell_at(cells, last) : (plu_cell){0};
    if (last >= 0 && plu_same_cell(&cell, &before)) return last;
    for (int k = 0; k < cell.size && PLU_SCAN_APPEND(r->s, cells->point, point[k]); k++) continue;
    plu_mesh_end_cell(r->s, r->mesh, cell.type);
    return last + 1;
}

static void join_group(const gmsh_reader *r, int32_t cell, int32_t group) {
    if (group > 0) (void)PLU_SCAN_APPEND(r->s, r->mesh->members, (plu_membership){cell, group});
}

static void read_element_block(const gmsh_reader *r) {
    int64_t dimension = take_int(r), tag = take_int(r), type = take_int(r);
    int32_t first = (int32_t)r->mesh->cells.type.count;
    for (int32_t left = take_count(r); left > 0 && plu_scanning(r->s); left--) {
        (void)take_tag(r);
        int32_t cell = take_element(r, type);
        first = PLU_MIN(first, cell);
    }
    for (int64_t e = 0; e < r->entities.count; e++)
        if (r->entities.item[e].dimension == dimension && r->entities.item[e].tag == tag)
            for (int32_t c = first; c < r->mesh->cells.type.count; c++) join_group(r, c, r->entities.item[e].group);
}

/* In binary, a run of elements shares its type and its number of tags. The first tag is the group. */
static void read_element_list(const gmsh_reader *r) {
    int64_t type = 0, run = 0, tags = 0;
    for (int32_t left = take_heading(r); left > 0 && plu_scanning(r->s); left--, run--) {
        while (r->s->binary && run == 0 && plu_scanning(r->s)) {
            type = take_int(r);
            run = take_count(r);
            tags = take_count(r);
        }
        (void)take_int(r);
        if (!r->s->binary) {
            type = take_int(r);
            tags = take_count(r);
        }
        int32_t group = tags > 0 ? take_group(r) : 0;
        skip_numbers(r, PLU_AS_INT, tags - 1);
        join_group(r, take_element(r, type), group);
    }
}

static void read_elements(gmsh_reader *r) {
    r->has_elements = true;
    if (!r->in_blocks) {
        read_element_list(r);
        return;
    }
    int32_t blocks = take_count(r);
    skip_numbers(r, r->as_size, 3);
    for (; blocks > 0 && plu_scanning(r->s); blocks--) read_element_block(r);
}

/* Three lists of tags come first: the name; the time; the step, the components and the count. */
static void read_node_data(const gmsh_reader *r) {
    plu_scanner *s = r->s;
    plu_span name = plu_span_of("");
    int32_t facts[3] = {0, 0, 0};
    for (int32_t k = 0, count = take_heading(r); k < count && s->at < s->end && plu_scanning(s); k++) {
        plu_span line = plu_scan_line(s);
        if (k == 0) name = unquoted(line);
    }
    for (int32_t left = take_heading(r); left > 0 && !plu_span_empty(plu_scan_word(s));) left--;
    for (int32_t k = 0, count = take_heading(r); k < count && plu_scanning(s); k++) {
        int32_t fact = take_heading(r);
        if (k < 3) facts[k] = fact;
    }
    char stepped[300];
    (void)snprintf(stepped, sizeof stepped, "%.*s@%d", (int)PLU_MIN(name.end - name.begin, 240), name.begin, facts[0]);
    int64_t column = plu_mesh_field(s, r->mesh, facts[0] > 0 ? plu_span_of(stepped) : name, facts[1]);
    for (int32_t k = 0; k < facts[2] && plu_scanning(s); k++) {
        int32_t point = find_point(r, take_int(r));
        for (int32_t c = 0; c < facts[1] && plu_scanning(s); c++)
            plu_mesh_put(s, r->mesh, column + c, point, plu_scan_real(s, PLU_AS_DOUBLE));
    }
}

static void skip_to(plu_scanner *s, const char *mark) {
    const size_t length = strlen(mark);
    while (s->at < s->end && (*s->at != '$' || (size_t)(s->end - s->at) < length || memcmp(s->at, mark, length) != 0))
        s->at++;
}

static void read_section(gmsh_reader *r, plu_span name) {
    char closing[80];
    (void)snprintf(closing, sizeof closing, "$End%.*s", (int)PLU_MIN(name.end - name.begin - 1, 60), name.begin + 1);
    (void)plu_scan_line(r->s);
    if (plu_span_is(name, "$meshformat"))
        read_format(r);
    else if (plu_span_is(name, "$physicalnames"))
        read_names(r);
    else if (r->in_blocks && (plu_span_is(name, "$entities") || plu_span_is(name, "$partitionedentities")))
        read_entities(r, !plu_span_is(name, "$entities"));
    else if (plu_span_is(name, "$nodes") || plu_span_is(name, "$parametricnodes"))
        read_nodes(r, !plu_span_is(name, "$nodes"));
    else if (plu_span_is(name, "$elements"))
        read_elements(r);
    else if (plu_span_is(name, "$nodedata"))
        read_node_data(r);
    else
        skip_to(r->s, closing);
    plu_span word = plu_scan_word(r->s);
    if (plu_span_empty(word)) plu_scan_fail(r->s, "%s is missing; is the file truncated?", closing);
    if (!plu_span_is(word, closing)) plu_scan_fail(r->s, "\"%.*s\" stands where %s should", PLU_SHOW(word), closing);
}

void plu_read_gmsh(plu_scanner *s, plu_mesh *mesh) {
    gmsh_reader r = {s, mesh, .as_size = PLU_AS_INT};
    for (plu_span word; !plu_span_empty(word = plu_scan_word(s));)
        if (*word.begin == '$') read_section(&r, word); /* Gmsh too passes over what is between sections */
    if (r.nodes.count == 0) plu_scan_fail(s, "there are no nodes; was the model meshed before it was saved?");
    if (!r.has_elements) plu_scan_fail(s, "$Elements is missing; is the file truncated?");
    plu_free(s->context, r.nodes.item);
    plu_free(s->context, r.entities.item);
}
