/* etree_kernels.cu: the elimination tree, its postorder and its column counts, with all steps taken at once.
 *
 * Liu's algorithm joins sets step by step. Here the links of those sets are dated instead, as in the triplet merge
 * trees of Smirnov and Morozov: an edge joins its ends at the later one's step, and the links up to any step give the
 * sets of that step. Edges may then come in any order. Links lead to higher random ranks, so paths are short, and a set
 * is named by its highest. The links depend on timing, but the sets do not, and all else follows from the sets. */
#include <gpu/hardware.cuh>

#include "base/scramble.h"
#include "gpu/collective.h"
#include "gpu/etree_kernels.h"

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        if (const cudaError_t error = (call)) return error;                                                            \
    } while (0)

namespace {

constexpr int THREADS = 256, LANES = 8; /* that share a row */
constexpr int32_t NEVER = INT32_MAX;

/* Two numbers that change together: a link's date and end, or an offset and the ancestor that it counts from. */
using pair = long long;
__device__ pair pair_of(int32_t high, int32_t low) { return (pair)high << 32 | (uint32_t)low; }
__device__ int32_t high_of(pair p) { return (int32_t)(p >> 32); }
__device__ int32_t low_of(pair p) { return (int32_t)p; }

__device__ int64_t thread_number() { return (int64_t)blockIdx.x * THREADS + threadIdx.x; }
__device__ bool ranks_below(int32_t u, int32_t v) { return plu_scramble((uint32_t)u) < plu_scramble((uint32_t)v); }

/* The name of v's set at a date. `link` gets that one's own link, which is later. */
__device__ int32_t find_set(const pair *links, int32_t v, int32_t date, pair *link) {
    while (high_of(*link = plu_peek(links + v)) <= date) v = low_of(*link);
    return v;
}

/* A later link that has to make room is put back as an edge. */
__device__ void join(pair *links, int32_t u, int32_t v, int32_t date) {
    while (date != NEVER) {
        pair of_u = 0, of_v = 0;
        u = find_set(links, u, date, &of_u);
        v = find_set(links, v, date, &of_v);
        if (u == v) return;
        const bool rising = ranks_below(u, v);
        const int32_t lower = rising ? u : v, higher = rising ? v : u;
        const auto displaced = (unsigned long long)(rising ? of_u : of_v);
        if (atomicCAS((unsigned long long *)links + lower, displaced, (unsigned long long)pair_of(date, higher)) !=
            displaced)
            continue;
        u = low_of((pair)displaced);
        v = higher;
        date = high_of((pair)displaced);
    }
}

/* The date from which two steps of one tree are in one set. */
__device__ int32_t common_ancestor(const pair *links, int32_t u, int32_t v) {
    int32_t date = 0;
    while (u != v) {
        int32_t &lower = ranks_below(u, v) ? u : v;
        const pair link = links[lower];
        date = max(date, high_of(link));
        lower = low_of(link);
    }
    return date;
}

__global__ void number_steps(plu_etree_job j) {
    const int64_t k = thread_number();
    if (k >= j.n) return;
    j.step[j.order[k]] = (int32_t)k;
    j.links[k] = pair_of(NEVER, 0);
}

__global__ void join_edges(plu_etree_job j) {
    if (thread_number() / LANES >= j.n) return;
    const int32_t k = (int32_t)(thread_number() / LANES), v = j.order[k];
    for (int64_t p = j.start[v] + threadIdx.x % LANES; p < j.start[v + 1]; p += LANES)
        if (const int32_t earlier = j.step[j.adjacent[p]]; earlier < k) join((pair *)j.links, earlier, k, k);
}

__global__ void name_sets(plu_etree_job j) {
    if (thread_number() >= j.n) return;
    const int32_t k = (int32_t)thread_number();
    pair link = 0;
    j.wide[0][k] = find_set((const pair *)j.links, k, k, &link);
    j.narrow[0][k] = k;
}

/* The steps that have one name at their own dates are a path of the tree, which the name's link continues. */
__global__ void find_parents(plu_etree_job j, const int64_t *names, const int32_t *steps) {
    const int64_t at = thread_number();
    if (at >= j.n) return;
    const int32_t parent = at + 1 < j.n && names[at + 1] == names[at] ? steps[at + 1] : high_of(j.links[names[at]]);
    j.step_parent[steps[at]] = parent == NEVER ? -1 : parent;
    j.size[0][at] = 1;
    j.size[1][at] = 0;
}

/* Given each node's descendants that are less than d levels down, and its ancestor d levels up, finds those for 2d. */
__global__ void double_reach(int32_t n, int32_t *size, const int32_t *above, int32_t *next_size, int32_t *next_above) {
    const int64_t k = thread_number();
    if (k >= n) return;
    atomicAdd(&next_size[k], size[k]);
    if (above[k] >= 0) atomicAdd(&next_size[above[k]], size[k]);
    next_above[k] = above[k] < 0 ? -1 : above[above[k]];
    size[k] = 0;
}

/* narrow[0] has the first child, and starts at -1; narrow[1] the next sibling. wide[0] gets the sizes of whole trees.
 */
__global__ void list_children(plu_etree_job j, const int32_t *size) {
    const int64_t k = thread_number();
    if (k >= j.n) return;
    if (j.step_parent[k] >= 0) j.narrow[1][k] = atomicExch(&j.narrow[0][j.step_parent[k]], (int32_t)k);
    j.wide[0][k] = j.step_parent[k] < 0 ? size[k] : 0;
}

__device__ pair claim_to_be_last(const plu_etree_job &j, const int32_t *size, int32_t child) {
    return pair_of(j.paired && j.paired[j.order[child]] ? INT32_MAX : size[child], child);
}

/* wide[1] gets the offset of each subtree in its parent's, given those of the roots in wide[0]. */
__global__ void place_among_siblings(plu_etree_job j, const int32_t *size) {
    if (thread_number() >= j.n) return;
    const int32_t k = (int32_t)thread_number(), parent = j.step_parent[k];
    int32_t offset = (int32_t)j.wide[0][k];
    if (parent >= 0) {
        pair last = 0;
        offset = 0;
        for (int32_t child = j.narrow[0][parent]; child >= 0; child = j.narrow[1][child]) {
            last = max(last, claim_to_be_last(j, size, child));
            offset += child < k ? size[child] : 0;
        }
        if (low_of(last) < k) offset -= size[low_of(last)];
        if (low_of(last) == k) offset = size[parent] - 1 - size[k];
    }
    j.wide[1][k] = pair_of(offset, parent);
}

/* Pointer jumping, in which any state of an ancestor will do. Ancestors come first, and so are mostly finished. */
__global__ void sum_offsets(int32_t n, pair *offsets) {
    const int64_t k = n - 1 - thread_number();
    if (k < 0) return;
    for (pair own = plu_peek(offsets + k); low_of(own) >= 0;) {
        const pair above = plu_peek(offsets + low_of(own));
        own = pair_of(high_of(own) + high_of(above), low_of(above));
        plu_post(offsets + k, own);
    }
}

/* narrow[0] gets the node of each vertex, and wide[0] the weight that a row has at its own node. */
__global__ void renumber_steps(plu_etree_job j, const int32_t *size) {
    const int64_t k = thread_number();
    if (k >= j.n) return;
    const int32_t first = high_of(j.wide[1][k]), node = first + size[k] - 1, parent = j.step_parent[k];
    j.first[node] = first;
    j.parent[node] = parent < 0 ? -1 : high_of(j.wide[1][parent]) + size[parent] - 1;
    j.vertex[node] = j.order[k];
    j.narrow[0][j.order[k]] = node;
    j.wide[0][node] = first < node ? -1 : 0;
}

__device__ void add_weight(int64_t *weight, int64_t amount) {
    atomicAdd((unsigned long long *)weight, (unsigned long long)amount);
}

/* The weights of analyze/counts.c. Instead of a sort, each neighbour looks for the one before it. */
__global__ void weigh_rows(plu_etree_job j) {
    if (thread_number() / LANES >= j.n) return;
    const int32_t row = (int32_t)(thread_number() / LANES), v = j.vertex[row], *node_of = j.narrow[0];
    const int64_t begin = j.start[v], end = j.start[v + 1];
    for (int64_t p = begin + threadIdx.x % LANES; p < end; p += LANES) {
        const int32_t node = node_of[j.adjacent[p]];
        if (node > row) continue;
        int32_t before = -1;
        for (int64_t q = begin; q < end; q++)
            if (const int32_t other = node_of[j.adjacent[q]]; other < node) before = max(before, other);
        if (before >= j.first[node]) continue;
        add_weight(&j.wide[0][node], 1);
        if (before < 0) continue;
        const int32_t above = common_ancestor((const pair *)j.links, j.step[j.vertex[before]], j.step[j.adjacent[p]]);
        add_weight(&j.wide[0][node_of[j.order[above]]], -1);
    }
}

/* Given the sums of the weights before each node. Those of a whole tree sum to zero. */
__global__ void sum_subtrees(plu_etree_job j) {
    const int64_t node = thread_number();
    if (node < j.n) j.below[node] = j.parent[node] < 0 ? 0 : (int32_t)(j.wide[0][node + 1] - j.wide[0][j.first[node]]);
}

template <class Kernel, class... Arguments>
cudaError_t for_each(int64_t count, cudaStream_t stream, Kernel kernel, Arguments... arguments) {
    return plu_launch(kernel, (unsigned)((count + THREADS - 1) / THREADS), THREADS, 0, stream, arguments...);
}

int bits_for(int32_t n) {
    int bits = 1;
    while (int64_t{1} << bits < n) bits++;
    return bits;
}

cudaError_t sum_prefixes(const plu_etree_job &j, cudaStream_t stream) {
    size_t bytes = j.collective_bytes;
    return plu_launch_prefix_sums(j.collective, &bytes, j.wide[0], j.n, j.greatest, stream);
}

cudaError_t link_steps(const plu_etree_job &j, cudaStream_t stream) {
    size_t bytes = j.collective_bytes;
    int sorted = 0;
    CHECK(for_each(j.n, stream, number_steps, j));
    CHECK(for_each(int64_t{LANES} * j.n, stream, join_edges, j));
    CHECK(for_each(j.n, stream, name_sets, j));
    CHECK(plu_launch_sort_by_key(j.collective, &bytes, j.wide, j.narrow, j.n, bits_for(j.n), &sorted, stream));
    return for_each(j.n, stream, find_parents, j, j.wide[sorted], j.narrow[sorted]);
}

cudaError_t number_in_postorder(const plu_etree_job &j, cudaStream_t stream) {
    const int rounds = bits_for(j.n);
    const int32_t *size = j.size[rounds % 2];
    for (int round = 0; round < rounds; round++)
        CHECK(for_each(j.n, stream, double_reach, j.n, j.size[round % 2],
                       round == 0 ? j.step_parent : j.narrow[round % 2], j.size[1 - round % 2],
                       j.narrow[1 - round % 2]));
    CHECK(cudaMemsetAsync(j.narrow[0], -1, (size_t)j.n * sizeof(int32_t), stream));
    CHECK(for_each(j.n, stream, list_children, j, size));
    CHECK(sum_prefixes(j, stream));
    CHECK(for_each(j.n, stream, place_among_siblings, j, size));
    CHECK(for_each(j.n, stream, sum_offsets, j.n, (pair *)j.wide[1]));
    return for_each(j.n, stream, renumber_steps, j, size);
}

} // namespace

cudaError_t plu_measure_etree(plu_etree_job *job) {
    size_t for_sort = 0, for_sums = 0;
    int sorted = 0;
    CHECK(
        plu_launch_sort_by_key(nullptr, &for_sort, job->wide, job->narrow, job->n, bits_for(job->n), &sorted, nullptr));
    CHECK(plu_launch_prefix_sums(nullptr, &for_sums, nullptr, job->n, nullptr, nullptr));
    job->collective_bytes = for_sort > for_sums ? for_sort : for_sums;
    return cudaSuccess;
}

cudaError_t plu_launch_etree(const plu_etree_job *job, cudaStream_t stream) {
    CHECK(link_steps(*job, stream));
    CHECK(number_in_postorder(*job, stream));
    CHECK(for_each(int64_t{LANES} * job->n, stream, weigh_rows, *job));
    CHECK(sum_prefixes(*job, stream));
    return for_each(job->n, stream, sum_subtrees, *job);
}
