// A square matrix on the card, and the steps of the Schulze method on it.
// The contract of each step is that of `Matrix` in tallytree/kernels/schulze/matrix.py.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/device.h"

namespace tallytree {

// The host waits for the card, and tells of progress, after about this many cells.
constexpr double kCellsPerReport = 2e12;

struct DeviceMatrix {
    // Rows and columns are padded with zeros to a multiple of this, so that no kernel has a ragged edge.
    static constexpr size_t kPadding = 128;

    // All cells are 0.
    DeviceMatrix(size_t size, int cell_bytes);

    template <class Cell>
    Cell* as() const {
        return reinterpret_cast<Cell*>(cells.get());
    }

    size_t size, pitch;
    int cell_bytes;
    Buffer<char> cells;
};

// The links at or above a threshold, as rows of bits. Its contract is that of `LinkBits` in the same file.
struct DeviceBits {
    size_t pitch;
    Buffer<uint64_t> rows;
    Buffer<uint64_t> sets;  // room for the two sets that `neighbours` takes, and the two that it gives
};

// Host arrays, as in tallytree/kernels/schulze/marks.py.
struct Marks {
    const int64_t* offsets;
    const int32_t* choices;
    const int32_t* places;
    const int64_t* counts;
    size_t ballots;
};

enum class Measure { votes = 0, margin = 1, both_votes = 2 };

DeviceMatrix matrix_of(const void* host, int host_bytes, size_t size, int cell_bytes);
void clear_diagonal(DeviceMatrix& matrix);
void copy_to(const DeviceMatrix& matrix, void* host, int host_bytes);

// `strict_voters` is the number of voters if each ranks everyone without a tie, and otherwise 0.
DeviceMatrix tally(const Marks& marks, size_t size, int cell_bytes, bool unranked_last, bool sparse,
                   uint64_t strict_voters, const Advance& advance);

std::optional<std::vector<uint64_t>> distinct_keys(const DeviceMatrix& counts, Measure measure, size_t most);
DeviceMatrix links_of(const DeviceMatrix& counts, Measure measure, const uint64_t* keys,
                      const uint32_t* codes, size_t num_keys, int cell_bytes);

void close(DeviceMatrix& links, int tile_size, const Advance& advance);

DeviceBits bits_at_least(const DeviceMatrix& links, uint32_t least);
void at_least(const DeviceMatrix& links, uint32_t least, uint64_t* bits);
void neighbours(const DeviceBits& bits, const uint64_t* sets, uint64_t* found);
DeviceMatrix regroup(const DeviceMatrix& links, const int32_t* members, const int32_t* groups,
                     size_t num_members, size_t count);

}  // namespace tallytree
