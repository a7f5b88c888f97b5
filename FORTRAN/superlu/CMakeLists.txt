plu_library(superlu_fortran MPI DESCRIPTION "PanelLU behind the Fortran module superlu_mod of SuperLU_DIST"
    REQUIRES panellu_superlu HEADER_FOLDER panellu/superlu EXPORTS "?*"
    FORTRAN_SOURCES superlu_fields.f90 superlupara_mod.f90 superlu_mod.f90 SOURCES fields.c handles.c
    TYPED_SOURCES calls.c system.c TYPES S D Z)
target_include_directories(panellu_superlu_fortran PRIVATE ${PROJECT_SOURCE_DIR}/SRC)
plu_superlu_stand_in(superlu_dist_fortran panellu_superlu_fortran)
