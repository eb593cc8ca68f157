// A k-d tree that is built on the card a level at a time, and the walk through it.
//
// The tree is complete, so node k has the children 2k and 2k + 1, and its points follow from its number. One
// radix sort halves all nodes of a level, each along its own widest side and at its own scale, so that tight
// clusters which lie far apart are split as well as any. Equal points stay in the order of their ids.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "mst/rounds.cuh"
#include "points/lists.cuh"

namespace tallytree {

constexpr size_t kLeafPoints = 12;

// Dimensions that the input lacks are 0, which adds nothing to any sum.
template <int kDimensions>
struct Point {
    double at[kDimensions];
};

template <int kDimensions>
struct alignas(16) Box {
    Point<kDimensions> low, high;
};

inline int leaf_level_of(size_t count) {
    int level = 0;
    while ((kLeafPoints << level) < count) ++level;
    return level;
}

template <int kDimensions>
struct KdTree {
    Point<kDimensions>* points;  // in the tree's order
    u32* ids;
    Box<kDimensions>* boxes;
    u32 count;
    int leaf_level;
    bool squared;

    __device__ u32 first_of(u32 leaf) const { return u64(count) * (leaf - (1u << leaf_level)) >> leaf_level; }
    __device__ u32 node_of(u32 point, int level) const {
        return (1u << level) + ((u64(point + 1) << level) - 1) / count;
    }
    __device__ double length_of(double sum) const { return squared ? sqrt(sum) : sum; }

    __device__ double sum_to(const Point<kDimensions>& own, u32 point) const {
        double sum = 0;
#pragma unroll
        for (int k = 0; k < kDimensions; ++k) sum = with_term(sum, own.at[k] - points[point].at[k], squared);
        return sum;
    }

    // Rounding keeps order, so no point of the node has a smaller sum.
    __device__ double sum_to_box(const Point<kDimensions>& own, u32 node) const {
        const Box<kDimensions> box = boxes[node];
        double sum = 0;
#pragma unroll
        for (int k = 0; k < kDimensions; ++k) {
            const double below = box.low.at[k] - own.at[k], above = own.at[k] - box.high.at[k];
            sum = with_term(sum, below > 0 ? below : above > 0 ? above : 0, squared);
        }
        return sum;
    }

    // Shows the visitor the points of each leaf that it `wants`, nearer nodes first.
    template <class Visitor>
    __device__ void walk(const Point<kDimensions>& own, Visitor& visitor) const {
        u32 node = 1, siblings = 0;  // bit i: the sibling of the ancestor i levels up is still to be seen
        for (;;) {
            bool descends = true;
            while (descends && node >> leaf_level == 0) {
                const double left = sum_to_box(own, 2 * node), right = sum_to_box(own, 2 * node + 1);
                const bool wants_left = visitor.wants(2 * node, left);
                const bool wants_right = visitor.wants(2 * node + 1, right);
                descends = wants_left || wants_right;
                if (descends) {
                    node = 2 * node + (!wants_left || (wants_right && right < left));
                    siblings = 2 * siblings + (wants_left && wants_right);
                }
            }
            if (descends)
                for (u32 point = first_of(node), end = first_of(node + 1); point < end; ++point)
                    visitor.meet(point, sum_to(own, point));
            do {
                if (siblings == 0) return;
                const int up = __ffs(siblings) - 1;
                node = node >> up ^ 1, siblings = siblings >> up ^ 1;
            } while (!visitor.wants(node, sum_to_box(own, node)));
        }
    }
};

// Stale reads cost an exchange that was not needed.
template <bool kLower>
__device__ void stretch(double* side, double value) {
    for (double seen = *side; kLower ? value < seen : value > seen;) {
        const u64 expected = __double_as_longlong(seen);
        const u64 found = atomicCAS(reinterpret_cast<u64*>(side), expected, __double_as_longlong(value));
        if (found == expected) return;
        seen = __longlong_as_double(found);
    }
}

template <int kDimensions>
void box_level(const KdTree<kDimensions>& tree, int level) {
    for_each(size_t(1) << level, [=] __device__(size_t place) {
        Box<kDimensions>& box = tree.boxes[(1u << level) + place];
        for (int k = 0; k < kDimensions; ++k) box.low.at[k] = CUDART_INF, box.high.at[k] = -CUDART_INF;
    });
    // The lanes that share a node first agree among themselves.
    for_each(ceil_div(tree.count, kWarp) * kWarp, [=] __device__(size_t thread) {
        const u32 point = min(u32(thread), tree.count - 1), node = tree.node_of(point, level);
        const u32 together = __match_any_sync(~0u, node);
        const int lane = thread % kWarp;
#pragma unroll
        for (int k = 0; k < kDimensions; ++k) {
            double low = tree.points[point].at[k], high = low;
            for (int step = 1; step < kWarp; step *= 2) {
                const double lower = __shfl_down_sync(~0u, low, step),
                             higher = __shfl_down_sync(~0u, high, step);
                if (together >> lane >> step & 1) low = min(low, lower), high = max(high, higher);
            }
            if (lane == __ffs(together) - 1) {
                stretch<true>(&tree.boxes[node].low.at[k], low);
                stretch<false>(&tree.boxes[node].high.at[k], high);
            }
        }
    });
}

// Sorts `tree.points` and `tree.ids`, and fills in the boxes. `spare` has room for the points.
template <int kDimensions>
void build(KdTree<kDimensions>& tree, Point<kDimensions>* spare, Arena& arena) {
    const u32 count = tree.count;
    u32 *keys = arena.take<u32>(count), *sorted_keys = arena.take<u32>(count);
    u32 *places = arena.take<u32>(count), *order = arena.take<u32>(count),
        *spare_ids = arena.take<u32>(count);
    size_t scratch_bytes = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, scratch_bytes, keys, sorted_keys, places, order,
                                          int(count)));
    char* scratch = arena.take<char>(scratch_bytes);
    for (int level = 0;; ++level) {
        box_level(tree, level);
        if (level == tree.leaf_level) return;
        const int bits = std::min(24, 32 - level);
        for_each(count, [=] __device__(size_t point) {
            const u32 node = tree.node_of(point, level);
            const Box<kDimensions>& box = tree.boxes[node];
            double width = 0, offset = 0;
#pragma unroll
            for (int k = 0; k < kDimensions; ++k)
                if (const double own = box.high.at[k] - box.low.at[k]; own > width)
                    width = own, offset = tree.points[point].at[k] - box.low.at[k];
            keys[point] =
                (node - (1u << level)) << bits | u32(width > 0 ? offset / width * ((1u << bits) - 1) : 0);
            places[point] = point;
        });
        check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted_keys, places, order,
                                              int(count), 0, level + bits));
        for_each(count, [=] __device__(size_t point) {
            spare[point] = tree.points[order[point]], spare_ids[point] = tree.ids[order[point]];
        });
        std::swap(tree.points, spare), std::swap(tree.ids, spare_ids);
    }
}

}  // namespace tallytree
