// Sorts points into cells by a few of Lloyd's steps for k-means. Each step costs n × cells × d.
//
// Any cells give the same tree. Good ones let the filter skip more, and measure less.
#include <cuda_fp16.h>

#include <cub/device/device_radix_sort.cuh>

#include "common/transfer.cuh"
#include "points/cells.cuh"

namespace tallytree {

namespace {

constexpr int kSteps = 3;
// The longest offset is scaled to about this, which leaves float32 room for its square and for short ones.
constexpr double kLongest = 1 << 20;
// More than underflow takes from a lean.
constexpr float kLeastLean = 1e-30;

// Each thread keeps kOwn × kOwn sums in registers, and meets kDepth dimensions at a time.
constexpr int kOwn = 4, kSide = kTilePoints / kOwn, kDepth = kSide;

// The lanes of a warp call it together.
__device__ double offset_norm(const Cells& cells, int point) {
    const double *row = cells.row(point), *centre = cells.centre(cells.cell[point]);
    double square = 0;
    for (int k = threadIdx.x % kWarp; k < cells.dimensions; k += kWarp) {
        const double offset = (row[k] - centre[k]) * cells.scale;
        square += offset * offset;
    }
    for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) square += __shfl_xor_sync(~0u, square, lanes);
    return max(sqrt(square), kUnderflow);
}

double longest_offset(const Cells& cells) {
    Buffer<u64> bits(1);
    fill_bytes(bits.get(), 1, 0);
    for_each(size_t(cells.count) * kWarp, [=, longest = bits.get()] __device__(size_t thread) {
        const double norm = offset_norm(cells, thread / kWarp);
        if (thread % kWarp == 0) atomicMax(longest, __double_as_longlong(norm));
    });
    return read(reinterpret_cast<const double*>(bits.get()));
}

// A block takes the points of one tile, and as many centres.
__global__ void __launch_bounds__(kSide* kSide) find_leans(const __grid_constant__ Cells cells) {
    __shared__ float offsets[kDepth][kTilePoints + 1], ways[kDepth][kTilePoints + 1];
    const int groups = ceil_div(cells.num_cells, kTilePoints), x = threadIdx.x % kSide,
              y = threadIdx.x / kSide;
    const int first_cell = blockIdx.x % groups * kTilePoints;
    const Tile tile = cells.tiles[blockIdx.x / groups];
    if (!tile.members) return;
    float sums[kOwn][kOwn] = {};
    for (int k = x; k - x < cells.dimensions; k += kDepth) {
        auto offset = [&](const double* row) -> float {
            return k < cells.dimensions ? (row[k] - cells.centre(tile.cell)[k]) * cells.scale : 0;
        };
#pragma unroll
        for (int at = y; at < kTilePoints; at += kSide) {
            offsets[x][at] = offset(cells.row(min(tile.first + at, cells.count - 1)));
            ways[x][at] = offset(cells.centre(min(first_cell + at, cells.num_cells - 1)));
        }
        __syncthreads();
#pragma unroll
        for (int depth = 0; depth < kDepth; ++depth)
#pragma unroll
            for (int pair = 0; pair < kOwn * kOwn; ++pair)
                sums[pair / kOwn][pair % kOwn] +=
                    ways[depth][pair / kOwn * kSide + y] * offsets[depth][pair % kOwn * kSide + x];
        __syncthreads();
    }
#pragma unroll
    for (int pair = 0; pair < kOwn * kOwn; ++pair) {
        const int other = first_cell + pair / kOwn * kSide + y, at = pair % kOwn * kSide + x;
        if (other >= cells.num_cells || !(tile.members >> at & 1)) continue;
        const float norm = cells.norms[tile.first + at], apart = cells.between(tile.cell, other);
        cells.leans_to(other)[tile.first + at] = sums[pair / kOwn][pair % kOwn] - norm * norm / 2 +
                                                 (cells.lost() * norm * (apart + norm) + kLeastLean);
    }
}

// All that follows from the points' order, their cells and the centres.
void describe(const Cells& cells) {
    fill_bytes(cells.tiles, cells.num_tiles(), 0);
    for_each(size_t(cells.count) * kWarp, [=] __device__(size_t thread) {
        const int point = thread / kWarp, cell = cells.cell[point];
        const double norm = offset_norm(cells, point), *row = cells.row(point), *centre = cells.centre(cell);
        for (int k = thread % kWarp; k < cells.dimensions; k += kWarp)
            reinterpret_cast<__half*>(&cells.direction(point, k / 8))[k % 8] =
                __double2half((row[k] - centre[k]) * cells.scale / norm);
        if (thread % kWarp > 0) return;
        cells.norms[point] = norm, cells.places[cells.ids[point]] = point;
        Tile& tile = cells.tiles[point / kTilePoints + cell];
        if (!atomicOr(&tile.members, u64(1) << point % kTilePoints))
            tile.cell = cell, tile.first = point - point % kTilePoints;
    });
    for_each(size_t(cells.num_cells) * cells.num_cells, [=] __device__(size_t pair) {
        const double *a = cells.centre(pair / cells.num_cells), *b = cells.centre(pair % cells.num_cells);
        double square = 0;
        for (int k = 0; k < cells.dimensions; ++k)
            square = with_term(square, (a[k] - b[k]) * cells.scale, true);
        cells.apart[pair] = sqrt(square);
    });
    find_leans<<<cells.num_tiles() * ceil_div(cells.num_cells, kTilePoints), kSide * kSide>>>(cells);
    check(cudaGetLastError());
}

// Each point goes to the nearest centre. A cell's outer points come last, so that they widen few tiles.
void sort_by_nearest(const Cells& cells) {
    Buffer<u64> keys(2 * size_t(cells.count));
    Buffer<int> ids(cells.count);
    u64 *unsorted = keys.get(), *sorted = unsorted + cells.count;
    for_each(cells.count, [=, ids = ids.get()] __device__(size_t point) {
        float least = CUDART_INF_F;
        int nearest = 0;
        for (int other = 0; other < cells.num_cells; ++other) {
            const float apart = cells.between(cells.cell[point], other);
            const float half_square = apart * apart / 2 - cells.leans_to(other)[point];
            if (half_square < least) least = half_square, nearest = other;
        }
        unsorted[point] = u64(nearest) << 32 | __float_as_uint(max(least, 0.f)),
        ids[point] = cells.ids[point];
    });
    size_t scratch_bytes = 0;
    auto sort = [&](void* scratch) {
        check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, unsorted, sorted, ids.get(), cells.ids,
                                              cells.count));
    };
    sort(nullptr);
    sort(Buffer<char>(scratch_bytes).get());
    for_each(cells.count + 1, [=] __device__(size_t point) {
        const int own = point < cells.count ? cells.cell[point] = sorted[point] >> 32 : cells.num_cells;
        for (int cell = point ? (sorted[point - 1] >> 32) + 1 : 0; cell <= own; ++cell)
            cells.starts[cell] = point;
    });
}

// By the mean offset, which is exact where the points agree.
void move_centres(const Cells& cells) {
    for_each(size_t(cells.num_cells) * cells.dimensions, [=] __device__(size_t at) {
        const int cell = at / cells.dimensions, first = cells.starts[cell], end = cells.starts[cell + 1];
        double sum = 0;
        for (int point = first; point < end; ++point)
            sum += cells.row(point)[at % cells.dimensions] - cells.centres[at];
        cells.centres[at] += sum / max(end - first, 1);
    });
}

void find_reaches(const Cells& cells) {
    for_each(size_t(cells.num_cells) * cells.num_tiles(), [=] __device__(size_t at) {
        const Tile tile = cells.tiles[at % cells.num_tiles()];
        float reach = -CUDART_INF_F;
        for (u64 members = tile.members; members; members &= members - 1)
            reach = max(reach, cells.reach(tile.first + __ffsll(members) - 1, at / cells.num_tiles()));
        cells.reaches[at] = reach;
    });
}

}  // namespace

size_t cells_bytes(size_t count, size_t dimensions, size_t num_cells) {
    const size_t padded = count + kTilePoints, tiles = padded / kTilePoints + num_cells;
    return padded * (2 * (dimensions + kChunk) + 16) + tiles * sizeof(Tile) +
           num_cells * (4 * (padded + tiles + 1) + 8 * (dimensions + num_cells)) + (1 << 20);
}

void sort_into_cells(DevicePoints& points, const double* centres, size_t num_cells, int32_t* ids) {
    Cells cells{reinterpret_cast<const double*>(points.words.get()), int(points.count), int(points.width),
                int(num_cells), 1};
    const size_t padded = cells.padded(), vectors = padded * cells.chunks() * kVectors;
    Arena arena(cells_bytes(points.count, points.width, num_cells));
    cells.ids = arena.take<int>(padded), cells.places = arena.take<int>(padded);
    cells.cell = arena.take<int>(padded), cells.norms = arena.take<float>(padded);
    cells.directions = arena.take<uint4>(vectors), cells.leans = arena.take<float>(num_cells * padded);
    cells.starts = arena.take<int>(num_cells + 1),
    cells.centres = arena.take<double>(num_cells * points.width);
    cells.apart = arena.take<double>(num_cells * num_cells),
    cells.tiles = arena.take<Tile>(cells.num_tiles());
    cells.reaches = arena.take<float>(num_cells * cells.num_tiles());

    upload(cells.centres, centres, num_cells * points.width);
    fill_bytes(cells.directions, vectors, 0);
    for_each(cells.count, [=] __device__(size_t point) { cells.ids[point] = point, cells.cell[point] = 0; });
    cells.scale = kLongest / longest_offset(cells);
    describe(cells);
    for (int step = 0; step < kSteps; ++step) {
        sort_by_nearest(cells);
        move_centres(cells);
        describe(cells);
    }
    find_reaches(cells);
    download(ids, cells.ids, points.count);
    points.sorted = std::make_shared<SortedPoints>(SortedPoints{std::move(arena), cells});
}

}  // namespace tallytree
