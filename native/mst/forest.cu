// Takes the edges to the card, runs one algorithm, and brings the forest's indices back.
#include <thrust/iterator/counting_iterator.h>

#include <chrono>
#include <cub/device/device_select.cuh>

#include "common/transfer.cuh"
#include "mst/rounds.cuh"

namespace tallytree {

namespace {

// The copy to the card takes about this share of the time.
constexpr double kUploadShare = 0.8;

template <class T>
const T* upload_into(Arena& arena, const T* host, size_t count) {
    T* device = arena.take<T>(count);
    upload(device, host, count);
    return device;
}

}  // namespace

size_t forest_bytes(size_t num_edges, size_t num_vertices) {
    // For an edge: 16 as given, 1 for its flag, 2 for CUB, and two lists of 12 with Kruskal's 24 for sorting,
    // which is more than Borůvka's keys. For a vertex: its parent, its offers, and an index of the result.
    return 67 * num_edges + 20 * num_vertices + (4 << 20);
}

ForestResult spanning_forest(const Edges& host, Algorithm algorithm, int64_t* indices,
                             const Advance& advance) {
    if (host.count == 0) return {0, 0.0};
    Arena arena(forest_bytes(host.count, host.num_vertices));
    Edges edges = host;
    edges.sources = upload_into(arena, host.sources, host.count);
    advance(kUploadShare / 4);
    edges.targets = upload_into(arena, host.targets, host.count);
    advance(kUploadShare / 2);
    edges.weights = upload_into(arena, host.weights, host.count);
    advance(kUploadShare);

    const auto started = std::chrono::steady_clock::now();
    u8* in_forest = arena.take<u8>(edges.count);
    fill_bytes(in_forest, edges.count, 0);
    if (algorithm == Algorithm::boruvka) boruvka(edges, arena, in_forest);
    else kruskal(edges, arena, in_forest, algorithm == Algorithm::bitonic_kruskal);

    u32 *chosen = arena.take<u32>(edges.num_vertices), *num_chosen = arena.take<u32>(1);
    thrust::counting_iterator<u32> all(0);
    size_t bytes = 0;
    check(cub::DeviceSelect::Flagged(nullptr, bytes, all, in_forest, chosen, num_chosen, edges.count));
    check(cub::DeviceSelect::Flagged(arena.take<char>(bytes), bytes, all, in_forest, chosen, num_chosen,
                                     edges.count));
    const size_t size = read(num_chosen);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;

    download(indices, chosen, size);
    return {size, took.count()};
}

}  // namespace tallytree
