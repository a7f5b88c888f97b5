# Looks for MPI, a Fortran compiler, PETSc and Python, and sets PANELLU_HAVE_MPI, _FORTRAN, _PETSC and _PYTHON.

# A part that is missing is an error where its option is ON, and a remark where it is AUTO.
function(plu_decide part found need)
    if(PANELLU_${part} AND ${found})
        set(PANELLU_HAVE_${part} ON PARENT_SCOPE)
        return()
    endif()
    set(PANELLU_HAVE_${part} OFF PARENT_SCOPE)
    if(PANELLU_${part} STREQUAL "AUTO")
        message(STATUS "PanelLU: leaving out the parts that need ${need}")
    elseif(PANELLU_${part})
        message(FATAL_ERROR "PANELLU_${part} is ${PANELLU_${part}}, which needs ${need}")
    endif()
endfunction()

if(PANELLU_FORTRAN)
    include(CheckLanguage)
    check_language(Fortran)
    if(NOT CMAKE_Fortran_COMPILER)
        unset(CMAKE_Fortran_COMPILER CACHE) # so that one installed later is found
    endif()
endif()
plu_decide(FORTRAN CMAKE_Fortran_COMPILER "a Fortran compiler (on Debian: gfortran)")
set(mpi_languages C)
if(PANELLU_HAVE_FORTRAN)
    enable_language(Fortran)
    list(APPEND mpi_languages Fortran)
endif()

if(PANELLU_MPI)
    find_package(MPI 3 QUIET COMPONENTS ${mpi_languages})
endif()
plu_decide(MPI MPI_C_FOUND "MPI 3 (on Debian: libopenmpi-dev)")

# PETSC_DIR and PETSC_ARCH choose a PETSc, as they do for PETSc's own makefiles. Its target is PkgConfig::PETSC.
function(plu_find_petsc)
    find_package(PkgConfig QUIET)
    if(DEFINED ENV{PETSC_DIR})
        set(ENV{PKG_CONFIG_PATH} "$ENV{PETSC_DIR}/$ENV{PETSC_ARCH}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
    endif()
    if(PKG_CONFIG_FOUND)
        pkg_search_module(PETSC QUIET IMPORTED_TARGET PETSc petsc)
    endif()
    set(petsc_found ${PETSC_FOUND} PARENT_SCOPE)
endfunction()

# A PETSc that is too old or too new, in quadruple precision or built with another MPI, must not stop the rest.
function(plu_check_petsc)
    if(NOT PANELLU_PETSC_CHECKED STREQUAL "${PETSC_VERSION};${PETSC_INCLUDE_DIRS}")
        file(GLOB sources ${PROJECT_SOURCE_DIR}/SRC/petsc/*.c)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        try_compile(PANELLU_PETSC_COMPILES ${PROJECT_BINARY_DIR}/petsc_check SOURCES ${sources}
            LINK_LIBRARIES PkgConfig::PETSC MPI::MPI_C CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/SRC/include
            COMPILE_DEFINITIONS -Werror=implicit-function-declaration)
        set(PANELLU_PETSC_CHECKED "${PETSC_VERSION};${PETSC_INCLUDE_DIRS}" CACHE INTERNAL "")
    endif()
    if(NOT PANELLU_PETSC_COMPILES)
        message(STATUS "PanelLU: the plug-in does not compile with PETSc ${PETSC_VERSION}; -DPANELLU_PETSC=ON shows why")
        set(petsc_found OFF PARENT_SCOPE)
    endif()
endfunction()

set(petsc_found OFF)
if(PANELLU_PETSC AND PANELLU_HAVE_MPI)
    plu_find_petsc()
endif()
if(petsc_found AND PANELLU_PETSC STREQUAL "AUTO")
    plu_check_petsc()
endif()
plu_decide(PETSC petsc_found "MPI and PETSc (on Debian: libpetsc-real-dev and pkg-config)")

# A parent project is left to find its own Python.
set(python_found OFF)
if(PANELLU_PYTHON AND PROJECT_IS_TOP_LEVEL AND NOT PANELLU_STATIC)
    find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
    set(python_found ${Python_FOUND})
endif()
plu_decide(PYTHON python_found "Python 3.10 (on Debian: python3-dev), shared libraries and a top-level project")
