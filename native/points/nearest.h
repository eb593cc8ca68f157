// For some points, the nearest points in other components, among all of them.
// The contract is that of `Search` in tallytree/kernels/points/neighbours.py.
#pragma once

#include <cstdint>
#include <memory>

#include "common/device.h"

namespace tallytree {

// As `Norm` in tallytree/kernels/points/point_set.py.
enum class Norm { euclidean = 0, manhattan = 1, hamming = 2 };

struct SortedPoints;

// Each point is a row of 64-bit words: its float64 coordinates or, under `hamming`, groups of `planes` words.
// A group stands for 64 columns. Its first word says which are not missing, and the others are their codes'
// bits.
struct DevicePoints {
    DevicePoints(size_t count, size_t width, Norm norm, int planes);

    size_t count, width;
    Norm norm;
    int planes;
    Buffer<uint64_t> words;
    std::shared_ptr<SortedPoints> sorted;  // the filter's own copy. A search then counts points in its order
};

// All arrays are on the host, for `nearest_outside`, and on the card for the kernels.
struct Queries {
    const int32_t* points;
    size_t count;
    const int32_t* component;  // by point, as are the cores
    const double* cores;
    const double* bounds;  // by component
    size_t components;
    bool maximum;
    int wanted;
    int32_t* nearest;  // [query][wanted], as are the keys
    double *keys, *floors;
};

void fill_rows(DevicePoints& points, size_t first, size_t rows, const uint64_t* words);
// For the Euclidean norm. It starts from these `centres`, and gives each point's place in the input.
void sort_into_cells(DevicePoints& points, const double* centres, size_t num_cells, int32_t* ids);
// An upper bound on what that keeps on the card.
size_t cells_bytes(size_t count, size_t dimensions, size_t num_cells);
void nearest_outside(const DevicePoints& points, const Queries& queries);

void search_by_filter(const DevicePoints& points, const Queries& queries);

}  // namespace tallytree
