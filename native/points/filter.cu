// Euclidean neighbours in many dimensions: tensor cores rule out nearly all pairs, and float64 settles the
// rest.
//
// The points are centred, scaled and rounded to half precision. Rounding moves a point x by at most
// kRounding · |x|, and so changes a length by no more than both its ends have moved. A pair that matters is
// at most T long, so its far end has a norm of at most |query| + T, and the whole margin follows from the
// query alone. The products are exact in float32, and kAddition bounds what each addition loses.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include "common/transfer.cuh"
#include "points/lists.cuh"

namespace tallytree {

namespace {

// A warp keeps 32 queries in registers, kChunk dimensions at a time, and meets kPoints others at a time.
constexpr int kRows = 128, kPoints = kPointPadding, kChunk = 128;
constexpr int kVectors = kChunk / 8;  // of 16 bytes, in a row of a chunk
// A third block on a multiprocessor would spill registers, and take from the cache that holds the queries.
constexpr int kBlocksAtOnce = 2;

constexpr double kRounding = 1.01 / (1 << 11);
// Tensor cores truncate each term to 24 bits of the largest, and again after every four terms or more.
constexpr double kAddition = 1.5 / (1 << 23);
// The most by which a coordinate that is subnormal in half precision moves.
constexpr double kSmallest = 1.0 / (1 << 25);
// Squares of smaller differences underflow in float64, so a length may come out short by this much.
constexpr double kUnderflow = 1e-150;

struct Filtered {
    const double* exact;
    const uint4* halves;
    const float* half_squares;
    int count, dimensions, chunks;
    double scale;

    // A pair is longer than `worst` where its product, less the other point's half square, is below this.
    __device__ float least_product(int query, double worst) const {
        if (worst == CUDART_INF) return -CUDART_INF_F;
        const double square = 2.0 * half_squares[query], length = (worst + kUnderflow) * scale;
        const double smallest = 2 * kSmallest * sqrt(double(dimensions)), norm = sqrt(square) + smallest;
        const double reach = length + kRounding * (2 * norm + length) + smallest, far = norm + reach;
        return __double2float_rd((square - reach * reach) / 2 -
                                 1.5 * kAddition * (dimensions + 8) * far * far);
    }

    __device__ double length(int a, int b) const {
        const double *own = exact + size_t(a) * dimensions, *other = exact + size_t(b) * dimensions;
        double sum = 0;
        if (dimensions % 2 == 0) {
#pragma unroll 4
            for (int k = 0; k < dimensions; k += 2) {
                const double2 x = *reinterpret_cast<const double2*>(own + k);
                const double2 y = *reinterpret_cast<const double2*>(other + k);
                sum = with_term(with_term(sum, x.x - y.x, true), x.y - y.y, true);
            }
        } else {
            for (int k = 0; k < dimensions; ++k) sum = with_term(sum, own[k] - other[k], true);
        }
        return sqrt(sum);
    }
};

// sums += 16 queries × 8 points over 16 dimensions. `upper` and `lower` are rows 8 apart.
__device__ void multiply(float (&sums)[4], u32 upper0, u32 lower0, u32 upper1, u32 lower1, u32 b0, u32 b1) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper0), "r"(lower0), "r"(upper1), "r"(lower1), "r"(b0), "r"(b1));
#else
    auto half_of_it = [&](u32 upper, u32 lower, u32 b) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(upper), "r"(lower), "r"(b));
    };
    half_of_it(upper0, lower0, b0);
    half_of_it(upper1, lower1, b1);
#endif
}

struct Stage {
    uint4 halves[kPoints][kVectors];  // odd rows have their quarters swapped, which keeps the banks apart
    float half_squares[kPoints];
    int component[kPoints];

    __device__ void fetch(const Filtered& points, const int* components, int first, int chunk) {
        const int vector = threadIdx.x % kVectors;
#pragma unroll
        for (int step = 0; step < kPoints * kVectors / kRows; ++step) {
            const int row = step * (kRows / kVectors) + threadIdx.x / kVectors;
            const uint4* from = points.halves + (size_t(first + row) * points.chunks + chunk) * kVectors;
            __pipeline_memcpy_async(&halves[row][vector ^ row % 2 * 4], from + vector, sizeof(uint4));
        }
        if (const int at = 4 * threadIdx.x; at < kPoints) {
            __pipeline_memcpy_async(half_squares + at, points.half_squares + first + at, sizeof(uint4));
            __pipeline_memcpy_async(component + at, components + first + at, sizeof(uint4));
        }
        __pipeline_commit();
    }
};

struct Settled {
    Lists<kRows> lists;
    float least_products[kRows];
};

// Apart from the kernel, so that its registers are not those of the tiles.
__device__ __noinline__ void drain(Settled& settled, const Filtered& points, const Queries& queries) {
    auto& lists = settled.lists;
    lists.drain(
        queries, [&](int query, int point, double) { return points.length(query, point); },
        [&](int row) {
            settled.least_products[row] = lists.is_closed(queries, row)
                                              ? CUDART_INF_F
                                              : points.least_product(lists.query[row], lists.worst[row]);
        });
}

// A product does not depend on the order of the dimensions, so each thread takes its own as they lie.
__global__ void __launch_bounds__(kRows, kBlocksAtOnce)
    search(const __grid_constant__ Filtered points, const __grid_constant__ Queries queries) {
    __shared__ Stage stages[2];
    __shared__ Settled settled;
    auto& lists = settled.lists;
    const int group = threadIdx.x % kWarp / 4, member = threadIdx.x % 4;
    const int top = threadIdx.x / kWarp * kWarp + group;  // this thread's rows are top + 8 r
    stages[0].fetch(points, queries.component, 0, 0);
    lists.start(queries);
    settled.least_products[threadIdx.x] = lists.worst[threadIdx.x] > 0 ? -CUDART_INF_F : CUDART_INF_F;

    uint4 own[4][kVectors / 4];
    int component[4];
#pragma unroll
    for (int r = 0; r < 4; ++r) component[r] = queries.component[lists.query[top + 8 * r]];

    // The chunks are taken up and down in turn, so each tile starts with the one that is in the registers.
    for (int first = 0, turn = 0, chunk = 0, way = 1; first < points.count; first += kPoints, way = -way) {
        float sums[2][kPoints / 8][4];
        for (int step = 0; step < points.chunks; ++step, turn ^= 1) {
            __pipeline_wait_prior(0);
            __syncthreads();
            if (step > 0 || first == 0)
#pragma unroll
                for (int r = 0; r < 4; ++r) {
                    const size_t row = size_t(lists.query[top + 8 * r]) * points.chunks + chunk;
#pragma unroll
                    for (int v = 0; v < kVectors / 4; ++v)
                        own[r][v] = points.halves[row * kVectors + 4 * v + member];
                }
            if (step + 1 < points.chunks)
                stages[turn ^ 1].fetch(points, queries.component, first, chunk += way);
            else if (first + kPoints < points.count)
                stages[turn ^ 1].fetch(points, queries.component, first + kPoints, chunk);
            const Stage& stage = stages[turn];
            if (step == 0)
#pragma unroll
                for (int at = 0; at < kPoints; ++at)
                    sums[at / 32][at / 4 % 8][at % 4] =
                        -stage.half_squares[at / 4 % 8 * 8 + 2 * member + at % 2];
#pragma unroll
            for (int v = 0; v < kVectors / 4; ++v)
#pragma unroll
                for (int n = 0; n < kPoints / 8; ++n) {
                    const uint4 b = stage.halves[8 * n + group][(4 * v + member) ^ group % 2 * 4];
#pragma unroll
                    for (int m = 0; m < 2; ++m) {
                        const uint4 upper = own[2 * m][v], lower = own[2 * m + 1][v];
                        multiply(sums[m][n], upper.x, lower.x, upper.y, lower.y, b.x, b.y);
                        multiply(sums[m][n], upper.z, lower.z, upper.w, lower.w, b.z, b.w);
                    }
                }
        }

        // Bit `at` is the sum `at` of this thread.
        auto row_of = [&](int at) { return at / 32 * 2 + at / 2 % 2; };
        auto column_of = [&](int at) { return at / 4 % 8 * 8 + 2 * member + at % 2; };
        u32 words[2] = {};
#pragma unroll
        for (int at = 0; at < kPoints; ++at)
            if ((sums[at / 32][at / 4 % 8][at % 4] >= settled.least_products[top + 8 * row_of(at)]) &
                (stages[turn ^ 1].component[column_of(at)] != component[row_of(at)]))
                words[at / 32] |= 1u << at % 32;
        for (u64 waiting = u64(words[1]) << 32 | words[0];;) {
            bool due = false;
            for (; waiting; waiting &= waiting - 1) {
                const int at = __ffsll(waiting) - 1, point = first + column_of(at);
                if (point < points.count && !lists.push(top + 8 * row_of(at), point, 0, due)) break;
            }
            if (!__syncthreads_or(due)) break;
            drain(settled, points, queries);
        }
    }
    drain(settled, points, queries);
    lists.finish(queries);
}

size_t chunks_of(const DevicePoints& points) { return ceil_div(points.width, kChunk); }

}  // namespace

void prepare_filter(DevicePoints& points, const double* host_centre, double scale) {
    const size_t count = points.count, width = points.width, pitch = chunks_of(points) * kChunk;
    const size_t padded = ceil_div(count, kPointPadding) * kPointPadding;
    points.halves = Buffer<uint16_t>(padded * pitch);
    points.half_squares = Buffer<float>(padded);
    auto centre = uploaded(host_centre, width);
    // A warp rounds each row.
    for_each(padded * kWarp, [=, exact = reinterpret_cast<const double*>(points.words.get()),
                              halves = reinterpret_cast<__half*>(points.halves.get()), centre = centre.get(),
                              half_squares = points.half_squares.get()] __device__(size_t thread) {
        const size_t row = thread / kWarp;
        double square = 0;
        for (size_t k = thread % kWarp; k < pitch; k += kWarp) {
            const double value = row < count && k < width ? (exact[row * width + k] - centre[k]) * scale : 0;
            const double rounded = __half2float(halves[row * pitch + k] = __double2half(value));
            square += rounded * rounded;
        }
        for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) square += __shfl_xor_sync(~0u, square, lanes);
        if (thread % kWarp == 0) half_squares[row] = square / 2;
    });
    check(cudaDeviceSynchronize());
    points.scale = scale;
}

void search_by_filter(const DevicePoints& points, const Queries& queries) {
    const Filtered filtered{reinterpret_cast<const double*>(points.words.get()),
                            reinterpret_cast<const uint4*>(points.halves.get()),
                            points.half_squares.get(),
                            int(points.count),
                            int(points.width),
                            int(chunks_of(points)),
                            points.scale};
    search<<<ceil_div(queries.count, kRows), kRows>>>(filtered, queries);
}

}  // namespace tallytree
