// The two passes over the links that ranking by bisection needs: the bits of the links at a threshold, and
// the strongest links between groups. Each reads the matrix once.
#include "common/transfer.cuh"
#include "schulze/matrix.h"

namespace tallytree {

namespace {

// Rows of the matrix that each thread of `merge` reads, so that its column's look-ups are shared.
constexpr int kRowsPerThread = 16;

template <class Cell>
void write_bits(const Cell* cells, size_t bytes, u32 least, u8* bits) {
    for_each(bytes, [=] __device__(size_t byte) {
        struct alignas(16) Eight {
            Cell cell[8];
        } eight = reinterpret_cast<const Eight*>(cells)[byte];
        u32 packed = 0;
#pragma unroll
        for (int bit = 0; bit < 8; ++bit) packed |= u32(eight.cell[bit] >= least) << bit;
        bits[byte] = packed;
    });
}

// A stale read is too low, and costs one exchange that was not needed.
template <class Cell>
__device__ void raise(Cell* cell, Cell value) {
    for (Cell seen = *cell, expected; seen < value;)
        if (seen = atomicCAS(cell, expected = seen, value); seen == expected) return;
}

struct Member {
    int row, group;
    bool alone;  // in its group, so that nobody else writes where two such members meet
};

template <class Cell>
__global__ void __launch_bounds__(kThreads) merge(const Cell* cells, size_t pitch, const Member* members,
                                                  size_t count, Cell* merged, size_t merged_pitch) {
    const size_t j = thread_index(), first = size_t(blockIdx.y) * kRowsPerThread;
    if (j >= count) return;
    const Member to = members[j];
    for (size_t i = first; i < min(count, first + kRowsPerThread); ++i) {
        const Member from = members[i];
        if (from.group == to.group) continue;
        const Cell link = cells[from.row * pitch + to.row];
        Cell* target = merged + from.group * merged_pitch + to.group;
        if (from.alone && to.alone) *target = link;
        else raise(target, link);
    }
}

}  // namespace

DeviceBits bits_at_least(const DeviceMatrix& links, uint32_t least) {
    const size_t pitch = links.pitch, words = pitch * pitch / 64;
    DeviceBits bits{pitch, Buffer<uint64_t>(words), Buffer<uint64_t>(4 * pitch / 64)};
    with_width<u16, u32>(links.cell_bytes, [&](auto cell) {
        write_bits(links.as<decltype(cell)>(), words * 8, least, reinterpret_cast<u8*>(bits.rows.get()));
    });
    return bits;
}

void at_least(const DeviceMatrix& links, uint32_t least, uint64_t* bits) {
    download(bits, bits_at_least(links, least).rows.get(), links.pitch * links.pitch / 64);
}

DeviceMatrix regroup(const DeviceMatrix& links, const int32_t* rows, const int32_t* groups,
                     size_t num_members, size_t count) {
    std::vector<int> sizes(count);
    for (size_t k = 0; k < num_members; ++k) ++sizes[groups[k]];
    std::vector<Member> members(num_members);
    for (size_t k = 0; k < num_members; ++k) members[k] = {rows[k], groups[k], sizes[groups[k]] == 1};
    auto device_members = uploaded(members.data(), num_members);

    DeviceMatrix merged(count, links.cell_bytes);
    dim3 blocks(ceil_div(num_members, kThreads), ceil_div(num_members, kRowsPerThread));
    with_width<u16, u32>(links.cell_bytes, [&](auto cell) {
        using Cell = decltype(cell);
        merge<<<blocks, kThreads>>>(links.as<Cell>(), links.pitch, device_members.get(), num_members,
                                    merged.as<Cell>(), merged.pitch);
    });
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    return merged;
}

}  // namespace tallytree
