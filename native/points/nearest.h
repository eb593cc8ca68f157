// For some points, the nearest points in other components, among all of them.
// The contract is that of `Search` in tallytree/kernels/points/neighbours.py.
#pragma once

#include <cstdint>

#include "common/device.h"

namespace tallytree {

// As `Norm` in tallytree/kernels/points/point_set.py.
enum class Norm { euclidean = 0, manhattan = 1, hamming = 2 };

// Each point is a row of 64-bit words: its float64 coordinates or, under `hamming`, groups of `planes` words.
// A group stands for 64 columns. Its first word says which are not missing, and the others are their codes'
// bits.
struct DevicePoints {
    DevicePoints(size_t count, size_t width, Norm norm, int planes);

    size_t count, width;
    Norm norm;
    int planes;
    Buffer<uint64_t> words;

    // The filter's own copy: in half precision, less a centre and times `scale`. It is there if that is not
    // 0.
    double scale = 0;
    Buffer<uint16_t> halves;
    Buffer<float> half_squares;  // of their norms
};

// All arrays are on the host, for `nearest_outside`, and on the card for the kernels.
struct Queries {
    const int32_t* points;
    size_t count;
    const int32_t* component;  // by point, as are the cores
    const double* cores;
    bool maximum;
    int wanted;
    int32_t* nearest;  // [query][wanted], as are the keys
    double* keys;
};

void fill_rows(DevicePoints& points, size_t first, size_t rows, const uint64_t* words);
void prepare_filter(DevicePoints& points, const double* centre, double scale);
void nearest_outside(const DevicePoints& points, const Queries& queries);

void search_by_filter(const DevicePoints& points, const Queries& queries);

}  // namespace tallytree
