/* mesh_formats.c: see mesh_formats.h. */
#include "io/mesh_formats.h"

static plu_span head_of(const plu_lines *file) {
    return plu_span_trim((plu_span){file->buffer, file->buffer + PLU_MIN(file->filled, 4096)});
}

static bool starts_with(plu_span text, const char *mark) {
    return (size_t)(text.end - text.begin) >= strlen(mark) &&
           plu_span_is((plu_span){text.begin, text.begin + strlen(mark)}, mark);
}

static bool mentions(plu_span text, const char *mark) {
    while (text.begin < text.end && !starts_with(text, mark)) text.begin++;
    return text.begin < text.end;
}

plu_mesh_reader *plu_find_mesh_reader(const plu_lines *file) {
    const plu_span head = head_of(file);
    if (starts_with(head, "$MeshFormat") || starts_with(head, "$Comments")) return plu_read_gmsh;
    if (starts_with(head, "# vtk DataFile")) return plu_read_vtk_legacy;
    return starts_with(head, "<") && mentions(head, "<VTKFile") ? plu_read_vtk_xml : NULL;
}

const char *plu_foreign_format(const plu_lines *file) {
    static const struct {
        const char *mark, *extensions, *name;
    } formats[] = {
        {"$NOD", "", "a Gmsh mesh of version 1"},
        {"(0 ", ".cas", "a Fluent mesh"},
        {"(1 ", "", "a Fluent mesh"},
        {NULL, ".geo", "a Gmsh script, which gmsh -2 or -3 turns into a mesh"},
        {"solid", ".stl", "an STL surface"},
        {"ply", ".ply", "a PLY surface"},
        {"OFF", ".off", "an OFF surface"},
        {NULL, ".obj", "a Wavefront OBJ surface"},
        {"*Heading", ".inp", "an Abaqus input file"},
        {"MeshVersionFormatted", ".mesh .meshb", "a Medit mesh"},
        {"NDIME", ".su2", "an SU2 mesh"},
        {NULL, ".unv", "an I-deas universal file"},
        {NULL, ".bdf .nas", "a Nastran input file"},
        {NULL, ".cgns", "a CGNS file"},
        {NULL, ".med", "a MED file"},
        {NULL, ".xdmf .xmf", "an XDMF file"},
        {NULL, ".case", "an EnSight case"},
        {NULL, ".foam", "an OpenFOAM case"},
        {"CDF", ".e .exo .ex2", "an Exodus or netCDF file"},
        {"\x89HDF", "", "an HDF5 file"},
        {"ISO-10303", ".step .stp .iges .igs .brep", "a CAD model, which has to be meshed first"},
        {"<?xml", "", "XML of another kind than VTK's"},
        {NULL, ".msh .vtk .vtu .vtp", "named like a mesh, but its first line is not Gmsh's or VTK's"},
    };
    const plu_span head = head_of(file);
    for (size_t k = 0; k < sizeof formats / sizeof *formats; k++) {
        if (formats[k].mark && starts_with(head, formats[k].mark)) return formats[k].name;
        for (plu_span rest = plu_span_of(formats[k].extensions); !plu_span_empty(rest);)
            if (plu_has_extension(file->input.path, plu_span_word(&rest))) return formats[k].name;
    }
    return NULL;
}
