# A cluster with MPI and NVIDIA GPUs.        cmake -C MAKE_INC/mpi-gpu-cluster.cmake -B build
# Load the modules first: mpicc and nvcc are taken from the PATH, OpenBLAS and METIS from CMAKE_PREFIX_PATH.
# The machine that builds needs no GPU.
set(PANELLU_CUDA ON CACHE STRING "")
set(PANELLU_MPI ON CACHE STRING "")
