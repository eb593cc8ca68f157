// Battles in, the pairs that met out: one radix sort, and a sum over each run of equal keys.
// Also what is asked of the pairs themselves: each candidate's votes, and who is joined to whom.
#include <climits>
#include <cub/device/device_radix_sort.cuh>

#include "common/union_find.cuh"
#include "sparse/passes.cuh"

namespace tallytree {

namespace {

// A battle's key is its pair's, and then its outcome: a position in `Votes`, or that it says nothing.
constexpr int kOutcomeBits = 2;
constexpr u64 kWin = 0, kLoss = 1, kTie = 2, kNothing = 3, kOutcomeMask = 3;
// The copy to the card takes about this share of the time.
constexpr double kUploadShare = 0.7;

Buffer<u64> keys_of(const Battles& battles, const int64_t* counts) {
    auto winner_buffer = uploaded(battles.winners, battles.count);
    auto loser_buffer = uploaded(battles.losers, battles.count);
    auto tied_buffer = battles.tied ? uploaded(battles.tied, battles.count) : Buffer<bool>();
    Buffer<u64> buffer(battles.count);
    const int32_t *winners = winner_buffer.get(), *losers = loser_buffer.get();
    const bool* tied = tied_buffer.get();
    u64* keys = buffer.get();
    for_each(battles.count, [=] __device__(size_t index) {
        const u32 winner = winners[index], loser = losers[index];
        u64 outcome = winner < loser ? kWin : kLoss;
        if (tied && tied[index]) outcome = kTie;
        if (winner == loser || (counts && counts[index] == 0)) outcome = kNothing;
        keys[index] = pair_key(min(winner, loser), max(winner, loser)) << kOutcomeBits | outcome;
    });
    return buffer;
}

// `counts` follow their keys, unless there are none.
void sort(Buffer<u64>& keys, Buffer<int64_t>& counts, size_t count) {
    Buffer<u64> spare_keys(count);
    Buffer<int64_t> spare_counts(counts.get() ? count : 0);
    cub::DoubleBuffer<u64> both_keys(keys.get(), spare_keys.get());
    cub::DoubleBuffer<int64_t> both_counts(counts.get(), spare_counts.get());
    const int bits = 2 * kCandidateBits + kOutcomeBits;
    with_scratch([&](void* scratch, size_t& bytes) {
        using Sort = cub::DeviceRadixSort;
        return counts.get() ? Sort::SortPairs(scratch, bytes, both_keys, both_counts, int(count), 0, bits)
                            : Sort::SortKeys(scratch, bytes, both_keys, int(count), 0, bits);
    });
    if (both_keys.selector) std::swap(keys, spare_keys);
    if (both_counts.selector) std::swap(counts, spare_counts);
}

// The votes for each candidate, or against. Twice their number is summed, in halves that cannot overflow.
void count_votes(const DevicePairs& pairs, bool against, double* out) {
    const size_t size = pairs.size;
    const uint64_t* keys = pairs.keys.get();
    const Votes* votes = pairs.votes.get();
    Buffer<int64_t> buffer(2 * size);
    int64_t* sums = buffer.get();
    for (int half = 0; half < 2; ++half)
        add_up(pairs.count, sums + half * size, size, [=] __device__(size_t pair) {
            const Votes own = votes[pair];
            const u32 wins = (2 * own.wins + own.ties) >> 32 * half;
            const u32 losses = (2 * own.losses + own.ties) >> 32 * half;
            return Amounts{{first_of(keys[pair]), against ? losses : wins},
                           {second_of(keys[pair]), against ? wins : losses}};
        });
    download_each(out, size, [=] __device__(size_t at) { return sums[size + at] * 0x1p31 + sums[at] * 0.5; });
}

}  // namespace

size_t sparse_bytes(size_t size, size_t battles) {
    // For a battle: its pair's 32, and at most 32 to sort its strength, with 1 for CUB. For a candidate: the
    // fit's 60, or two lists of two links with 40 to thin them.
    return 65 * battles + 88 * size + (16 << 20);
}

DevicePairs tally(const Battles& battles, size_t size, const Advance& advance) {
    if (battles.count > INT_MAX) throw DeviceError("the GPU counts fewer than 2³¹ battles");
    if (battles.count == 0) return {size, 0, {}, {}};
    auto count_buffer = battles.counts ? uploaded(battles.counts, battles.count) : Buffer<int64_t>();
    Buffer<u64> key_buffer = keys_of(battles, count_buffer.get());
    advance(kUploadShare);
    sort(key_buffer, count_buffer, battles.count);

    const u64* keys = key_buffer.get();
    const int64_t* counts = count_buffer.get();
    const auto firsts = numbered(battles.count, [=] __device__(size_t index) {
        const bool is_new = index == 0 || keys[index] >> kOutcomeBits != keys[index - 1] >> kOutcomeBits;
        return is_new && (keys[index] & kOutcomeMask) != kNothing;
    });
    const u32* numbers = firsts.first.get();
    DevicePairs pairs{size, firsts.second, Buffer<uint64_t>(firsts.second), Buffer<Votes>(firsts.second)};
    uint64_t* pair_keys = pairs.keys.get();
    int64_t* sums = reinterpret_cast<int64_t*>(pairs.votes.get());
    add_up(battles.count, sums, 3 * pairs.count, [=] __device__(size_t index) {
        const u64 outcome = keys[index] & kOutcomeMask;
        if (outcome == kNothing) return Amounts{};
        const size_t pair = numbers[index] - 1;
        if (index == 0 || numbers[index] != numbers[index - 1]) pair_keys[pair] = keys[index] >> kOutcomeBits;
        return Amounts{{size_t(3 * pair + outcome), counts ? counts[index] : 1}, {}};
    });
    check(cudaDeviceSynchronize());
    return pairs;
}

void copy_pairs(const DevicePairs& pairs, int32_t* first, int32_t* second, uint64_t* wins, uint64_t* losses,
                uint64_t* ties) {
    const uint64_t* keys = pairs.keys.get();
    download_each(first, pairs.count, [=] __device__(size_t pair) { return first_of(keys[pair]); });
    download_each(second, pairs.count, [=] __device__(size_t pair) { return second_of(keys[pair]); });
    const Votes* votes = pairs.votes.get();
    download_each(wins, pairs.count, [=] __device__(size_t pair) { return votes[pair].wins; });
    download_each(losses, pairs.count, [=] __device__(size_t pair) { return votes[pair].losses; });
    download_each(ties, pairs.count, [=] __device__(size_t pair) { return votes[pair].ties; });
}

void vote_counts(const DevicePairs& pairs, double* won, double* lost) {
    count_votes(pairs, false, won);
    count_votes(pairs, true, lost);
}

std::optional<bool> is_connected(const DevicePairs& pairs) {
    const size_t size = pairs.size;
    const uint64_t* keys = pairs.keys.get();
    const Votes* votes = pairs.votes.get();
    auto marks = zeros<u32>(2 * size);
    u32 *reached = marks.get(), *reaches = reached + size;  // from candidate 0, and to it
    for_each(2, [=] __device__(size_t side) { reached[side * size] = 1; });
    const bool settled = until_settled(pairs.count, [=] __device__(size_t pair) {
        const u32 a = first_of(keys[pair]), b = second_of(keys[pair]);
        const Votes own = votes[pair];
        bool changed = false;
        if (own.wins || own.ties) changed |= lift(reached + b, reached[a]) | lift(reaches + a, reaches[b]);
        if (own.losses || own.ties) changed |= lift(reached + a, reached[b]) | lift(reaches + b, reaches[a]);
        return changed;
    });
    Buffer<int64_t> cell(1);
    if (!greatest(2 * size, cell.get(), [=] __device__(size_t at) { return u64(!reached[at]); })) return true;
    return settled ? std::optional(false) : std::nullopt;
}

void groups(const DevicePairs& pairs, int32_t* firsts) {
    const uint64_t* keys = pairs.keys.get();
    Buffer<u32> parents(pairs.size);
    auto buffer = zeros<u32>(pairs.size);
    const Components joined{parents.get()};
    u32* inverted = buffer.get();  // by root: its first member, with all bits flipped
    for_each(pairs.size, [=] __device__(size_t at) { joined.parent[at] = at; });
    for_each(pairs.count,
             [=] __device__(size_t pair) { joined.join(first_of(keys[pair]), second_of(keys[pair])); });
    for_each(pairs.size, [=] __device__(size_t at) { lift(inverted + joined.root(at), ~u32(at)); });
    download_each(firsts, pairs.size, [=] __device__(size_t at) { return ~inverted[joined.root(at)]; });
}

}  // namespace tallytree
