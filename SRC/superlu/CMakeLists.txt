set(PANELLU_SUPERLU_INDEX_SIZE 32 CACHE STRING "Bits of int_t in the pdgssvx interface: 32 or 64")
if(NOT PANELLU_SUPERLU_INDEX_SIZE MATCHES "^(32|64)$")
    message(FATAL_ERROR "PANELLU_SUPERLU_INDEX_SIZE is ${PANELLU_SUPERLU_INDEX_SIZE}, but has to be 32 or 64")
endif()
if(NOT PANELLU_HAVE_MPI)
    return()
endif()

# Writes the public headers for an int_t of `bits` into a folder, and lists them in `headers`.
function(plu_superlu_headers folder bits)
    set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include)
    if(bits EQUAL 64)
        set(XSDK_INDEX_SIZE 64)
        set(fortran_width "#define XSDK_INDEX_SIZE 64")
    endif()
    configure_file(${templates}/machines.h ${folder}/machines.h COPYONLY)
    configure_file(${templates}/superlu_defs.h ${folder}/superlu_defs.h COPYONLY)
    configure_file(${templates}/superlu_dist_config.h.in ${folder}/superlu_dist_config.h @ONLY)
    configure_file(${templates}/superlu_dist_config.fh.in ${folder}/superlu_dist_config.fh @ONLY)
    set(headers machines.h superlu_defs.h superlu_dist_config.h superlu_dist_config.fh)
    foreach(type "s;S;float;float" "d;D;double;double" "z;Z;doublecomplex;double")
        list(POP_FRONT type x X scalar real)
        set(only_this_type "")
        if(x STREQUAL "s")
            file(READ ${templates}/single_only.h.in only_this_type)
        endif()
        configure_file(${templates}/superlu_xdefs.h.in ${folder}/superlu_${x}defs.h @ONLY)
        list(APPEND headers superlu_${x}defs.h)
    endforeach()
    list(TRANSFORM headers PREPEND ${folder}/)
    set(headers ${headers} PARENT_SCOPE)
endfunction()

plu_superlu_headers(${CMAKE_CURRENT_BINARY_DIR}/include ${PANELLU_SUPERLU_INDEX_SIZE})
plu_library(superlu MPI DESCRIPTION "PanelLU behind the pdgssvx interface of SuperLU_DIST"
    REQUIRES panellu_mpi HEADERS ${headers} HEADER_FOLDER panellu/superlu EXPORTS "?*" LINK m
    SOURCES arguments.c batch.c configure.c driver.c exchange.c factor.c grid.c job.c memory.c options.c
        parameters.c projection.c read.c read_triplets.c refuse.c solve.c statistics.c whole.c
    TYPED_SOURCES drivers.c matrix.c norms.c problems.c product.c readers.c structures.c TYPES S D Z)

# Programs written for SuperLU_DIST call the BLAS that it brings along.
set(brought_along -lm)
if(PANELLU_OPENBLAS)
    list(PREPEND brought_along ${PANELLU_OPENBLAS})
endif()
target_link_libraries(panellu_superlu INTERFACE ${brought_along})
set_target_properties(panellu_superlu PROPERTIES PLU_SYSTEM_LIBRARIES "${brought_along}")

include(Prefix.cmake)
plu_superlu_prefix()
