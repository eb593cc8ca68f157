// What the sparse kernels are made of: the pairs' keys, and passes that add, number and list.
// All sums are of integers, so the order of the atomics changes nothing.
#pragma once

#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "common/transfer.cuh"
#include "sparse/pairs.h"

namespace tallytree {

constexpr int kCandidateBits = 24;
constexpr u32 kCandidateMask = (1u << kCandidateBits) - 1;
// The pairs go by blocks of seconds, and then by first. So the firsts come in runs, and the seconds of a
// block stay in the cache: 12 MB in the fit.
constexpr int kBlockBits = 20;
constexpr u32 kBlockMask = (1u << kBlockBits) - 1;
// A search from one candidate gives up after this many passes. A log of games needs about ten.
constexpr int kMostPasses = 64;

__device__ inline u64 pair_key(u32 first, u32 second) {
    return (u64(second >> kBlockBits) << kCandidateBits | first) << kBlockBits | (second & kBlockMask);
}

__device__ inline u32 first_of(u64 key) { return key >> kBlockBits & kCandidateMask; }

__device__ inline u32 second_of(u64 key) {
    return key >> (kCandidateBits + kBlockBits) << kBlockBits | (key & kBlockMask);
}

template <class T>
Buffer<T> zeros(size_t count) {
    Buffer<T> buffer(count);
    fill_bytes(buffer.get(), count, 0);
    return buffer;
}

// Calls a CUB algorithm twice: for the size of its scratch memory, and with that memory.
template <class Algorithm>
void with_scratch(Algorithm algorithm) {
    size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    Buffer<char> scratch(bytes);
    check(algorithm(scratch.get(), bytes));
}

// For each index, at how many up to it `holds(index)`; and that number for all of them.
template <class Test>
std::pair<Buffer<u32>, size_t> numbered(size_t count, Test holds) {
    if (count == 0) return {};
    Buffer<u32> buffer(count);
    u32* numbers = buffer.get();
    for_each(count, [=] __device__(size_t index) { numbers[index] = holds(index); });
    with_scratch([&](void* scratch, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, numbers, int(count));
    });
    return {std::move(buffer), read(numbers + count - 1)};
}

// A list that threads append to, in any order.
template <class T>
struct Appender {
    T* items;
    u32* count;

    __device__ void operator()(T item) const { items[atomicAdd(count, 1u)] = item; }
};

// To be added to `sums[at]`.
struct Amount {
    size_t at;
    int64_t value;
};

// Where a thread has two amounts, the second is `other`.
struct Amounts {
    Amount one, other;
};

// A whole warp calls this. Neighbours that add to one sum share an atomic.
__device__ inline void add_in_runs(int64_t* sums, Amount amount) {
    using Reduce = cub::WarpReduce<u64>;
    __shared__ Reduce::TempStorage storage[kThreads / kWarp];
    if (!__any_sync(~0u, amount.value != 0)) return;
    const bool starts = __shfl_up_sync(~0u, amount.at, 1) != amount.at || threadIdx.x % kWarp == 0;
    const u64 sum = Reduce(storage[threadIdx.x / kWarp]).HeadSegmentedSum(u64(amount.value), int(starts));
    if (starts && sum) atomicAdd(reinterpret_cast<u64*>(sums + amount.at), sum);
}

template <class Source>
__global__ void __launch_bounds__(kThreads) add_up_kernel(size_t count, int64_t* sums, Source amounts_of) {
    const Amounts amounts = thread_index() < count ? amounts_of(thread_index()) : Amounts{};
    add_in_runs(sums, amounts.one);
    add_in_runs(sums, amounts.other);
}

// Sets `size` sums to the `amounts_of(index)` of every index below `count`.
template <class Source>
void add_up(size_t count, int64_t* sums, size_t size, Source amounts_of) {
    fill_bytes(sums, size, 0);
    if (count == 0) return;
    add_up_kernel<<<ceil_div(count, kThreads), kThreads>>>(count, sums, amounts_of);
    check(cudaGetLastError());
}

template <class Source>
__global__ void __launch_bounds__(kThreads) greatest_kernel(size_t count, u64* top, Source value_of) {
    u64 value = thread_index() < count ? value_of(thread_index()) : 0;
    for (int step = kWarp / 2; step; step /= 2) value = max(value, __shfl_down_sync(~0u, value, step));
    if (threadIdx.x % kWarp == 0 && value > *top) atomicMax(top, value);
}

// The greatest `value_of(index)` of one or more. `cell` is a word to work in.
template <class Source>
u64 greatest(size_t count, int64_t* cell, Source value_of) {
    u64* top = reinterpret_cast<u64*>(cell);
    fill_bytes(top, 1, 0);
    greatest_kernel<<<ceil_div(count, kThreads), kThreads>>>(count, top, value_of);
    check(cudaGetLastError());
    return read(top);
}

// Whether `value` is above what `cell` was seen to hold. Most are not, and need no atomic.
__device__ inline bool lift(u32* cell, u32 value) {
    if (value <= *cell) return false;
    atomicMax(cell, value);
    return true;
}

// Repeats a pass of `changes(index)` until none is true. False if `kMostPasses` were too few.
template <class Step>
bool until_settled(size_t count, Step changes) {
    Buffer<bool> flag(1);
    bool* changed = flag.get();
    for (int pass = 0; pass < kMostPasses; ++pass) {
        fill_bytes(changed, 1, 0);
        for_each(count, [=] __device__(size_t index) {
            if (changes(index) && !*changed) *changed = true;
        });
        if (!read(changed)) return true;
    }
    return false;
}

// Sets `out[index]` on the host to `value_of(index)` on the card.
template <class T, class Source>
void download_each(T* out, size_t count, Source value_of) {
    Buffer<T> buffer(count);
    T* values = buffer.get();
    for_each(count, [=] __device__(size_t index) { values[index] = value_of(index); });
    download(out, values, count);
}

// How many links each candidate wins, and then how many each loses.
Buffer<int64_t> degrees(const DeviceLinks& links);

}  // namespace tallytree
