#include "cli/run/cluster.h"

#include "cli/output.h"

/* Starting MPI takes a good part of a second, so it is done only under a launcher. */
static bool is_launched(void) {
    return g_getenv("OMPI_COMM_WORLD_SIZE") || g_getenv("PMI_SIZE") || g_getenv("PMIX_RANK");
}

#ifdef LANFOLD_WITH_MPI
#include <mpi.h>

static void broadcast(void *data, size_t length, int root) {
    MPI_Bcast(data, (int)length, MPI_BYTE, root, MPI_COMM_WORLD);
}

const LanCluster *cluster_join(Call *call) {
    static LanCluster cluster = {.broadcast = broadcast};
    if (!is_launched()) return nullptr;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);
    call->quiet = cluster.rank > 0;
    return &cluster;
}

/* The launcher kills every process once one has failed, so all must be said before any leaves. */
void cluster_leave(Call *call, const LanCluster *cluster) {
    if (!cluster) return;
    if (call->error && !call->quiet) print_error(call->error, "");
    call->quiet = true;
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
#else
const LanCluster *cluster_join(Call *call) {
    if (is_launched())
        refuse(call, "this build has no MPI, so every process would repeat the whole run\ninstall libopenmpi-dev and "
                     "build again");
    return nullptr;
}

void cluster_leave([[maybe_unused]] Call *call, [[maybe_unused]] const LanCluster *cluster) {}
#endif

bool cluster_agrees(Call *call, const LanCluster *cluster) {
    for (int rank = 0; cluster && rank < cluster->size; rank++) {
        bool failed = call->error;
        cluster->broadcast(&failed, sizeof failed, rank);
        if (!failed) continue;
        call->quiet = rank != cluster->rank;
        refuse(call, "another process failed");
        break;
    }
    return !call->error;
}
