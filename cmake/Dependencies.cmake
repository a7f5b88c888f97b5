# Finds what the library stands on, and gathers it in the target panellu_dependencies.
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(PANELLU_OPENBLAS openblas) # only for the programs that use the pdgssvx library, and for the emulator
find_library(PANELLU_METIS metis)
find_path(PANELLU_METIS_INCLUDE metis.h)
if(NOT PANELLU_METIS OR NOT PANELLU_METIS_INCLUDE)
    message(FATAL_ERROR "PanelLU needs METIS 5 (on Debian: libmetis-dev)")
endif()
# From version 5.2, METIS as its authors build it leaves its utilities to a library of their own.
cmake_path(GET PANELLU_METIS PARENT_PATH metis_folder)
find_library(PANELLU_GKLIB GKlib HINTS ${metis_folder})
set(metis_libraries ${PANELLU_METIS})
if(PANELLU_GKLIB)
    list(APPEND metis_libraries ${PANELLU_GKLIB})
endif()

add_library(panellu_dependencies INTERFACE)
target_include_directories(panellu_dependencies SYSTEM INTERFACE ${PANELLU_METIS_INCLUDE})
target_link_libraries(panellu_dependencies INTERFACE
    OpenMP::OpenMP_C Threads::Threads ${metis_libraries} ZLIB::ZLIB m)
# The same as plain files, for the users of an installed static library, whatever their language and build system.
set(PANELLU_SYSTEM_LIBRARIES ${metis_libraries} ${ZLIB_LIBRARIES} ${OpenMP_C_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} -lm)

# Archives, and what VTK's XML format is made of: XML, base64, and two more compressors. Each defines PLU_HAVE_NAME.
set(names ARCHIVE EXPAT NETTLE LZ4 LZMA)
set(headers archive.h expat.h nettle/base64.h lz4.h lzma.h)
if(SKBUILD) # auditwheel takes Expat for granted, but slim images lack it
    find_library(PANELLU_EXPAT libexpat.a)
endif()
foreach(name header IN ZIP_LISTS names headers)
    string(TOLOWER ${name} library)
    find_library(PANELLU_${name} ${library})
    find_path(PANELLU_${name}_INCLUDE ${header})
    if(PANELLU_${name} AND PANELLU_${name}_INCLUDE)
        list(APPEND PANELLU_SYSTEM_LIBRARIES ${PANELLU_${name}})
        target_include_directories(panellu_dependencies SYSTEM INTERFACE ${PANELLU_${name}_INCLUDE})
        target_link_libraries(panellu_dependencies INTERFACE ${PANELLU_${name}})
        target_compile_definitions(panellu_dependencies INTERFACE PLU_HAVE_${name})
    else()
        message(STATUS "PanelLU: building without lib${library}, so the files that need it are refused")
    endif()
endforeach()

# PANELLU_HAVE_CUDA, and the target panellu_cuda for code that calls CUDA.
set(PANELLU_HAVE_CUDA OFF)
set(PANELLU_GPU_LABEL gpu) # what tests of the GPU are called
if(PANELLU_CUDA STREQUAL "EMULATED")
    include(${PROJECT_SOURCE_DIR}/TEST/emulator/Emulator.cmake)
elseif(PANELLU_CUDA)
    include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
endif()
if(PANELLU_HAVE_CUDA)
    target_compile_definitions(panellu_cuda INTERFACE PLU_HAVE_CUDA)
    target_link_libraries(panellu_dependencies INTERFACE panellu_cuda)
else()
    message(STATUS "PanelLU: building without CUDA, for the CPU only")
endif()
