// Euclidean neighbours in many dimensions: tensor cores rule out nearly all pairs, and float64 settles the
// rest. cells.cuh has the terms.
//
// A block of queries starts in its own cell and goes round all tiles. It skips a tile if each query lies too
// far from it along the line between their centres. In many dimensions a cell is far thinner along one line
// than its radius says.
#include <cuda_pipeline.h>

#include "points/cells.cuh"

namespace tallytree {

namespace {

// A warp keeps 32 queries in registers, kChunk dimensions at a time. A thread has 4 rows of 16 points each.
constexpr int kRows = 128, kColumns = kTilePoints / 4;
constexpr int kQuarters = 4, kFragments = 4;  // in each quarter of a chunk: 16 queries × 16 dimensions
// A third block on a multiprocessor would spill registers, and take from the cache that holds the queries.
constexpr int kBlocksAtOnce = 2;
constexpr int kPlanned = 32;  // tiles at a time

// Half precision moves a direction by at most 2⁻¹¹, and so a product of two by twice that.
constexpr float kRounding = 2.02 / (1 << 11);

// What a sum over the dimensions may lose in float64.
__device__ double finely_lost(const Cells& cells) { return 0x1p-51 * (cells.dimensions + 8); }

// No pair that is truly longer than this, when scaled, has a length of `key` or less.
__device__ double longest_within(const Cells& cells, double key) {
    return (key * (1 + finely_lost(cells)) + kUnderflow) * cells.scale;
}

__device__ double length_between(const Cells& cells, int a, int b) {
    const double *own = cells.row(a), *other = cells.row(b);
    double sum = 0;
    if (cells.dimensions % 2 == 0) {
#pragma unroll 16
        for (int k = 0; k < cells.dimensions; k += 2) {
            const double2 x = __ldg(reinterpret_cast<const double2*>(own + k));
            const double2 y = __ldg(reinterpret_cast<const double2*>(other + k));
            sum = with_term(with_term(sum, x.x - y.x, true), x.y - y.y, true);
        }
    } else {
#pragma unroll 16
        for (int k = 0; k < cells.dimensions; ++k)
            sum = with_term(sum, __ldg(own + k) - __ldg(other + k), true);
    }
    return sqrt(sum);
}

// A thread's products, as `multiply` leaves them: [16 queries][8 points][2 rows × 2 columns].
using Sums = float[2][kTilePoints / 8][4];

// sums += 16 queries × 8 points over 16 dimensions.
__device__ void multiply(float (&sums)[4], uint4 a, u32 b0, u32 b1) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    auto half_of_it = [&](u32 upper, u32 lower, u32 b) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(upper), "r"(lower), "r"(b));
    };
    half_of_it(a.x, a.y, b0);
    half_of_it(a.z, a.w, b1);
#endif
}

struct Stage {
    uint4 directions[kTilePoints * kVectors];
    float norms[kTilePoints];
    int component[kTilePoints];

    __device__ void fetch(const Cells& cells, const int* components, int first, int chunk) {
        const uint4* from = cells.chunk_of(first, chunk) + threadIdx.x;
#pragma unroll
        for (int at = 0; at < kTilePoints * kVectors; at += kRows)
            __pipeline_memcpy_async(directions + threadIdx.x + at, from + at, sizeof(uint4));
        if (const int at = 4 * threadIdx.x; at < kTilePoints) {
            __pipeline_memcpy_async(norms + at, cells.norms + first + at, sizeof(uint4));
            __pipeline_memcpy_async(component + at, components + first + at, sizeof(uint4));
        }
        __pipeline_commit();
    }
};

struct alignas(16) Row {
    const float* leans;  // to the query's cell
    int component;
    float norm;
};

// Apart from the kernel, so that its registers are not those of the tiles.
__device__ __noinline__ void drain(Lists<kRows>& lists, const Cells& cells, const Queries& queries) {
    lists.drain(
        queries, [&](int query, int point, double) { return length_between(cells, query, point); },
        [&](int point) { return cells.ids[point]; });
}

// Puts those of the next tiles that some query needs into `planned`, and returns their number. What a query
// skips lowers its floor, and that is mostly well above its bound.
__device__ int plan(Tile (&planned)[kPlanned], const Cells& cells, int query, double bound, double& worst,
                    int home, int done) {
    auto number_of = [&](int at) {
        const int number = home + min(done + at, cells.num_tiles() - 1);
        return number < cells.num_tiles() ? number : number - cells.num_tiles();
    };
    const int cell = cells.cell[query];
    float gaps[kPlanned], least_skipped = CUDART_INF_F;
#pragma unroll
    for (int at = 0; at < kPlanned; ++at) {
        const int number = number_of(at), other = cells.tiles[number].cell;
        const float apart = cells.between(cell, other);
        const float reach = cells.reaches[size_t(cell) * cells.num_tiles() + number];
        gaps[at] = apart * (1 - cells.lost()) - __fdividef(cells.reach(query, other) + reach, apart);
    }
    const float limit = __double2float_ru(longest_within(cells, min(worst, bound)));
    u32 needed = 0;
#pragma unroll
    for (int at = 0; at < kPlanned; ++at)
        if (__syncthreads_or(gaps[at] < limit && done + at < cells.num_tiles())) needed |= 1u << at;
        else if (done + at < cells.num_tiles()) least_skipped = min(least_skipped, gaps[at]);
    worst = min(worst, max(least_skipped / cells.scale - kUnderflow, bound));
    if (const int at = threadIdx.x; at < kPlanned && needed >> at & 1)
        planned[__popc(needed & ((1u << at) - 1))] = cells.tiles[number_of(at)];
    __syncthreads();
    return __popc(needed);
}

// A pair is longer than `worst` where q'·x' + lean(x, a) is below this.
__device__ float least_product(const Cells& cells, double apart, float lean, double worst) {
    const double length = longest_within(cells, worst);
    return __double2float_rd((apart * apart * (1 - finely_lost(cells)) - length * fabs(length)) / 2 - lean);
}

// A bit for each of this thread's pairs that may matter. Each lane brings the least product of its own query.
__device__ u64 passing(const Sums& sums, Tile tile, const Stage& stage, const Row* rows, float own_least) {
    const int first = kColumns * (threadIdx.x % 4);
    float totals[4][kColumns], most[4], least[4];
    bool is_any = false;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
        const Row row = rows[8 * r];
        alignas(16) float leans[kColumns];
        most[r] = -CUDART_INF_F;
#pragma unroll
        for (int c = 0; c < kColumns; ++c) {
            if (c % 4 == 0)
                reinterpret_cast<float4&>(leans[c]) =
                    __ldg(reinterpret_cast<const float4*>(row.leans + tile.first + first + c));
            totals[r][c] =
                sums[r / 2][c / 2][r % 2 * 2 + c % 2] * stage.norms[first + c] * row.norm + leans[c];
            most[r] = max(most[r], totals[r][c]);
        }
        least[r] = __shfl_sync(~0u, own_least, threadIdx.x % kWarp / 4 + 8 * r);
        is_any |= most[r] >= least[r];
    }
    if (!is_any) return 0;
    u64 passed = 0;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
        if (most[r] < least[r]) continue;
        u32 bits = 0;
#pragma unroll
        for (int c = 0; c < kColumns; ++c)
            if ((totals[r][c] >= least[r]) & (stage.component[first + c] != rows[8 * r].component))
                bits |= 1 << c;
        passed |= (bits & tile.members >> first) << kColumns * r;
    }
    return passed;
}

// A thread copies its part of the queries in the order in which `multiply` takes it, with rows 8 apart in
// turn. A product does not depend on the order of the dimensions, so each thread takes its own as they lie.
__device__ void copy_fragments(uint4* to, const Cells& cells, const int* queries) {
    for (int vector = threadIdx.x % 4; vector < cells.chunks() * kVectors; vector += 4)
        for (int row = 0; row < kWarp; row += 16, to += 2 * kRows) {
            const uint4 upper = cells.direction(queries[row], vector);
            const uint4 lower = cells.direction(queries[row + 8], vector);
            to[0] = {upper.x, lower.x, upper.y, lower.y}, to[kRows] = {upper.z, lower.z, upper.w, lower.w};
        }
}

__global__ void __launch_bounds__(kRows, kBlocksAtOnce)
    search(const __grid_constant__ Cells cells, const __grid_constant__ Queries queries, uint4* fragments) {
    __shared__ Stage stages[2];
    __shared__ Lists<kRows> lists;
    __shared__ Row rows[kRows];
    __shared__ Tile planned[kPlanned];
    const int group = threadIdx.x % kWarp / 4, member = threadIdx.x % 4, chunks = cells.chunks();
    const int top = threadIdx.x / kWarp * kWarp + group;  // this thread's rows are top + 8 r
    lists.start(queries);
    const int query = lists.query[threadIdx.x], cell = cells.cell[query],
              home_cell = cells.cell[lists.query[0]];
    const int home = cells.starts[home_cell] / kTilePoints + home_cell;
    const Row& mine =
        rows[threadIdx.x] = {cells.leans_to(cell), queries.component[query], cells.norms[query]};
    double& worst = lists.worst[threadIdx.x];
    fragments += size_t(blockIdx.x) * chunks * kVectors * kRows + threadIdx.x;
    copy_fragments(fragments, cells, lists.query + top);

    for (int done = 0; done < cells.num_tiles(); done += kPlanned) {
        const int needed = plan(planned, cells, query, queries.bounds[mine.component], worst, home, done);
        if (needed == 0) continue;
        uint4 own[kQuarters][kFragments];
        auto load_own = [&](int chunk, int quarter) {
            const uint4* from = fragments + size_t(chunk) * kVectors * kRows;
#pragma unroll
            for (int at = 0; at < kFragments; ++at)
                own[quarter][at] = from[(quarter * kFragments + at) * kRows];
        };
        stages[0].fetch(cells, queries.component, planned[0].first, 0);
#pragma unroll
        for (int quarter = 0; quarter < kQuarters; ++quarter) load_own(0, quarter);

        // The chunks are taken up and down in turn, so each tile starts with the one that is in the
        // registers.
        for (int place = 0, turn = 0, chunk = 0, way = 1; place < needed; ++place, way = -way) {
            const Tile tile = planned[place];
            const double apart = cells.between(cell, tile.cell);
            const float own_lean = cells.leans_to(tile.cell)[query];
            for (int at = 0; at < kTilePoints; at += 32)  // each line of the cache
                asm volatile("prefetch.global.L1 [%0];" ::"l"(mine.leans + tile.first + at));
            Sums sums;  // each starts from the most that it can lose
#pragma unroll
            for (int at = 0; at < kTilePoints; ++at)
                sums[at / 32][at / 4 % 8][at % 4] = kRounding + 2 * cells.lost();
            for (int step = 1; step <= chunks; ++step, turn ^= 1) {
                __pipeline_wait_prior(0);
                __syncthreads();
                if (step < chunks) stages[turn ^ 1].fetch(cells, queries.component, tile.first, chunk += way);
                else if (place + 1 < needed)
                    stages[turn ^ 1].fetch(cells, queries.component, planned[place + 1].first, chunk);
#pragma unroll
                for (int quarter = 0; quarter < kQuarters; ++quarter) {
                    const uint4* points =
                        stages[turn].directions +
                        Cells::place_of(group / 2 * kColumns + group % 2, 4 * quarter + member);
#pragma unroll
                    for (int n = 0; n < kTilePoints / 8; ++n) {
                        const uint4 b = points[2 * n * kVectors];
#pragma unroll
                        for (int m = 0; m < 2; ++m) {
                            multiply(sums[m][n], own[quarter][2 * m], b.x, b.y);
                            multiply(sums[m][n], own[quarter][2 * m + 1], b.z, b.w);
                        }
                    }
                    if (step < chunks) load_own(chunk, quarter);
                }
            }

            const float least = least_product(cells, apart, own_lean, worst);
            for (u64 waiting = passing(sums, tile, stages[turn ^ 1], rows + top, least);;) {
                bool due = false;
                for (; waiting; waiting &= waiting - 1) {
                    const int at = __ffsll(waiting) - 1;
                    if (!lists.push(top + at / kColumns * 8, tile.first + kColumns * member + at % kColumns,
                                    0, due))
                        break;
                }
                if (!__syncthreads_or(due)) break;
                drain(lists, cells, queries);
            }
        }
    }
    drain(lists, cells, queries);
    lists.finish(queries);
}

}  // namespace

void search_by_filter(const DevicePoints& points, const Queries& queries) {
    const Cells& cells = points.sorted->cells;
    const size_t blocks = ceil_div(queries.count, kRows);
    Buffer<uint4> fragments(blocks * kRows * cells.chunks() * kVectors);
    search<<<blocks, kRows>>>(cells, queries, fragments.get());
    for_each(queries.count * queries.wanted, [=] __device__(size_t at) {
        if (int& id = queries.nearest[at]; id >= 0) id = cells.places[id];
    });
}

}  // namespace tallytree
