/* main_mpi.c: the program panellu-mpi. */
#include "cli.h"
#include "panellu_mpi.h"

#include <string.h>

#ifdef PLU_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static plu_status create(plu_solver **solver) { return plu_create_mpi(MPI_COMM_WORLD, solver); }

static plu_status agree(plu_status status, char message[CLI_MESSAGE_MAX]) {
    struct {
        int status, rank;
    } own = {(int)status, 0}, worst;
    MPI_Comm_rank(MPI_COMM_WORLD, &own.rank);
    MPI_Allreduce(&own, &worst, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
    if (worst.status != PLU_OK) MPI_Bcast(message, CLI_MESSAGE_MAX, MPI_CHAR, worst.rank, MPI_COMM_WORLD);
    return (plu_status)worst.status;
}

static void gather(const plu_dense *x) {
    MPI_Datatype scalar = x->type == PLU_DOUBLE ? MPI_DOUBLE : MPI_C_DOUBLE_COMPLEX;
    int rank = 0, size = 1, bytes = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Type_size(scalar, &bytes);
    for (int source = 1; source < size; source++) {
        int64_t first = cli_first_row(x->rows, source, size), rows = cli_first_row(x->rows, source + 1, size) - first;
        for (int64_t j = 0; j < x->cols; j++) {
            char *piece = (char *)x->values + (first + j * x->rows) * bytes;
            if (rank == source) MPI_Send(piece, (int)rows, scalar, 0, 0, MPI_COMM_WORLD);
            if (rank == 0) MPI_Recv(piece, (int)rows, scalar, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

/* bench puts the system on the GPU before the library has had its turn to choose one. */
static void choose_gpu(int argc, char **argv) {
#ifdef PLU_HAVE_CUDA
    if (argc < 2 || strcmp(argv[1], "bench") != 0) return;
    MPI_Comm machine;
    int neighbour = 0, count = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &neighbour);
    MPI_Comm_free(&machine);
    if (cudaGetDeviceCount(&count) == cudaSuccess && count > 1) (void)cudaSetDevice(neighbour % count);
    (void)cudaGetLastError();
#else
    (void)argc;
    (void)argv;
#endif
}

int main(int argc, char **argv) {
    static const cli_command *const commands[] = {&cli_solve, &cli_bench, &cli_options, NULL};
    cli_team team = {.create = create, .agree = agree, .gather = gather};
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team.size);
    choose_gpu(argc, argv);
    int status = cli_main("panellu-mpi", commands, &team, argc, argv);
    MPI_Finalize();
    return status;
}
