/* long_message.c: a message of more than 2^31 bytes arrives whole. The sender touches few of its pages. */
#include "mpi/peers.h"
#include "mpi/transport.h"
#include "support/check.h"

#include <stdlib.h>

int main(void) {
    const size_t bytes = ((size_t)1 << 31) + 12345, stride = 7777777;
    plu_peers peers = {0};
    MPI_Init(NULL, NULL);
    PLU_REQUIRE(plu_transport_open(MPI_COMM_WORLD, &peers.network) == PLU_OK && peers.network.size == 2);
    uint8_t *data = calloc(bytes + 1, 1);
    PLU_REQUIRE(data != NULL);
    if (peers.network.rank == 0) {
        for (size_t k = 0; k < bytes; k += stride) data[bytes - 1 - k] = (uint8_t)(k % 251 + 1);
        data[bytes] = 1;
    }
    plu_broadcast(&peers, data, bytes);
    for (size_t k = 0; k < bytes; k += stride) PLU_EXPECT(data[bytes - 1 - k] == k % 251 + 1);
    PLU_EXPECT(data[bytes] == (peers.network.rank == 0));
    free(data);
    peers.network.ops->close(&peers.network);
    MPI_Finalize();
    return plu_test_finish();
}
