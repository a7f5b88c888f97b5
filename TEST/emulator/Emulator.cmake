# The emulator in place of the CUDA toolkit: the target panellu_cuda, and .cu files compiled as C++.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    message(FATAL_ERROR "PANELLU_CUDA=EMULATED needs Linux on x86-64")
endif()
if(NOT PANELLU_OPENBLAS)
    message(FATAL_ERROR "PANELLU_CUDA=EMULATED needs OpenBLAS (on Debian: libopenblas-dev)")
endif()
message(STATUS "PanelLU: the GPU is EMULATED on the CPU; this build is for tests only")
install(CODE [[message(FATAL_ERROR "A build with PANELLU_CUDA=EMULATED is for tests, and cannot be installed")]]
    ALL_COMPONENTS)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
enable_language(CXX)
# For every target, and ahead of SRC, so that <gpu/hardware.cuh> is the stand-in.
include_directories(BEFORE ${CMAKE_CURRENT_LIST_DIR}/include)

# Shared, so that a program and the library that it calls see the same device.
set(sources block.cpp device.cpp fiber.cpp libraries.cpp memory.cpp stream.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(panellu_emulator SHARED ${sources})
target_link_libraries(panellu_emulator PRIVATE Threads::Threads ${PANELLU_OPENBLAS})
target_compile_options(panellu_emulator PRIVATE -O2 -fno-semantic-interposition)
target_compile_options(panellu_emulator PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${PANELLU_WERROR}>:-Werror>)
if(PANELLU_SANITIZE MATCHES "address")
    target_compile_definitions(panellu_emulator PRIVATE EMULATOR_ASAN)
endif()
# The scheduler is the inner loop of every test, and touches none of the product's memory.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/block.cpp ${CMAKE_CURRENT_LIST_DIR}/fiber.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

add_library(panellu_cuda INTERFACE)
target_link_libraries(panellu_cuda INTERFACE panellu_emulator)
set(PANELLU_HAVE_CUDA ON)
set(PANELLU_GPU_LABEL emulated)

# Compiles the .cu files among the arguments as C++, for the library and for the caller's own targets.
function(plu_emulate_kernels)
    list(FILTER ARGN INCLUDE REGEX "\\.cu$")
    foreach(source ${ARGN})
        get_filename_component(source ${source} ABSOLUTE)
        set_source_files_properties(${source} DIRECTORY ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR} PROPERTIES
            LANGUAGE CXX COMPILE_OPTIONS "-includecuda_runtime.h;-fno-strict-aliasing;-Wno-unknown-pragmas")
    endforeach()
endfunction()
