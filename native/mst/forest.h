// Edges in, the indices of the minimum spanning forest out, ascending. Edges compare by (weight, index).
#pragma once

#include <cstdint>

#include "common/device.h"

namespace tallytree {

// Weights are the bits of float64 or int64 values. An infinite weight is no edge.
struct Edges {
    const uint32_t* sources;
    const uint32_t* targets;
    const uint64_t* weights;
    size_t count, num_vertices;
    bool floating, maximum;
};

enum class Algorithm { boruvka, kruskal, bitonic_kruskal };

struct ForestResult {
    size_t size;
    double kernel_seconds;  // from the edges on the card to the indices on the card
};

// `edges` and `indices` are on the host. `indices` has room for the largest forest that there can be.
ForestResult spanning_forest(const Edges& edges, Algorithm algorithm, int64_t* indices,
                             const Advance& advance);

// An upper bound on what `spanning_forest` allocates on the card.
size_t forest_bytes(size_t num_edges, size_t num_vertices);

}  // namespace tallytree
