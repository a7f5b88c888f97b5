# The functions by which a folder adds a library or a command that is built and installed.
# The installed tree refers to itself by relative paths only, so that it can be moved.
set(PANELLU_SOVERSION 0)
set(PANELLU_LINKAGE SHARED)
if(PANELLU_STATIC)
    set(PANELLU_LINKAGE STATIC)
endif()

# The path from one installed folder to another. Either may be absolute, or relative to the prefix.
function(plu_installed_path result from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY /${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY /${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
    set(${result} ${path} PARENT_SCOPE)
endfunction()

# Lets a target that is installed in `folder` find our libraries, and others that lie outside the system's folders.
function(plu_set_rpath target folder)
    plu_installed_path(libraries ${folder} ${CMAKE_INSTALL_LIBDIR})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${libraries}")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Hidden visibility is not enough: C++ templates and OpenMP's named locks are exported in spite of it.
function(plu_export_only target)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--exclude-libs,ALL)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# Installs a library as PanelLU::NAME. Install.cmake describes it to pkg-config and make from the PLU_ properties.
function(plu_install_library target name description)
    add_library(PanelLU::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PANELLU_SOVERSION} PLU_DESCRIPTION "${description}")
    plu_set_rpath(${target} ${CMAKE_INSTALL_LIBDIR})
    install(TARGETS ${target} EXPORT PanelLU)
    set_property(GLOBAL APPEND PROPERTY PLU_LIBRARIES ${target})
endfunction()

# Installs headers in include/FOLDER, and lets the library's users find them there or in the source tree.
function(plu_install_headers target folder)
    foreach(header ${ARGN})
        cmake_path(ABSOLUTE_PATH header NORMALIZE)
        cmake_path(GET header PARENT_PATH source_folder)
        target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${source_folder}>)
    endforeach()
    cmake_path(APPEND CMAKE_INSTALL_INCLUDEDIR ${folder} OUTPUT_VARIABLE destination)
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${destination}>)
    set_target_properties(${target} PROPERTIES PLU_HEADER_FOLDER "${folder}")
    install(FILES ${ARGN} DESTINATION ${destination})
endfunction()

function(plu_install_fortran_modules target folder)
    set(modules ${PROJECT_BINARY_DIR}/modules/${target})
    file(MAKE_DIRECTORY ${modules})
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${modules}>)
    install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder} FILES_MATCHING PATTERN *.mod)
endfunction()

# The core library, from the objects that plu_sources and plu_typed_sources have gathered, and its public headers.
function(plu_core_library)
    add_library(panellu ${PANELLU_LINKAGE} ${PANELLU_OBJECTS})
    target_link_libraries(panellu PRIVATE $<BUILD_INTERFACE:panellu_dependencies>)
    if(PANELLU_STATIC)
        target_link_libraries(panellu INTERFACE "$<INSTALL_INTERFACE:${PANELLU_SYSTEM_LIBRARIES}>")
        set_target_properties(panellu PROPERTIES PLU_SYSTEM_LIBRARIES "${PANELLU_SYSTEM_LIBRARIES}")
    endif()
    plu_export_only(panellu plu_*)
    plu_install_library(panellu panellu "${PROJECT_DESCRIPTION}")
    plu_install_headers(panellu "" ${ARGN})

    # The same objects as an archive, from which another library takes a hidden copy of the private functions it calls.
    add_library(panellu_internal STATIC EXCLUDE_FROM_ALL ${PANELLU_OBJECTS})
    target_include_directories(panellu_internal INTERFACE ${PROJECT_SOURCE_DIR}/SRC)
    target_link_libraries(panellu_internal PUBLIC panellu_dependencies)
endfunction()

# Stands for MPI in the libraries' interfaces. An installed package fills it in with the MPI of the user's languages.
if(PANELLU_HAVE_MPI)
    add_library(panellu_with_mpi INTERFACE)
    target_link_libraries(panellu_with_mpi INTERFACE $<BUILD_INTERFACE:MPI::MPI_C>)
    set_target_properties(panellu_with_mpi PROPERTIES EXPORT_NAME with_mpi)
    install(TARGETS panellu_with_mpi EXPORT PanelLU)
endif()

# The library panellu_NAME, which is PanelLU::NAME to CMake and panellu-NAME to pkg-config.
#   DESCRIPTION             one line for pkg-config; required
#   SOURCES, TYPED_SOURCES, FORTRAN_SOURCES    its files; TYPES S D Z limits the scalar types
#   HEADERS, HEADER_FOLDER  public headers, and the folder below include/ for them and for Fortran modules
#   EXPORTS                 patterns of the symbols to export, by default plu_*; C functions also need PLU_API
#   REQUIRES                our libraries that its users need too, besides panellu
#   MPI                     its interface uses MPI
#   INTERNAL                it gets a hidden copy of the core's private functions that it calls, with their variables
#   LINK                    other libraries, which only its own code needs
#   DEFINITIONS             macros that it and its users are compiled with
function(plu_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "MPI;INTERNAL" "DESCRIPTION;HEADER_FOLDER"
        "SOURCES;TYPED_SOURCES;TYPES;FORTRAN_SOURCES;HEADERS;EXPORTS;REQUIRES;LINK;DEFINITIONS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_DESCRIPTION)
        message(FATAL_ERROR "plu_library(${name}) lacks a DESCRIPTION or has stray arguments: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT arg_TYPES)
        set(arg_TYPES S D C Z)
    endif()
    if(NOT arg_EXPORTS)
        set(arg_EXPORTS plu_*)
    endif()
    set(target panellu_${name})
    set(public ${arg_REQUIRES} panellu)
    if(arg_MPI)
        list(APPEND public panellu_with_mpi)
    endif()
    if(arg_INTERNAL)
        list(APPEND arg_LINK panellu_internal)
    endif()

    add_library(${target} ${PANELLU_LINKAGE} ${arg_FORTRAN_SOURCES})
    target_link_libraries(${target} PUBLIC ${public} PRIVATE "$<BUILD_INTERFACE:${arg_LINK}>")
    target_compile_definitions(${target} PUBLIC ${arg_DEFINITIONS})
    set_target_properties(${target} PROPERTIES PLU_REQUIRES "${arg_REQUIRES};panellu" PLU_NEEDS_MPI ${arg_MPI}
        PLU_DEFINITIONS "${arg_DEFINITIONS}")
    plu_strict_warnings(${target})
    plu_export_only(${target} ${arg_EXPORTS})
    plu_install_library(${target} ${name} "${arg_DESCRIPTION}")
    plu_install_headers(${target} "${arg_HEADER_FOLDER}" ${arg_HEADERS})
    if(arg_FORTRAN_SOURCES)
        plu_install_fortran_modules(${target} "${arg_HEADER_FOLDER}")
    endif()

    if(arg_SOURCES)
        plu_library_objects(${target} once ${arg_SOURCES})
    endif()
    if(arg_TYPED_SOURCES)
        foreach(type ${arg_TYPES})
            plu_library_objects(${target} ${type} ${arg_TYPED_SOURCES})
        endforeach()
    endif()
endfunction()

# Compiles sources as the library would, for one part. The property PLU_OBJECTS lists the results, for tests to link.
function(plu_library_objects target part)
    set(objects ${target}_objects_${part})
    plu_object_library(${objects} ${part} ${ARGN})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
        set_property(TARGET ${objects} APPEND PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
    endforeach()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    set_property(TARGET ${target} APPEND PROPERTY PLU_OBJECTS $<TARGET_OBJECTS:${objects}>)
endfunction()

# A library that other programs load while they run: lib/libpanellu_NAME.so, in static builds too.
function(plu_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;EXPORTS;LINK")
    set(target panellu_${name})
    add_library(${target} MODULE ${arg_SOURCES})
    # Hosts unload their plug-ins, which would take OpenMP's code away from under its idle threads.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    plu_strict_warnings(${target})
    plu_export_only(${target} ${arg_EXPORTS})
    plu_set_rpath(${target} ${CMAKE_INSTALL_LIBDIR})
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# The command bin/NAME. Its target is NAME_command.
function(plu_command name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    set(target ${name}_command)
    add_executable(${target} ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
    plu_strict_warnings(${target})
    plu_set_rpath(${target} ${CMAKE_INSTALL_BINDIR})
    install(TARGETS ${target})
endfunction()
