# One machine with an NVIDIA GPU, without MPI.        cmake -C MAKE_INC/cuda-workstation.cmake -B build
set(PANELLU_CUDA ON CACHE STRING "")
# Ampere and Ada cards run the first, Hopper the second; the driver translates the second for later ones.
set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "")
set(PANELLU_MPI OFF CACHE STRING "")
set(PANELLU_PETSC OFF CACHE STRING "")
