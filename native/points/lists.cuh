// The lists of one block's queries, which grow as the block goes through the points in ascending order.
//
// Few pairs are near enough to matter. Those wait in a queue until there is one for most threads.
#pragma once

#include <math_constants.h>

#include "common/launch.cuh"
#include "points/nearest.h"

namespace tallytree {

// Arrays that the kernels read in whole tiles are padded to a multiple of this many points.
constexpr size_t kPointPadding = 64;

// Never fused, so that each sum has the same bits as on the CPU.
__device__ inline double with_term(double sum, double difference, bool squared) {
    return __dadd_rn(sum, squared ? __dmul_rn(difference, difference) : fabs(difference));
}

// A sum of terms above this has a key above `key`. Several sums can have one square root.
__device__ inline double sum_limit(double key, bool squared) {
    if (!squared) return key;
    return key >= 0 ? key * key * (1 + 1e-15) : -key * key * (1 - 1e-15);
}

// It lives in shared memory. All threads of the block call `start` and `drain` together.
template <int kRows>
struct Lists {
    static constexpr int kRoom = 384, kDrainedAt = 250, kNone = -1;

    __device__ void start(const Queries& queries) {
        if (threadIdx.x == 0) length = 0;
        if (const int row = threadIdx.x; row < kRows) {
            const size_t at = size_t(blockIdx.x) * kRows + row;
            query[row] = queries.points[min(at, queries.count - 1)];
            head[row] = kNone;
            worst[row] = at < queries.count ? CUDART_INF : -CUDART_INF;
            for (int place = 0; at < queries.count && place < queries.wanted; ++place) {
                queries.nearest[at * queries.wanted + place] = kNone;
                queries.keys[at * queries.wanted + place] = CUDART_INF;
            }
        }
        __syncthreads();
    }

    // False where the queue has no room. Sets `due` once it should be drained.
    __device__ bool push(int row, int point, double value, bool& due) {
        const int at = atomicAdd(&length, 1);
        due |= at >= kDrainedAt;
        if (at < kRoom) rows[at] = row, points[at] = point, values[at] = value;
        return at < kRoom;
    }

    // A later point loses a tie, so nothing can enter a list whose keys are all its own core distance.
    __device__ bool is_closed(const Queries& queries, int row) const {
        return worst[row] <= queries.cores[query[row]];
    }

    // `length_of(query, point, value)` is a waiting pair's signed length. `renew(row)` hears of a new
    // `worst`.
    template <class LengthOf, class Renew>
    __device__ void drain(const Queries& queries, LengthOf length_of, Renew renew) {
        for (int at = threadIdx.x; at < min(length, kRoom); at += blockDim.x) {
            const int row = rows[at], point = points[at];
            double key = max(queries.cores[query[row]], queries.cores[point]);
            if (key <= worst[row]) key = max(key, length_of(query[row], point, values[at]));
            if (key <= worst[row]) values[at] = key, next[at] = atomicExch(head + row, at);
        }
        __syncthreads();
        if (threadIdx.x == 0) length = 0;
        if (const int row = threadIdx.x; row < kRows && head[row] != kNone) {
            const size_t first = (size_t(blockIdx.x) * kRows + row) * queries.wanted;
            for (int at = head[row]; at != kNone; at = next[at])
                insert(queries.nearest + first, queries.keys + first, queries.wanted, points[at], values[at]);
            head[row] = kNone;
            worst[row] = queries.keys[first + queries.wanted - 1];
            renew(row);
        }
        __syncthreads();
    }

    __device__ static void insert(int* nearest, double* keys, int size, int point, double key) {
        int place = size;
        for (; place > 0 && (key < keys[place - 1] || (key == keys[place - 1] && point < nearest[place - 1]));
             --place)
            if (place < size) nearest[place] = nearest[place - 1], keys[place] = keys[place - 1];
        if (place < size) nearest[place] = point, keys[place] = key;
    }

    double values[kRoom], worst[kRows];
    int points[kRoom], query[kRows], head[kRows], length;
    short next[kRoom];
    u8 rows[kRoom];
};

}  // namespace tallytree
