# One machine with an NVIDIA GPU, without MPI.        cmake -C MAKE_INC/cuda-workstation.cmake -B build
set(PANELLU_CUDA ON CACHE STRING "")
set(PANELLU_MPI OFF CACHE STRING "")
set(PANELLU_PETSC OFF CACHE STRING "")
