// The lists of one block's queries, which grow as the block goes through the points.
//
// Few pairs are near enough to matter. Those wait in a queue until there is one for most threads. Until the
// end each list is a heap with its worst pair first, so that a pair enters a list of k in log k steps.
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

struct Pair {
    double key;
    int point;

    __device__ bool operator<(const Pair& other) const {
        return key < other.key || (key == other.key && point < other.point);
    }
};

struct Heap {
    double* keys;
    int* points;

    __device__ Pair operator[](int place) const { return {keys[place], points[place]}; }
    __device__ void put(int place, Pair pair) const { keys[place] = pair.key, points[place] = pair.point; }

    __device__ void replace_worst(int size, Pair pair) const {
        int place = 0;
        for (int child = 1; child < size; child = 2 * place + 1) {
            const Pair left = (*this)[child], right = (*this)[min(child + 1, size - 1)];
            const Pair worse = left < right ? right : left;
            if (!(pair < worse)) break;
            put(place, worse);
            place = child + (left < right);
        }
        put(place, pair);
    }
};

// It lives in shared memory. All threads of the block call `start`, `drain` and `finish` together.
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

    // `length_of(query, point, value)` is a waiting pair's signed length. A list holds `id_of(point)`.
    template <class LengthOf, class IdOf>
    __device__ void drain(const Queries& queries, LengthOf length_of, IdOf id_of) {
        for (int at = threadIdx.x; at < min(length, kRoom); at += blockDim.x) {
            const int row = rows[at], point = points[at];
            double key = max(queries.cores[query[row]], queries.cores[point]);
            if (key <= worst[row]) key = max(key, length_of(query[row], point, values[at]));
            if (key > worst[row]) continue;
            values[at] = key, points[at] = id_of(point), next[at] = atomicExch(head + row, at);
        }
        __syncthreads();
        if (threadIdx.x == 0) length = 0;
        if (const int row = threadIdx.x; row < kRows && head[row] != kNone) {
            const Heap heap = heap_of(queries, row);
            for (int at = head[row]; at != kNone; at = next[at])
                if (const Pair pair{values[at], points[at]}; pair < heap[0])
                    heap.replace_worst(queries.wanted, pair);
            head[row] = kNone;
            worst[row] = min(worst[row], heap.keys[0]);
        }
        __syncthreads();
    }

    // After the last `drain`, this puts each list in ascending order, and ends it at its floor.
    __device__ void finish(const Queries& queries) const {
        const size_t at = size_t(blockIdx.x) * kRows + threadIdx.x;
        if (threadIdx.x >= kRows || at >= queries.count) return;
        const Heap heap = heap_of(queries, threadIdx.x);
        for (int size = queries.wanted - 1; size > 0; --size) {
            const Pair last = heap[size];
            heap.put(size, heap[0]);
            heap.replace_worst(size, last);
        }
        const double floor = queries.floors[at] = worst[threadIdx.x];
        for (int place = queries.wanted - 1; place >= 0 && heap.keys[place] > floor; --place)
            heap.points[place] = kNone;
    }

    __device__ static Heap heap_of(const Queries& queries, int row) {
        const size_t first = (size_t(blockIdx.x) * kRows + row) * queries.wanted;
        return {queries.keys + first, queries.nearest + first};
    }

    double values[kRoom];
    double worst[kRows];  // no greater key matters. A search that skips points lowers it to their least
    int points[kRoom], query[kRows], head[kRows], length;
    short next[kRoom];
    u8 rows[kRoom];
};

}  // namespace tallytree
