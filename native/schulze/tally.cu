// Marks in, pairwise counts out. Ballots stream through in batches, so memory does not grow with voters.
//
// The dense tally compares all pairs on every ballot, voters × n² cells, in register tiles. The sparse tally
// visits the pairs of marks alone. Where the unranked come last, it credits each ranked candidate with a win
// over everybody, and takes back the wins over those who are not below it.
//
// Where every ballot ranks everyone without a tie, half of the counts follow from the other half.
#include <climits>

#include "common/transfer.cuh"
#include "schulze/matrix.h"

namespace tallytree {

namespace {

constexpr int kTile = DeviceMatrix::kPadding, kOwn = 8, kSide = kTile / kOwn;
// Ballots in shared memory at a time.
constexpr int kDepth = 16;
// Each batch costs one pass over the matrix, which this many places make small beside the comparisons.
constexpr size_t kPlacesPerBatch = size_t(1) << 27;
// Few candidates make few tiles, so ballots are shared out until there are this many blocks.
constexpr size_t kEnoughBlocks = 2048;
constexpr int kNoOpinion = -1;

// Marks on the card. Offsets are as on the host, so `first_mark` is where `choices` and `places` begin.
struct Batch : Marks {
    int64_t first_mark;

    __device__ int64_t ballot_of(size_t mark) const {
        size_t low = 0;
        for (size_t span = ballots; span > 1; span -= span / 2)
            if (offsets[low + span / 2] - first_mark <= int64_t(mark)) low += span / 2;
        return low;
    }
};

// No count passes its cell's range, so adding to the whole word never carries into its neighbour.
__device__ inline void add(u16* cells, size_t index, u32 amount) {
    atomicAdd(reinterpret_cast<u32*>(cells) + index / 2, amount << index % 2 * 16);
}
template <class Cell>
__device__ void add(Cell* cells, size_t index, Cell amount) {
    atomicAdd(cells + index, amount);
}

// `codes` is [ballot][candidate]: the place plus 1, or 0 for unranked, or -1 for no opinion.
template <class Cell>
__global__ void __launch_bounds__(kSide* kSide, sizeof(Cell) == 8 ? 1 : 2)
    compare(Cell* cells, size_t size, size_t pitch, const int* codes, const int64_t* counts, int ballots,
            int ballots_per_block, bool unranked_last, bool upper_half, size_t first_tile) {
    using Sum = std::conditional_t<sizeof(Cell) == 8, u64, u32>;
    // A ballot prefers a to b where other[b] + minus_own[a] is above 0.
    __shared__ __align__(16) int minus_own[kDepth][kTile], other[kDepth][kTile];
    __shared__ Sum weight[kDepth];
    constexpr int kWorst = INT_MAX / 2;
    const int x = threadIdx.x % kSide, y = threadIdx.x / kSide;
    const size_t top = (first_tile + blockIdx.y) * kTile, left = size_t(blockIdx.x) * kTile;
    if (upper_half && left < top) return;
    const int begin = blockIdx.z * ballots_per_block, end = min(ballots, begin + ballots_per_block);
    Sum sums[kOwn][kOwn] = {};

    for (int first = begin; first < end; first += kDepth) {
        __syncthreads();
#pragma unroll
        for (int at = 0; at < kDepth * kTile; at += kSide * kSide) {
            int k = (at + threadIdx.x) / kTile, lane = threadIdx.x % kTile;
            const int* ballot = codes + size_t(min(first + k, end - 1)) * pitch;
            int own = ballot[top + lane], theirs = ballot[left + lane];
            minus_own[k][lane] = own > 0 ? -own : -kWorst;
            other[k][lane] = theirs == 0 && unranked_last ? kWorst : theirs;
        }
        if (threadIdx.x < kDepth)
            weight[threadIdx.x] = first + threadIdx.x < end ? counts[first + threadIdx.x] : 0;
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < kDepth; ++k) {
            int a[kOwn], b[kOwn];
#pragma unroll
            for (int r = 0; r < kOwn; ++r) {
                a[r] = minus_own[k][y * kOwn + r];
                b[r] = other[k][r / 4 * (kTile / 2) + x * 4 + r % 4];
            }
#pragma unroll
            for (int r = 0; r < kOwn; ++r)
#pragma unroll
                for (int c = 0; c < kOwn; ++c)
                    sums[r][c] += weight[k] * u32(__viaddmin_s32_relu(a[r], b[c], 1));
        }
    }
#pragma unroll
    for (int r = 0; r < kOwn; ++r)
#pragma unroll
        for (int c = 0; c < kOwn; ++c) {
            size_t column = left + c / 4 * (kTile / 2) + x * 4 + c % 4;
            if (sums[r][c] && column < size) add(cells, (top + y * kOwn + r) * pitch + column, sums[r][c]);
        }
}

template <class Cell>
void tally_dense(DeviceMatrix& matrix, Batch batch, size_t num_marks, int* codes, bool unranked_last,
                 bool upper_half, const Advance& advance) {
    const size_t pitch = matrix.pitch, tiles = pitch / kTile;
    fill_bytes(codes, batch.ballots * pitch, 0);
    for_each(num_marks, [=] __device__(size_t mark) {
        int place = batch.places[mark];
        codes[batch.ballot_of(mark) * pitch + batch.choices[mark]] = place == kNoOpinion ? -1 : place + 1;
    });
    size_t per_block = ceil_div(batch.ballots, ceil_div(kEnoughBlocks, tiles * tiles) * kDepth) * kDepth;
    const size_t band = size_t(kCellsPerReport / batch.ballots / pitch / kTile) + 1;  // rows of tiles
    for (size_t first = 0; first < tiles; first += band) {
        if (first > 0) {
            check(cudaDeviceSynchronize());
            advance(double(first) / tiles);
        }
        dim3 blocks(tiles, std::min(band, tiles - first), ceil_div(batch.ballots, per_block));
        compare<<<blocks, kSide * kSide>>>(matrix.as<Cell>(), matrix.size, pitch, codes, batch.counts,
                                           batch.ballots, per_block, unranked_last, upper_half, first);
        check(cudaGetLastError());
    }
}

template <class Cell>
void tally_sparse(DeviceMatrix& matrix, Batch batch, size_t num_marks, u64* ranked, bool unranked_last) {
    Cell* cells = matrix.as<Cell>();
    const size_t pitch = matrix.pitch;
    for_each(num_marks, [=] __device__(size_t mark) {
        const int choice = batch.choices[mark], place = batch.places[mark];
        if (place == kNoOpinion) return;
        const int64_t ballot = batch.ballot_of(mark), end = batch.offsets[ballot + 1] - batch.first_mark;
        const Cell voters = batch.counts[ballot];
        atomicAdd(ranked + choice, u64(voters));
        for (int64_t rival = batch.offsets[ballot] - batch.first_mark; rival < end; ++rival)
            if ((batch.places[rival] > place) != unranked_last)
                add(cells, choice * pitch + batch.choices[rival],
                    std::conditional_t<sizeof(Cell) == 2, u32, Cell>(voters));
    });
}

template <class Cell>
void credit_the_ranked(DeviceMatrix& matrix, const u64* ranked) {
    Cell* cells = matrix.as<Cell>();
    const size_t size = matrix.size, pitch = matrix.pitch;
    for_each(size * pitch, [=] __device__(size_t index) {
        if (index % pitch < size) cells[index] = ranked[index / pitch] - cells[index];
    });
}

// Fills in the tiles below the diagonal, a square of kWarp × kWarp cells for each block.
template <class Cell>
__global__ void __launch_bounds__(kThreads) mirror(Cell* cells, size_t size, size_t pitch, Cell voters) {
    __shared__ Cell square[kWarp][kWarp + 2];
    const size_t top = size_t(blockIdx.y) * kWarp, left = size_t(blockIdx.x) * kWarp;
    if (left / kTile >= top / kTile) return;
    const int x = threadIdx.x % kWarp;
    for (int y = threadIdx.x / kWarp; y < kWarp; y += kThreads / kWarp)
        square[y][x] = cells[(left + y) * pitch + top + x];
    __syncthreads();
    for (int y = threadIdx.x / kWarp; y < kWarp && top + y < size; y += kThreads / kWarp)
        cells[(top + y) * pitch + left + x] = voters - square[x][y];
}

template <class Cell>
void tally_batches(DeviceMatrix& matrix, const Marks& marks, bool unranked_last, bool sparse, bool upper_half,
                   const Advance& advance) {
    // A ballot has no more marks than the matrix has columns, so no batch has more marks than places.
    const size_t most_marks = std::min<size_t>(kPlacesPerBatch, marks.offsets[marks.ballots]);
    const size_t most_ballots = std::min(marks.ballots, kPlacesPerBatch / (sparse ? kTile : matrix.pitch));
    Buffer<int64_t> offsets(most_ballots + 1), counts(most_ballots);
    Buffer<int32_t> choices(most_marks), places(most_marks), codes(sparse ? 0 : most_ballots * matrix.pitch);
    Buffer<u64> ranked(matrix.size);
    fill_bytes(ranked.get(), matrix.size, 0);

    for (size_t first = 0; first < marks.ballots;) {
        const int64_t* begin = marks.offsets + first;
        const int64_t* end = begin + std::min(most_ballots, marks.ballots - first);
        const size_t ballots = std::upper_bound(begin, end + 1, *begin + int64_t(most_marks)) - begin - 1;
        const size_t num_marks = begin[ballots] - *begin;
        upload(offsets.get(), begin, ballots + 1);
        upload(counts.get(), marks.counts + first, ballots);
        upload(choices.get(), marks.choices + *begin, num_marks);
        upload(places.get(), marks.places + *begin, num_marks);
        Batch batch{{offsets.get(), choices.get(), places.get(), counts.get(), ballots}, *begin};
        auto within_batch = [&](double done) { advance((first + done * ballots) / marks.ballots); };
        if (sparse) tally_sparse<Cell>(matrix, batch, num_marks, ranked.get(), unranked_last);
        else
            tally_dense<Cell>(matrix, batch, num_marks, codes.get(), unranked_last, upper_half, within_batch);
        first += ballots;
        if (first == marks.ballots && sparse && unranked_last) credit_the_ranked<Cell>(matrix, ranked.get());
        check(cudaDeviceSynchronize());
        advance(double(first) / marks.ballots);
    }
}

}  // namespace

DeviceMatrix tally(const Marks& marks, size_t size, int cell_bytes, bool unranked_last, bool sparse,
                   uint64_t strict_voters, const Advance& advance) {
    DeviceMatrix matrix(size, cell_bytes);
    with_width<u16, u32, u64>(cell_bytes, [&](auto cell) {
        using Cell = decltype(cell);
        tally_batches<Cell>(matrix, marks, unranked_last, sparse, strict_voters > 0, advance);
        if (strict_voters == 0) return;
        const size_t squares = matrix.pitch / kWarp;
        mirror<Cell>
            <<<dim3(squares, squares), kThreads>>>(matrix.as<Cell>(), size, matrix.pitch, strict_voters);
        check(cudaDeviceSynchronize());
    });
    return matrix;
}

}  // namespace tallytree
