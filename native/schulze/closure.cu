// Links in, strongest paths out, in place: blocked Floyd–Warshall, n³ cells.
//
// A round takes one tile's worth of pivots. It closes the pivots' own tile, extends the pivots' rows through
// it, and then extends every other tile from a snapshot of the pivots' columns, like a matrix product with
// max for + and min for ×. A word holds two 16-bit cells or one 32-bit cell.
//
// The first two steps are short and serial, so they run one round ahead on a stream of their own, while the
// third step of the round before fills the card.
#include <cuda_pipeline_primitives.h>

#include "common/launch.cuh"
#include "schulze/matrix.h"

namespace tallytree {

namespace {

// Each thread keeps this many rows, and as many columns, in registers.
constexpr int kOwn = 8;
// Pivots in each of the two stages of shared memory.
constexpr int kDepth = 16;

template <class Cell>
struct Word;

template <>
struct Word<u16> {
    static constexpr int kCells = 2;
    __device__ static u32 spread(u32 word, int cell) { return __byte_perm(word, 0, cell ? 0x3232 : 0x1010); }
    __device__ static u32 weaker(u32 a, u32 b) { return __vminu2(a, b); }
    __device__ static u32 stronger(u32 a, u32 b) { return __vmaxu2(a, b); }
    __device__ static u32 strongest(u32 a, u32 b, u32 c) { return __vimax3_u16x2(a, b, c); }
};

template <>
struct Word<u32> {
    static constexpr int kCells = 1;
    __device__ static u32 spread(u32 word, int) { return word; }
    __device__ static u32 weaker(u32 a, u32 b) { return min(a, b); }
    __device__ static u32 stronger(u32 a, u32 b) { return max(a, b); }
    __device__ static u32 strongest(u32 a, u32 b, u32 c) { return __vimax3_u32(a, b, c); }
};

// A word as `extend` holds it in registers.
template <class Cell>
struct Held {
    Held() = default;
    __device__ explicit Held(u32 word) : cells(word) {}
    __device__ u32 word() const { return cells; }

    // Takes the paths through two pivots, where they are stronger. `to` is spread over its word.
    __device__ void widen(u32 to_first, Held from_first, u32 to_second, Held from_second) {
        using W = Word<Cell>;
        cells = W::strongest(cells, W::weaker(to_first, from_first.cells),
                             W::weaker(to_second, from_second.cells));
    }

    u32 cells;
};

// Cards before Hopper have no minimum or maximum of 16-bit pairs, and imitating them spills registers. There
// each cell has the upper half of a register of its own. The lower half cannot change which cell is stronger.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
template <>
struct Held<u16> {
    Held() = default;
    __device__ explicit Held(u32 word) : low(word << 16), high(word) {}
    __device__ u32 word() const { return __byte_perm(low.cells, high.cells, 0x7632); }

    __device__ void widen(u32 to_first, Held from_first, u32 to_second, Held from_second) {
        low.widen(to_first, from_first.low, to_second, from_second.low);
        high.widen(to_first, from_first.high, to_second, from_second.high);
    }

    Held<u32> low, high;
};
#endif

template <class Cell, int kTile>
struct Shape {
    static constexpr int kSide = kTile / kOwn;  // threads along each side of a tile
    static constexpr int kBlock = kSide * kSide;
    static constexpr int kRowWords = kTile / Word<Cell>::kCells;
    static constexpr int kOwnWords = kOwn / Word<Cell>::kCells;
    // As many blocks on a multiprocessor as its registers allow.
    static constexpr int kResident = (kOwnWords * sizeof(Held<Cell>) == 16 ? 768 : 512) / kBlock;
};

__device__ inline void copy_four(u32* to, const u32* from) {
    *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
}

template <class Cell>
__device__ void copy_four(Held<Cell>* to, const u32* from) {
    const uint4 words = *reinterpret_cast<const uint4*>(from);
    to[0] = Held<Cell>(words.x), to[1] = Held<Cell>(words.y);
    to[2] = Held<Cell>(words.z), to[3] = Held<Cell>(words.w);
}

template <class Cell>
__device__ void copy_four(u32* to, const Held<Cell>* from) {
    *reinterpret_cast<uint4*>(to) = {from[0].word(), from[1].word(), from[2].word(), from[3].word()};
}

template <class Cell, int kTile>
__global__ void __launch_bounds__(Shape<Cell, kTile>::kBlock)
    close_pivots(Cell* cells, size_t pitch, int round) {
    using S = Shape<Cell, kTile>;
    using W = Word<Cell>;
    __shared__ __align__(16) u32 into[2][kTile], out_of[2][S::kRowWords];
    const int x = threadIdx.x % S::kSide, y = threadIdx.x / S::kSide;
    Cell* corner = cells + (size_t(round) * kTile + y * kOwn) * pitch + round * kTile + x * kOwn;
    __align__(16) u32 own[kOwn][S::kOwnWords];
#pragma unroll
    for (int r = 0; r < kOwn; ++r)
#pragma unroll
        for (int w = 0; w < S::kOwnWords; w += 4)
            copy_four(own[r] + w, reinterpret_cast<u32*>(corner + r * pitch) + w);

    for (int owner = 0; owner < S::kSide; ++owner) {
#pragma unroll
        for (int k = 0; k < kOwn; ++k) {
            u32 *to_pivot = into[k % 2] + y * kOwn, *from_pivot = out_of[k % 2] + x * S::kOwnWords;
            if (x == owner)
#pragma unroll
                for (int r = 0; r < kOwn; ++r) to_pivot[r] = W::spread(own[r][k / W::kCells], k % W::kCells);
            if (y == owner)
#pragma unroll
                for (int w = 0; w < S::kOwnWords; ++w) from_pivot[w] = own[k][w];
            __syncthreads();
#pragma unroll
            for (int r = 0; r < kOwn; ++r)
#pragma unroll
                for (int w = 0; w < S::kOwnWords; ++w)
                    own[r][w] = W::stronger(own[r][w], W::weaker(to_pivot[r], from_pivot[w]));
        }
    }
#pragma unroll
    for (int r = 0; r < kOwn; ++r)
#pragma unroll
        for (int w = 0; w < S::kOwnWords; w += 4)
            copy_four(reinterpret_cast<u32*>(corner + r * pitch) + w, own[r] + w);
}

// The pivots' columns as [row tile][pivot][row], each cell spread over a word, ready for shared memory.
template <class Cell, int kTile>
void snapshot_columns(const Cell* cells, size_t pitch, int round, u32* columns, cudaStream_t stream) {
    using W = Word<Cell>;
    constexpr int kPerLoad = 4 * W::kCells;
    auto copy = [=] __device__(size_t index) {
        size_t row = index % pitch, first = index / pitch * kPerLoad;
        __align__(16) u32 words[4];
        copy_four(words, reinterpret_cast<const u32*>(cells + row * pitch + round * kTile + first));
#pragma unroll
        for (int k = 0; k < kPerLoad; ++k)
            columns[(row / kTile * kTile + first + k) * kTile + row % kTile] =
                W::spread(words[k / W::kCells], k % W::kCells);
    };
    for_each(pitch * (kTile / kPerLoad), copy, stream);
}

enum class Tiles { pivot_rows, next_pivots, others };

template <class Cell, int kTile>
__global__ void __launch_bounds__(Shape<Cell, kTile>::kBlock, Shape<Cell, kTile>::kResident)
    extend(Cell* cells, size_t pitch, const u32* columns, int round, Tiles tiles) {
    using S = Shape<Cell, kTile>;
    using W = Word<Cell>;
    const int next = round + 1;
    int i = blockIdx.y, j = blockIdx.x;
    if (tiles == Tiles::pivot_rows) {
        if (j == round) return;
        i = round;
    } else if (tiles == Tiles::next_pivots) {  // their rows, and then their columns
        if (i == 0) i = next;
        else if (j == round || j == next) return;
        else i = j, j = next;
    } else if (i == round || i == next || j == next) {
        return;
    }

    __shared__ __align__(16) u32 into[2][kDepth][kTile], out_of[2][kDepth][S::kRowWords];
    constexpr int kLoadsPerRow = S::kRowWords / 4, kRowsPerLoad = S::kBlock / kLoadsPerRow;
    const size_t words = pitch / W::kCells;
    const int load_row = threadIdx.x / kLoadsPerRow, load_word = threadIdx.x % kLoadsPerRow * 4;
    u32* column_of_tiles = reinterpret_cast<u32*>(cells) + j * S::kRowWords;
    const u32* next_into = columns + size_t(i) * kTile * kTile + threadIdx.x * 4;
    const u32* next_out_of = column_of_tiles + (size_t(round) * kTile + load_row) * words + load_word;
    auto fetch = [&](int stage) {
#pragma unroll
        for (int at = 0; at < kDepth * kTile; at += S::kBlock * 4, next_into += S::kBlock * 4)
            __pipeline_memcpy_async(&into[stage][0][0] + at + threadIdx.x * 4, next_into, 16);
#pragma unroll
        for (int row = 0; row < kDepth; row += kRowsPerLoad, next_out_of += kRowsPerLoad * words)
            __pipeline_memcpy_async(&out_of[stage][row + load_row][load_word], next_out_of, 16);
        __pipeline_commit();
    };
    fetch(0);

    // A thread's words lie in runs of four, a whole row of threads apart, which keeps the banks apart.
    const int x = threadIdx.x % S::kSide, y = threadIdx.x / S::kSide;
    u32* corner = column_of_tiles + (size_t(i) * kTile + y * kOwn) * words + x * 4;
    Held<Cell> own[kOwn][S::kOwnWords];
#pragma unroll
    for (int r = 0; r < kOwn; ++r)
#pragma unroll
        for (int w = 0; w < S::kOwnWords; w += 4) copy_four(own[r] + w, corner + r * words + w * S::kSide);

#pragma unroll 1
    for (int step = 0; step < kTile / kDepth; ++step) {
        const int stage = step % 2;
        __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < kTile / kDepth) fetch(stage ^ 1);
#pragma unroll
        for (int k = 0; k < kDepth; k += 2) {  // two pivots at once, for the three-way maximum
            __align__(16) u32 a[2][kOwn];
            Held<Cell> b[2][S::kOwnWords];
#pragma unroll
            for (int h = 0; h < 2; ++h) {
#pragma unroll
                for (int r = 0; r < kOwn; r += 4) copy_four(a[h] + r, &into[stage][k + h][y * kOwn + r]);
#pragma unroll
                for (int w = 0; w < S::kOwnWords; w += 4)
                    copy_four(b[h] + w, &out_of[stage][k + h][x * 4 + w * S::kSide]);
            }
#pragma unroll
            for (int r = 0; r < kOwn; ++r)
#pragma unroll
                for (int w = 0; w < S::kOwnWords; ++w) own[r][w].widen(a[0][r], b[0][w], a[1][r], b[1][w]);
        }
    }
#pragma unroll
    for (int r = 0; r < kOwn; ++r)
#pragma unroll
        for (int w = 0; w < S::kOwnWords; w += 4) copy_four(corner + r * words + w * S::kSide, own[r] + w);
}

template <class Cell, int kTile>
void close_tiles(Cell* cells, size_t pitch, const Advance& advance) {
    constexpr int kBlock = Shape<Cell, kTile>::kBlock;
    const int rounds = pitch / kTile;
    const int rounds_per_report = int(kCellsPerReport / pitch / pitch / kTile) + 1;
    Buffer<u32> snapshots(2 * pitch * kTile);
    Stream ahead = make_stream(true), bulk = make_stream();
    Event prepared = make_event(), extended = make_event();
    auto columns = [&](int round) { return snapshots.get() + round % 2 * pitch * kTile; };
    auto launch = [&](Tiles tiles, int rows, int round, const Stream& stream) {
        extend<Cell, kTile>
            <<<dim3(rounds, rows), kBlock, 0, stream.get()>>>(cells, pitch, columns(round), round, tiles);
    };

    for (int round = 0; round < rounds; ++round) {
        close_pivots<Cell, kTile><<<1, kBlock, 0, ahead.get()>>>(cells, pitch, round);
        snapshot_columns<Cell, kTile>(cells, pitch, round, columns(round), ahead.get());
        launch(Tiles::pivot_rows, 1, round, ahead);
        check(cudaEventRecord(prepared.get(), ahead.get()));
        check(cudaStreamWaitEvent(ahead.get(), extended.get()));  // the round before
        if (round + 1 < rounds) launch(Tiles::next_pivots, 2, round, ahead);
        check(cudaStreamWaitEvent(bulk.get(), prepared.get()));
        launch(Tiles::others, rounds, round, bulk);
        check(cudaGetLastError());
        check(cudaEventRecord(extended.get(), bulk.get()));
        if ((round + 1) % rounds_per_report == 0) {
            check(cudaEventSynchronize(prepared.get()));  // leaves the card a round to work on
            advance(double(round) / rounds);
        }
    }
}

}  // namespace

void close(DeviceMatrix& links, int tile_size, const Advance& advance) {
    if (tile_size != 64 && tile_size != 128) throw std::invalid_argument("tiles are built for 64 and 128");
    with_width<u16, u32>(links.cell_bytes, [&](auto cell) {
        using Cell = decltype(cell);
        (tile_size == 64 ? close_tiles<Cell, 64> : close_tiles<Cell, 128>)(links.as<Cell>(), links.pitch,
                                                                           advance);
    });
    clear_diagonal(links);
    check(cudaDeviceSynchronize());
    advance(1.0);
}

}  // namespace tallytree
