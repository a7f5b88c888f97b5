# A cluster with MPI and A100 or H100 GPUs.        cmake -C MAKE_INC/mpi-gpu-cluster.cmake -B build
# Load the modules first: mpicc and nvcc are taken from the PATH, OpenBLAS and METIS from CMAKE_PREFIX_PATH.
# The machine that builds needs no GPU.
set(PANELLU_CUDA ON CACHE STRING "")
set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "")
set(PANELLU_MPI ON CACHE STRING "")
