# Somebody else's project. It builds PanelLU from PANELLU_URL if that is given, and otherwise finds the installed one.
cmake_minimum_required(VERSION 3.22)
project(Consumer C CXX)

if(PANELLU_URL)
    include(FetchContent)
    FetchContent_Declare(PanelLU GIT_REPOSITORY ${PANELLU_URL} GIT_TAG ${PANELLU_COMMIT})
    FetchContent_MakeAvailable(PanelLU)
else()
    find_package(PanelLU 0.1 REQUIRED COMPONENTS panellu ${COMPONENTS} OPTIONAL_COMPONENTS mpi superlu)
endif()

add_executable(solve solve.c)
target_link_libraries(solve PRIVATE PanelLU::panellu)

configure_file(solve.c solve.cpp COPYONLY)
add_executable(solve_cpp ${PROJECT_BINARY_DIR}/solve.cpp)
target_link_libraries(solve_cpp PRIVATE PanelLU::panellu)

if(PanelLU_mpi_FOUND)
    add_executable(solve_mpi solve_mpi.c)
    target_link_libraries(solve_mpi PRIVATE PanelLU::mpi)
endif()

if(PanelLU_superlu_FOUND)
    configure_file(solve_superlu.c superlu.cpp COPYONLY)
    add_executable(solve_superlu ${PROJECT_BINARY_DIR}/superlu.cpp)
    target_link_libraries(solve_superlu PRIVATE PanelLU::superlu)
endif()
