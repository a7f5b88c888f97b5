if(PANELLU_HAVE_PETSC)
    plu_plugin(petsc SOURCES factor.c inertia.c null_space.c plugin.c preonly.c rows.c schur.c solve.c view.c
        EXPORTS PetscDLLibraryRegister_panellu_petsc LINK PanelLU::mpi PkgConfig::PETSC m)
endif()
