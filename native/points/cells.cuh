// Euclidean points in many dimensions, sorted into cells of near ones, as the filter reads them.
//
// Each point is kept as its offset from its own cell's centre, so a tight group keeps its precision however
// far from the others it lies. For a query q = a + q' and a point x = b + x', in the cells of a and b,
//
//     |q - x|² / 2  =  |a - b|² / 2 - lean(q, b) - lean(x, a) - q'·x',    lean(x, a) = x'·(a - b) - |x'|²
//     / 2.
//
// The leans are in a table, which leaves one product for each pair. All lengths here are times `scale`.
#pragma once

#include "mst/rounds.cuh"
#include "points/lists.cuh"

namespace tallytree {

// The filter takes so many points and dimensions at a time. A vector has 8 of them in half precision.
constexpr int kTilePoints = kPointPadding, kChunk = 128, kVectors = kChunk / 8;
// Squares of smaller differences underflow in float64, so a length may come out short by this much.
constexpr double kUnderflow = 1e-150;

// The points of one cell in one aligned run. Its number is the sum of theirs, so some tiles are empty.
struct alignas(16) Tile {
    u64 members;  // a bit for each point of the run
    int cell, first;
};

struct Cells {
    const double* exact;  // [id][dimension]
    int count, dimensions, num_cells;
    double scale;

    int *ids, *places;  // from a point to its place in the input, and back
    int* cell;          // by point, as are the norms of the offsets
    float* norms;
    uint4* directions;  // of the offsets: [run][chunk][point][vector]
    float* leans;       // [cell][point], rounded up by more than any later step in float32 loses

    int* starts;      // each cell's first point, and then the number of points
    double* centres;  // [cell][dimension], not scaled
    double* apart;    // [cell][cell]
    Tile* tiles;
    float* reaches;  // [a][tile]: the greatest x'·(a - b) among its points

    __host__ __device__ size_t padded() const { return ceil_div(count, kTilePoints) * kTilePoints; }
    __host__ __device__ int num_tiles() const { return ceil_div(count, kTilePoints) + num_cells; }
    __host__ __device__ int chunks() const { return u32(dimensions + kChunk - 1) / kChunk; }
    __device__ const double* row(int point) const { return exact + size_t(ids[point]) * dimensions; }
    __device__ const double* centre(int of) const { return centres + size_t(of) * dimensions; }
    __device__ double between(int a, int b) const { return apart[size_t(a) * num_cells + b]; }
    __device__ float* leans_to(int other) const { return leans + other * padded(); }

    // Odd points have their quarters swapped, which keeps the banks of shared memory apart.
    __device__ static int place_of(int point, int vector) {
        return point % kTilePoints * kVectors + (vector ^ point % 2 * 4);
    }
    __device__ uint4* chunk_of(u32 point, int chunk) const {
        return directions + (size_t(point / kTilePoints) * chunks() + chunk) * kTilePoints * kVectors;
    }
    __device__ uint4& direction(int point, int vector) const {
        return chunk_of(point, vector / kVectors)[place_of(point, vector % kVectors)];
    }

    // What a sum over the dimensions may lose, as a share of its terms' sizes. Tensor cores truncate each
    // term to 24 bits of the largest, and again after every four terms or more. float32 loses a third of
    // that.
    __device__ float lost() const { return 1.5f / (1 << 23) * (dimensions + 8); }

    // x'·(a - b), for the point x in the cell of b.
    __device__ float reach(int point, int a) const {
        return leans_to(a)[point] + norms[point] * norms[point] / 2;
    }
};

struct SortedPoints {
    Arena arena;
    Cells cells;
};

}  // namespace tallytree
