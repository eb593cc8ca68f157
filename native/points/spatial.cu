// Borůvka's rounds over a k-d tree, with a thread for each point: about n log n steps.
//
// A point keeps its nearest outsider until that joins its component. Only then does it search again, and only
// if it could still beat its component's best edge. A search skips the nodes that lie wholly in its own
// component. Edges compare by (key, lower id, higher id). Keys are never negative, so their bits are in
// order.
#include "common/transfer.cuh"
#include "points/kd_tree.cuh"
#include "points/spatial.h"

namespace tallytree {

namespace {

constexpr u32 kNone = ~0u;
// The heaps from which core distances come take this many sums at a time.
constexpr size_t kHeapSums = size_t(1) << 26;

__device__ u64 bits_of(double key) { return __double_as_longlong(key); }
__device__ u64 pair_of(u32 a, u32 b) { return u64(min(a, b)) << 32 | max(a, b); }

// Keeps the `size` least sums, with the greatest on top.
struct Heap {
    double* sums;
    size_t stride;
    int size;
    double top = INFINITY;

    __device__ bool wants(u32, double sum) const { return sum < top; }

    __device__ void meet(u32, double sum) {
        if (sum >= top) return;
        int place = 0;
        for (int child = 1; child < size; place = child, child = 2 * child + 1) {
            child += child + 1 < size && sums[(child + 1) * stride] > sums[child * stride];
            if (sums[child * stride] <= sum) break;
            sums[place * stride] = sums[child * stride];
        }
        sums[place * stride] = sum;
        top = sums[0];
    }
};

struct alignas(16) Summary {
    u32 owner;  // the component that has all of a node's points, or kNone
    u32 least_id;
    double least_core;
};

struct Rounds {
    u32 *component, *nearest;     // by point
    double *cores, *keys;         // a key is that of the nearest or, without one, no more than it will be
    u64 *best_keys, *best_pairs;  // by component
    Summary* summaries;           // by node
};

template <int kDimensions>
struct NearestOutsider {
    const KdTree<kDimensions>& tree;
    const Rounds& rounds;
    u32 own;
    double core, key, limit;
    u32 point = kNone, id = kNone;
    double tied_sum = INFINITY;  // from here on, a sum's key is at least `key`

    __device__ bool wants(u32 node, double sum) const {
        if (sum > limit) return false;
        const Summary summary = rounds.summaries[node];
        const double least = max(core, summary.least_core);
        return summary.owner != own && least <= key &&
               (summary.least_id < id || (least < key && sum < tied_sum));
    }

    __device__ void meet(u32 other, double sum) {
        if (sum > limit || rounds.component[other] == own) return;
        const double length = tree.length_of(sum), found = max(length, max(core, rounds.cores[other]));
        if (found > key || (found == key && tree.ids[other] > id)) return;
        key = found, point = other, id = tree.ids[other];
        limit = sum_limit(key, tree.squared), tied_sum = length == key ? sum : CUDART_INF;
    }
};

template <int kDimensions>
void find_cores(const KdTree<kDimensions>& tree, int min_samples, double* cores, Arena& arena) {
    if (min_samples == 1) return fill_bytes(cores, tree.count, 0);
    const size_t batch = std::clamp<size_t>(kHeapSums / min_samples, 1, tree.count);
    double* sums = arena.take<double>(batch * min_samples);
    for (size_t first = 0; first < tree.count; first += batch)
        for_each(std::min(batch, tree.count - first), [=] __device__(size_t at) {
            Heap heap{sums + at, batch, min_samples};
            for (int place = 0; place < min_samples; ++place) heap.sums[place * batch] = CUDART_INF;
            const Point<kDimensions> own = tree.points[first + at];
            tree.walk(own, heap);
            cores[first + at] = tree.length_of(heap.top);
        });
}

template <int kDimensions>
void summarise(const KdTree<kDimensions>& tree, Rounds rounds) {
    const u32 leaves = 1u << tree.leaf_level;
    auto merged = [] __device__(Summary a, Summary b) -> Summary {
        return {a.owner == b.owner ? a.owner : kNone, min(a.least_id, b.least_id),
                min(a.least_core, b.least_core)};
    };
    for_each(leaves, [=] __device__(size_t leaf) {
        const u32 first = tree.first_of(leaves + leaf), end = tree.first_of(leaves + leaf + 1);
        Summary summary{rounds.component[first], kNone, CUDART_INF};
        for (u32 point = first; point < end; ++point)
            summary = merged(summary, {rounds.component[point], tree.ids[point], rounds.cores[point]});
        rounds.summaries[leaves + leaf] = summary;
    });
    for (u32 nodes = leaves / 2; nodes > 0; nodes /= 2)
        for_each(nodes, [=] __device__(size_t place) {
            const Summary* children = rounds.summaries + 2 * (nodes + place);
            rounds.summaries[nodes + place] = merged(children[0], children[1]);
        });
}

// Leaves each component's best edge in `best_keys` and `best_pairs`.
template <int kDimensions>
void find_best_edges(const KdTree<kDimensions>& tree, Rounds rounds) {
    fill_bytes(rounds.best_keys, tree.count, 0xFF);
    fill_bytes(rounds.best_pairs, tree.count, 0xFF);
    // Points that follow each other in the tree's order are near, so they give every component a first bound.
    for_each(tree.count, [=] __device__(size_t point) {
        const u32 own = rounds.component[point], nearest = rounds.nearest[point];
        if (nearest != kNone && rounds.component[nearest] == own) rounds.nearest[point] = kNone;
        else if (nearest != kNone) offer(rounds.best_keys + own, bits_of(rounds.keys[point]));
        if (point + 1 == tree.count || rounds.component[point + 1] == own) return;
        const double length = tree.length_of(tree.sum_to(tree.points[point], point + 1));
        const u64 key = bits_of(max(length, max(rounds.cores[point], rounds.cores[point + 1])));
        offer(rounds.best_keys + own, key), offer(rounds.best_keys + rounds.component[point + 1], key);
    });
    for_each(tree.count, [=] __device__(size_t point) {
        const u32 own = rounds.component[point];
        if (rounds.nearest[point] != kNone) return;
        const double bound = __longlong_as_double(rounds.best_keys[own]);
        if (max(rounds.keys[point], rounds.cores[point]) > bound) return;
        NearestOutsider<kDimensions> found{
            tree, rounds, own, rounds.cores[point], bound, sum_limit(bound, tree.squared)};
        const Point<kDimensions> place = tree.points[point];
        tree.walk(place, found);
        rounds.nearest[point] = found.point, rounds.keys[point] = found.key;
        offer(rounds.best_keys + own, bits_of(found.key));
    });
    for_each(tree.count, [=] __device__(size_t point) {
        const u32 own = rounds.component[point], nearest = rounds.nearest[point];
        if (nearest != kNone && bits_of(rounds.keys[point]) == rounds.best_keys[own])
            offer(rounds.best_pairs + own, pair_of(tree.ids[point], tree.ids[nearest]));
    });
}

template <int kDimensions>
void tree_in(const SpatialPoints& host, PointEdges edges, const Advance& advance) {
    const u32 count = host.count, dimensions = host.dimensions;
    Arena arena(spatial_tree_bytes(count, dimensions, host.min_samples));
    const int leaf_level = leaf_level_of(count);
    KdTree<kDimensions> tree{arena.take<Point<kDimensions>>(count),
                             arena.take<u32>(count),
                             arena.take<Box<kDimensions>>(size_t(2) << leaf_level),
                             count,
                             leaf_level,
                             host.squared};
    auto* spare = arena.take<Point<kDimensions>>(count);
    upload(reinterpret_cast<char*>(spare), static_cast<const char*>(host.coordinates),
           host.count * dimensions * host.value_bytes);
    for_each(count, [=, are_floats = host.value_bytes == sizeof(float)] __device__(size_t point) {
        auto given = [&](size_t at) {
            return are_floats ? reinterpret_cast<const float*>(spare)[at]
                              : reinterpret_cast<const double*>(spare)[at];
        };
        for (int k = 0; k < kDimensions; ++k)
            tree.points[point].at[k] = k < dimensions ? given(point * dimensions + k) : 0;
        tree.ids[point] = point;
    });
    build(tree, spare, arena);

    Rounds rounds{arena.take<u32>(count),
                  arena.take<u32>(count),
                  arena.take<double>(count),
                  arena.take<double>(count),
                  arena.take<u64>(count),
                  arena.take<u64>(count),
                  arena.take<Summary>(size_t(2) << leaf_level)};
    Components components{arena.take<u32>(count)};
    u64 *pairs = arena.take<u64>(count), *keys = arena.take<u64>(count);
    u32* num_edges = arena.take<u32>(1);
    fill_bytes(num_edges, 1, 0);
    for_each(count, [=] __device__(size_t point) {
        rounds.component[point] = components.parent[point] = point;
        rounds.nearest[point] = kNone, rounds.keys[point] = 0;
    });
    find_cores(tree, host.min_samples, rounds.cores, arena);

    for (u32 found = 0; found + 1 < count; found = read(num_edges)) {
        advance(1 - std::log(count - found) / std::log(count));
        summarise(tree, rounds);
        find_best_edges(tree, rounds);
        for_each(count, [=] __device__(size_t point) {
            const u32 own = rounds.component[point], nearest = rounds.nearest[point];
            if (nearest == kNone) return;
            const u32 other = rounds.component[nearest];
            const u64 pair = pair_of(tree.ids[point], tree.ids[nearest]);
            if (pair != rounds.best_pairs[own] || (pair == rounds.best_pairs[other] && other < own)) return;
            const u32 edge = atomicAdd(num_edges, 1);
            pairs[edge] = pair, keys[edge] = bits_of(rounds.keys[point]);
            components.join(own, other);
        });
        for_each(count, [=] __device__(size_t point) {
            rounds.component[point] = components.root(rounds.component[point]);
        });
    }

    u64 *sorted_pairs = rounds.best_pairs, *sorted_keys = rounds.best_keys;
    size_t scratch_bytes = 0;
    auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, pairs, sorted_pairs, keys, sorted_keys,
                                              int(count - 1)));
    };
    sort(nullptr);
    sort(arena.take<char>(scratch_bytes));
    for_each(count - 1, [=] __device__(size_t edge) {
        rounds.component[edge] = sorted_pairs[edge] >> 32, rounds.nearest[edge] = u32(sorted_pairs[edge]);
    });
    download(edges.lower, rounds.component, count - 1);
    download(edges.higher, rounds.nearest, count - 1);
    download(edges.lengths, reinterpret_cast<const double*>(sorted_keys), count - 1);
}

size_t padded_dimensions(size_t dimensions) {
    return dimensions <= 3 ? std::max<size_t>(dimensions, 2) : dimensions <= 5 ? 5 : kMostSpatialDimensions;
}

}  // namespace

size_t spatial_tree_bytes(size_t count, size_t dimensions, int min_samples) {
    const size_t point = padded_dimensions(dimensions) * sizeof(double), nodes = size_t(2)
                                                                                 << leaf_level_of(count);
    const size_t heaps = min_samples > 1 ? std::min(count * min_samples, kHeapSums + min_samples) : 0;
    // The tree's order and its sorts take 36 bytes a point, the rounds 60, and the last sort 20.
    return count * (2 * point + 116) + nodes * (2 * point + sizeof(Summary)) + heaps * sizeof(double) +
           (4 << 20);
}

void spatial_tree(const SpatialPoints& points, PointEdges edges, const Advance& advance) {
    if (points.dimensions > kMostSpatialDimensions) throw std::invalid_argument("too many dimensions");
    if (points.count < 2) return;
    const size_t padded = padded_dimensions(points.dimensions);
    (padded == 2   ? tree_in<2>
     : padded == 3 ? tree_in<3>
     : padded == 5 ? tree_in<5>
                   : tree_in<kMostSpatialDimensions>)(points, edges, advance);
}

}  // namespace tallytree
