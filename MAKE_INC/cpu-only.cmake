# One machine without a GPU or MPI.        cmake -C MAKE_INC/cpu-only.cmake -B build
set(PANELLU_CUDA OFF CACHE STRING "")
set(PANELLU_MPI OFF CACHE STRING "")
set(PANELLU_PETSC OFF CACHE STRING "")
