/* table_mesh.c: what a table has if it was read from a mesh: elements and groups. */
#include "io/table.h"

const plu_elements *plu_table_elements(const plu_table *table) { return table ? &table->contents.mesh.elements : NULL; }

plu_status plu_table_need_known_cells(plu_table *table) {
    const plu_mesh *mesh = &table->contents.mesh;
    if (!mesh->has_unknown_cells) return PLU_OK;
    return plu_fail(&table->context, PLU_ERR_FILE,
                    "%s: cells of VTK's type %d%s are not read; ParaView's Tetrahedralize makes ones that are",
                    table->contents.path, mesh->unknown_type,
                    mesh->unknown_type == PLU_POLYHEDRON ? ", polyhedra," : "");
}

plu_status plu_table_need_elements(plu_table *table) {
    if (!table) return PLU_ERR_ARG;
    PLU_CHECK(plu_table_need_known_cells(table));
    if (table->contents.mesh.elements.dimension > 0) return PLU_OK;
    return plu_fail(&table->context, PLU_ERR_ARG, "%s has no cells, and so no boundary",
                    table->contents.path ? table->contents.path : "the table");
}

plu_status plu_table_prune(plu_table *table) {
    if (!table) return PLU_ERR_ARG;
    if (table->contents.mesh.elements.dimension == 0) return PLU_OK;
    PLU_CHECK(plu_mesh_prune(&table->context, &table->contents.mesh));
    table->contents.points.count = plu_point_count(&table->contents.mesh);
    return PLU_OK;
}

const char *plu_table_group(const plu_table *table, int group) {
    return table && group >= 0 && group < table->contents.mesh.groups.count
               ? table->contents.mesh.groups.item[group].name
               : NULL;
}

plu_status plu_table_group_points(plu_table *table, const char *name, uint8_t *member) {
    if (!table) return PLU_ERR_ARG;
    const plu_mesh *mesh = &table->contents.mesh;
    const plu_mesh_group *group = NULL;
    if (!name || !member) return plu_fail(&table->context, PLU_ERR_ARG, "the group's name or the marks are NULL");
    PLU_CHECK(plu_mesh_find_group(&table->context, table->contents.path ? table->contents.path : "the table", mesh,
                                  name, &group));
    memset(member, 0, (size_t)plu_point_count(mesh));
    for (int64_t k = 0; k < mesh->members.count; k++) {
        if (!plu_is_member(mesh, mesh->members.item[k], group)) continue;
        const plu_cell cell = plu_cell_at(&mesh->cells, mesh->members.item[k].cell);
        for (int32_t c = 0; c < cell.size; c++) member[cell.point[c]] = 1;
    }
    return PLU_OK;
}
