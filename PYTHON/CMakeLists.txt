# The Python package. A build has it in python/panellu; only a wheel installs it.
add_library(panellu_python MODULE native.c)
target_include_directories(panellu_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(panellu_python PRIVATE Py_LIMITED_API=0x030A0000)
# The module calls nothing in the library, but ctypes reaches the library through it.
target_link_options(panellu_python PRIVATE LINKER:--no-as-needed)
target_link_libraries(panellu_python PRIVATE panellu)
plu_strict_warnings(panellu_python)
set(package ${PROJECT_BINARY_DIR}/python/panellu)
set_target_properties(panellu_python PROPERTIES
    PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

if(NOT SKBUILD)
    file(MAKE_DIRECTORY ${package})
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/panellu panellu/*.py*)
    foreach(source ${sources})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/panellu/${source} ${package}/${source} SYMBOLIC)
    endforeach()
    return()
endif()

# A wheel has no symbolic links, and would hold the library once for each of its names.
set_property(TARGET panellu PROPERTY VERSION)
set_property(TARGET panellu PROPERTY SOVERSION)
set_target_properties(panellu_python panellu_command PROPERTIES INSTALL_RPATH $ORIGIN)
# Where the extra [cuda] puts cuBLAS and cuSOLVER.
set_target_properties(panellu PROPERTIES INSTALL_RPATH $ORIGIN/../nvidia/cu13/lib)
install(TARGETS panellu panellu_python panellu_command DESTINATION panellu COMPONENT python)
install(PROGRAMS command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME panellu COMPONENT python)
