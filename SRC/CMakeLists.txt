foreach(folder base matrix io analyze cpu gpu solver)
    add_subdirectory(${folder})
endforeach()

add_library(panellu SHARED ${PANELLU_OBJECTS})
add_library(PanelLU::panellu ALIAS panellu)
target_include_directories(panellu PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(panellu PRIVATE panellu_dependencies)
set_target_properties(panellu PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(cli)
