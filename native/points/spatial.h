// The spanning tree of points in few dimensions, wholly on the card.
#pragma once

#include <cstdint>

#include "common/device.h"

namespace tallytree {

constexpr size_t kMostSpatialDimensions = 8;

// On the host. An edge weighs the greatest of its length and its ends' distances to their `min_samples`th
// nearest point, themselves included.
struct SpatialPoints {
    const void* coordinates;  // [point][dimension], as float32 or float64
    size_t value_bytes, count, dimensions;
    bool squared;  // the Euclidean length, or else Manhattan's
    int min_samples;
};

// On the host, with room for `count` - 1 edges. They ascend by their two ends.
struct PointEdges {
    int32_t *lower, *higher;
    double* lengths;
};

void spatial_tree(const SpatialPoints& points, PointEdges edges, const Advance& advance);

// An upper bound on what `spatial_tree` allocates on the card.
size_t spatial_tree_bytes(size_t count, size_t dimensions, int min_samples);

}  // namespace tallytree
