# The address and undefined-behaviour sanitizers.        cmake -C MAKE_INC/debug-sanitizers.cmake -B build-sanitize
# They cannot see into a GPU. Add -DPANELLU_CUDA=EMULATED to have them check the CUDA code, run on the CPU.
set(CMAKE_BUILD_TYPE Debug CACHE STRING "")
set(CMAKE_C_FLAGS_DEBUG "-Og -g" CACHE STRING "")
set(CMAKE_CXX_FLAGS_DEBUG "-Og -g" CACHE STRING "")
set(PANELLU_SANITIZE address,undefined CACHE STRING "")
set(PANELLU_CUDA OFF CACHE STRING "")
