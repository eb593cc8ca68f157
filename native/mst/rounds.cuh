// Borůvka's rounds over a list of edges: the step that all the spanning-tree algorithms share.
//
// In a round, each edge between two components offers itself to both with an atomic minimum, and the winners
// join through a lock-free union-find. Edges inside a component leave the list. A 64-bit key and an index do
// not fit one atomic word, so edges that have keys settle their ties in a second pass.
#pragma once

#include <cub/block/block_scan.cuh>

#include "common/union_find.cuh"
#include "mst/forest.h"

namespace tallytree {

constexpr u64 kSignBit = 1ull << 63;

__device__ inline bool is_edge(const Edges& edges, u32 index) {
    return !edges.floating || (edges.weights[index] & ~kSignBit) != 0x7FF0000000000000ull;
}

// An unsigned number in the order in which the weights are wanted.
__device__ inline u64 key_of(const Edges& edges, u32 index) {
    u64 bits = edges.weights[index];
    u64 key = edges.floating && bits > kSignBit ? ~bits : edges.floating ? bits | kSignBit : bits ^ kSignBit;
    return edges.maximum ? ~key : key;
}

// Carves arrays out of one allocation, since each cudaMalloc costs as much as a pass over the edges.
class Arena {
public:
    static constexpr size_t kAlignment = 256;

    explicit Arena(size_t bytes) : memory_(bytes), size_(bytes) {}

    template <class T>
    T* take(size_t count) {
        size_t start = std::exchange(used_, used_ + ceil_div(count * sizeof(T), kAlignment) * kAlignment);
        if (used_ > size_) throw DeviceError("the spanning tree's memory was sized too small");
        return reinterpret_cast<T*>(memory_.get() + start);
    }

private:
    Buffer<char> memory_;
    size_t size_, used_ = 0;
};

// An edge between the components of a and b. Edges compare by (key, id).
struct LiveEdge {
    u32 a, b, id;
    u64 key;
};

// Without keys, edges compare by id alone.
struct EdgeList {
    uint2* ends;
    u32* ids;
    u64* keys;

    __device__ bool operator()(u32 at, LiveEdge& edge) const {
        edge = {ends[at].x, ends[at].y, ids[at], keys ? keys[at] : 0};
        return true;
    }
};

struct Offers {
    u64* least_key;  // by component; all ones between rounds
    u32* least_id;
};

// A stale read is too high, and costs one atomic that was not needed.
template <class T>
__device__ void offer(T* least, T value) {
    if (value < *least) atomicMin(least, value);
}

// Edges for each thread of `gather`: independent reads in flight, and fewer atomics on the list's length.
constexpr int kGathered = 4;

// Lists the edges of `source` that cross between components, and makes their offers.
template <class Source>
__global__ void __launch_bounds__(kThreads)
    gather(Source source, u32 count, Components components, Offers offers, EdgeList list, u32* length) {
    using Scan = cub::BlockScan<u32, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage scratch;
    __shared__ u32 block_start;
    LiveEdge edges[kGathered];
    bool live[kGathered];
#pragma unroll
    for (int k = 0; k < kGathered; ++k) {
        u32 at = (blockIdx.x * kGathered + k) * kThreads + threadIdx.x;
        live[k] = at < count && source(at, edges[k]);
    }
    u32 ballots[kGathered], in_warp = 0;
#pragma unroll
    for (int k = 0; k < kGathered; ++k) {
        if (live[k]) {
            edges[k].a = components.root(edges[k].a), edges[k].b = components.root(edges[k].b);
            live[k] = edges[k].a != edges[k].b;
        }
        ballots[k] = __ballot_sync(~0u, live[k]);
        in_warp += __popc(ballots[k]);
    }
    const int lane = threadIdx.x % kWarp;
    u32 at, in_block;
    Scan(scratch).ExclusiveSum(lane == kWarp - 1 ? in_warp : 0, at, in_block);
    if (threadIdx.x == 0 && in_block) block_start = atomicAdd(length, in_block);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kGathered; at += __popc(ballots[k++])) {
        if (!live[k]) continue;
        const LiveEdge& edge = edges[k];
        const u32 place = block_start + at + __popc(ballots[k] & ((1u << lane) - 1));
        list.ends[place] = {edge.a, edge.b};
        list.ids[place] = edge.id;
        if (list.keys) {
            list.keys[place] = edge.key;
            offer(offers.least_key + edge.a, edge.key), offer(offers.least_key + edge.b, edge.key);
        } else {
            offer(offers.least_id + edge.a, edge.id), offer(offers.least_id + edge.b, edge.id);
        }
    }
}

class Forest {
public:
    // Given `order`, an id is a position in it and edges have no keys. Otherwise an id is an edge's index.
    // `in_forest` has a flag for each index.
    Forest(Arena& arena, const Edges& edges, const u32* order, u8* in_forest);

    // Grows the forest by the best of `count` edges, none of which may be better than one that was added
    // before. `source(position, edge)` fills in an edge on the card, or returns false to leave it out.
    template <class Source>
    void add(Source source, u32 count) {
        for (u32 live = list_crossing(source, count); live > 0;) {
            join_winners(live);
            std::swap(list_, previous_);
            live = list_crossing(previous_, live);
        }
    }

private:
    template <class Source>
    u32 list_crossing(Source source, u32 count) {
        fill_bytes(length_, 1, 0);
        gather<<<ceil_div(count, kThreads * kGathered), kThreads>>>(source, count, components_, offers_,
                                                                    list_, length_);
        check(cudaGetLastError());
        return read(length_);
    }

    void join_winners(u32 live);

    Components components_;
    Offers offers_;
    EdgeList list_, previous_;
    u32* length_;
    const u32* order_;
    u8* in_forest_;
};

// Each sets the flags of the forest's edges. `edges` is on the card, and has at least one edge.
void boruvka(const Edges& edges, Arena& arena, u8* in_forest);
void kruskal(const Edges& edges, Arena& arena, u8* in_forest, bool bitonic);

// Sorts by (key, index).
void bitonic_sort(u64* keys, u32* indices, size_t count);

}  // namespace tallytree
