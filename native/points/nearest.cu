// All distances from the queries, exactly, in register tiles: queries × n × width terms.
//
// Floats are added in the order of the dimensions. Under `hamming`, one step compares 64 columns' codes.
#include "common/transfer.cuh"
#include "points/lists.cuh"

namespace tallytree {

namespace {

// Each thread keeps kOwn × kOwn sums in registers.
constexpr int kOwn = 4, kSide = 16, kTile = kOwn * kSide;
// Words of each row in shared memory at a time: so many floats, or one group of bit planes.
constexpr int kFloatsPerStage = 16, kMostPlanes = 33;

using Stage = u64[kMostPlanes][kTile + 1];

template <Norm kNorm, class Sum>
__device__ void add_stage(Sum (&sums)[kOwn][kOwn], const Stage& own, const Stage& other, int depth) {
    const int x = threadIdx.x % kSide, y = threadIdx.x / kSide;
    u64 differing[kOwn][kOwn] = {};
#pragma unroll 4
    for (int k = kNorm == Norm::hamming; k < depth; ++k)
#pragma unroll
        for (int r = 0; r < kOwn; ++r)
#pragma unroll
            for (int c = 0; c < kOwn; ++c) {
                const u64 a = own[k][r * kSide + y], b = other[k][c * kSide + x];
                if constexpr (kNorm == Norm::hamming) differing[r][c] |= a ^ b;
                else
                    sums[r][c] = with_term(sums[r][c], __longlong_as_double(a) - __longlong_as_double(b),
                                           kNorm == Norm::euclidean);
            }
    if constexpr (kNorm == Norm::hamming)
#pragma unroll
        for (int r = 0; r < kOwn; ++r)
#pragma unroll
            for (int c = 0; c < kOwn; ++c)
                sums[r][c] += __popcll(differing[r][c] & own[0][r * kSide + y] & other[0][c * kSide + x]);
}

template <Norm kNorm>
__global__ void __launch_bounds__(kSide* kSide, 2)
    search(const uint64_t* words, int count, int width, int stage_words, Queries queries) {
    constexpr bool kSquared = kNorm == Norm::euclidean;
    __shared__ Stage own, other;
    __shared__ Lists<kTile> lists;
    __shared__ double limits[kTile];  // a signed sum must be below its row's, as a later point loses a tie
    const int x = threadIdx.x % kSide, y = threadIdx.x / kSide;
    const double sign = queries.maximum ? -1 : 1;
    auto length_of = [&](int, int, double sum) { return sign * (kSquared ? sqrt(sum) : sum); };
    auto id_of = [](int point) { return point; };
    auto renew_limits = [&] {
        if (const int row = threadIdx.x; row < kTile) {
            const bool is_closed = lists.worst[row] <= queries.cores[lists.query[row]];
            limits[row] = is_closed ? -CUDART_INF : sum_limit(lists.worst[row], kSquared);
        }
    };
    lists.start(queries);
    renew_limits();

    for (int first = 0; first < count; first += kTile) {
        std::conditional_t<kNorm == Norm::hamming, int, double> sums[kOwn][kOwn] = {};
        for (int start = 0; start < width; start += stage_words) {
            const int depth = min(stage_words, width - start);
            __syncthreads();
            for (int k = x; k < depth; k += kSide)
#pragma unroll
                for (int at = y; at < kTile; at += kSide) {
                    own[k][at] = words[size_t(lists.query[at]) * width + start + k];
                    other[k][at] = words[size_t(min(first + at, count - 1)) * width + start + k];
                }
            __syncthreads();
            add_stage<kNorm>(sums, own, other, depth);
        }
        u32 waiting = 0;  // a bit for each of this thread's pairs
#pragma unroll
        for (int pair = 0; pair < kOwn * kOwn; ++pair) {
            const int row = pair / kOwn * kSide + y, point = first + pair % kOwn * kSide + x;
            if (sign * sums[pair / kOwn][pair % kOwn] < limits[row] && point < count &&
                queries.component[point] != queries.component[lists.query[row]])
                waiting |= 1 << pair;
        }
        for (;;) {
            bool due = false;
#pragma unroll
            for (int pair = 0; pair < kOwn * kOwn; ++pair) {
                const int row = pair / kOwn * kSide + y, point = first + pair % kOwn * kSide + x;
                if (waiting >> pair & 1 && lists.push(row, point, sums[pair / kOwn][pair % kOwn], due))
                    waiting ^= 1 << pair;
            }
            if (!__syncthreads_or(due)) break;
            lists.drain(queries, length_of, id_of);
            renew_limits();
        }
    }
    lists.drain(queries, length_of, id_of);
    lists.finish(queries);
}

void search_exactly(const DevicePoints& points, const Queries& queries) {
    auto* kernel = points.norm == Norm::euclidean   ? search<Norm::euclidean>
                   : points.norm == Norm::manhattan ? search<Norm::manhattan>
                                                    : search<Norm::hamming>;
    const int stage_words = points.norm == Norm::hamming ? points.planes : kFloatsPerStage;
    kernel<<<ceil_div(queries.count, kTile), kSide * kSide>>>(points.words.get(), points.count, points.width,
                                                              stage_words, queries);
}

}  // namespace

DevicePoints::DevicePoints(size_t count, size_t width, Norm norm, int planes)
    : count(count), width(width), norm(norm), planes(planes), words(count * width) {
    if (planes > kMostPlanes) throw std::invalid_argument("no kernel is built for codes of this width");
}

void fill_rows(DevicePoints& points, size_t first, size_t rows, const uint64_t* words) {
    upload(points.words.get() + first * points.width, words, rows * points.width);
}

void nearest_outside(const DevicePoints& points, const Queries& host) {
    const size_t padded = ceil_div(points.count, kPointPadding) * kPointPadding;
    const size_t listed = host.count * host.wanted;
    Buffer<int32_t> component(padded), nearest(listed);
    Buffer<double> keys(listed), floors(host.count);
    fill_bytes(component.get(), padded, 0);
    upload(component.get(), host.component, points.count);
    auto asked = uploaded(host.points, host.count);
    auto cores = uploaded(host.cores, points.count), bounds = uploaded(host.bounds, host.components);
    const Queries queries{asked.get(),   host.count,      component.get(), cores.get(),
                          bounds.get(),  host.components, host.maximum,    host.wanted,
                          nearest.get(), keys.get(),      floors.get()};
    (points.sorted ? search_by_filter : search_exactly)(points, queries);
    check(cudaGetLastError());
    download(host.nearest, nearest.get(), listed);
    download(host.keys, keys.get(), listed);
    download(host.floors, floors.get(), host.count);
}

}  // namespace tallytree
