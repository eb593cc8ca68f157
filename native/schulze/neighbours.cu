// Two sets of candidates in; out, those that the first set links to, and those that link to the second.
// One pass over the bits of the links, n² / 8 bytes. A thread reads one word of each of 64 rows.
#include "common/launch.cuh"
#include "schulze/matrix.h"

namespace tallytree {

namespace {

__global__ void __launch_bounds__(kThreads)
    step(const uint64_t* rows, size_t words, const uint64_t* sets, u64* found) {
    const size_t across = thread_index(), down = blockIdx.y;
    u64 led_to = 0, leading = 0;
    if (across < words) {
        const u64 sources = sets[down], targets = sets[words + across];
#pragma unroll 16
        for (int row = 0; row < 64; ++row) {
            const u64 links = rows[(down * 64 + row) * words + across];
            if (sources >> row & 1) led_to |= links;
            leading |= u64((links & targets) != 0) << row;
        }
    }
    for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) leading |= __shfl_xor_sync(~0u, leading, lanes);
    if (led_to) atomicOr(found + across, led_to);
    if (leading && threadIdx.x % kWarp == 0) atomicOr(found + words + down, leading);
}

}  // namespace

void neighbours(const DeviceBits& bits, const uint64_t* sets, uint64_t* found) {
    const size_t words = bits.pitch / 64, bytes = 2 * words * sizeof(u64);
    u64* device_found = reinterpret_cast<u64*>(bits.sets.get()) + 2 * words;
    check(cudaMemcpy(bits.sets.get(), sets, bytes, cudaMemcpyHostToDevice));
    fill_bytes(device_found, 2 * words, 0);
    step<<<dim3(ceil_div(words, kThreads), words), kThreads>>>(bits.rows.get(), words, bits.sets.get(),
                                                               device_found);
    check(cudaGetLastError());
    check(cudaMemcpy(found, device_found, bytes, cudaMemcpyDeviceToHost));
}

}  // namespace tallytree
