// Pairs in, a list of links out, with what Copeland and Minimax ask of it.
// A strength's code is its place among the distinct ones, which one sort finds.
#include <cub/device/device_merge_sort.cuh>

#include "sparse/passes.cuh"

namespace tallytree {

namespace {

// What counts of a win. No link has 0 `votes`.
struct Win {
    u64 votes, against;
};

__device__ Win win_of(Votes pair, Strength strength) {
    const u64 votes = max(pair.wins, pair.losses), against = min(pair.wins, pair.losses);
    if (votes == against) return {0, 0};
    if (strength == Strength::winning_votes) return {votes, 0};
    if (strength == Strength::margin) return {votes - against, 0};
    return {votes, against};
}

// The order of `strength_digits` in tallytree/kernels/schulze/strengths.py.
struct Weaker {
    bool by_ratio;

    __device__ bool operator()(const Win& a, const Win& b) const {
        if (by_ratio && (a.against || b.against))
            return __uint128_t(a.votes) * b.against < __uint128_t(b.votes) * a.against;
        return a.votes != b.votes ? a.votes < b.votes : a.against > b.against;
    }
};

// Every win, from weak to strong, and how many those are. Most repeat the one before, and are left out.
std::pair<Buffer<Win>, size_t> sorted_wins(const DevicePairs& pairs, Strength strength, Weaker weaker) {
    Buffer<Win> wins(pairs.count);
    auto listed = zeros<u32>(1);
    const Appender<Win> append{wins.get(), listed.get()};
    const Votes* votes = pairs.votes.get();
    for_each(pairs.count, [=] __device__(size_t pair) {
        const Win win = win_of(votes[pair], strength),
                  last = pair ? win_of(votes[pair - 1], strength) : Win{};
        if (win.votes && (win.votes != last.votes || win.against != last.against)) append(win);
    });
    const u32 count = read(listed.get());
    if (count > 1)
        with_scratch([&](void* scratch, size_t& bytes) {
            return cub::DeviceMergeSort::SortKeys(scratch, bytes, wins.get(), int64_t(count), weaker);
        });
    return {std::move(wins), count};
}

}  // namespace

DeviceLinks links_of(const DevicePairs& pairs, Strength strength) {
    const Weaker weaker{strength == Strength::ratio};
    const auto sorted = sorted_wins(pairs, strength, weaker);
    const Win* wins = sorted.first.get();
    const u32 num_wins = sorted.second;
    const auto rises =
        numbered(num_wins, [=] __device__(size_t at) { return at == 0 || weaker(wins[at - 1], wins[at]); });
    const u32* codes = rises.first.get();

    Buffer<Link> list(pairs.count);
    auto listed = zeros<u32>(1);
    const Appender<Link> append{list.get(), listed.get()};
    const uint64_t* keys = pairs.keys.get();
    const Votes* votes = pairs.votes.get();
    for_each(pairs.count, [=] __device__(size_t pair) {
        const Win win = win_of(votes[pair], strength);
        if (!win.votes) return;
        u32 at = 0;
        for (u32 span = num_wins; span > 1; span -= span / 2)
            if (!weaker(win, wins[at + span / 2])) at += span / 2;
        const u32 first = first_of(keys[pair]), second = second_of(keys[pair]);
        const bool first_wins = votes[pair].wins > votes[pair].losses;
        append({first_wins ? first : second, first_wins ? second : first, codes[at]});
    });
    return {pairs.size, read(listed.get()), std::move(list)};
}

void copy_links(const DeviceLinks& links, int32_t* from, int32_t* to, uint32_t* strengths) {
    const Link* list = links.list.get();
    download_each(from, links.count, [=] __device__(size_t at) { return list[at].from; });
    download_each(to, links.count, [=] __device__(size_t at) { return list[at].to; });
    download_each(strengths, links.count, [=] __device__(size_t at) { return list[at].strength; });
}

Buffer<int64_t> degrees(const DeviceLinks& links) {
    const size_t size = links.size;
    const Link* list = links.list.get();
    Buffer<int64_t> sums(2 * size);
    add_up(links.count, sums.get(), 2 * size,
           [=] __device__(size_t at) { return Amounts{{list[at].from, 1}, {size + list[at].to, 1}}; });
    return sums;
}

void link_counts(const DeviceLinks& links, int64_t* won, int64_t* lost) {
    const auto sums = degrees(links);
    download(won, sums.get(), links.size);
    download(lost, sums.get() + links.size, links.size);
}

void worst_defeats(const DeviceLinks& links, uint32_t* strengths) {
    const Link* list = links.list.get();
    auto buffer = zeros<u32>(links.size);
    u32* worst = buffer.get();
    for_each(links.count, [=] __device__(size_t at) { lift(worst + list[at].to, list[at].strength); });
    download(strengths, worst, links.size);
}

}  // namespace tallytree
