// Links in, far fewer links with the same strongest paths out, which the host then ranks.
//
// A round finds each candidate's strongest paths to and from one pivot, by passes over the links. It drops
// every link that is no stronger than the way through the pivot, and adds those paths as links. A search that
// gives up early has still found real paths, so it only drops fewer. Candidates with no link left, and with
// equal paths, are twins: they tie, and stand alike to everyone else, so one stands in for all.
//
// In a log of games, a round leaves little but the pairs that met twice. Each further league takes a round.
#include "sparse/passes.cuh"

namespace tallytree {

namespace {

constexpr u32 kUnbounded = ~0u;  // the pivot's path to itself
// A round costs the card about a thousandth of what its links would cost the host, and at worst a hundredth.
constexpr double kLeastDropped = 1.0 / 64;

// Each has a word for each candidate.
struct Round {
    u32 *to_pivot, *from_pivot;
    u32* linked;  // whether one of its links is kept
    u32* twins;   // a hash table by paths, in which a collision only keeps two twins apart
    size_t size;

    __device__ u64 paths(u32 candidate) const {
        return u64(to_pivot[candidate]) << 32 | from_pivot[candidate];
    }

    __device__ u32* slot(u32 candidate) const {
        return twins + __umul64hi(paths(candidate) * 0x9E3779B97F4A7C15ull, size);
    }
};

// The candidate with the most ways through it, of those that were no pivot yet.
u32 next_pivot(const DeviceLinks& links, const u32* stand_ins, const bool* used) {
    const auto buffer = degrees(links);
    const int64_t *won = buffer.get(), *lost = won + links.size;
    Buffer<int64_t> cell(1);
    const u64 best = greatest(links.size, cell.get(), [=] __device__(size_t at) {
        if (stand_ins[at] != at) return u64(0);
        const u64 ways = used[at] ? 0 : u64(won[at] + 1) * (lost[at] + 1);
        return min(ways, ~0ull >> kCandidateBits) << kCandidateBits | at;
    });
    return best & kCandidateMask;
}

void thin_through(u32 pivot, DeviceLinks& links, u32* stand_ins, bool* used) {
    const size_t size = links.size;
    auto words = zeros<u32>(4 * size);
    const Round round{words.get(), words.get() + size, words.get() + 2 * size, words.get() + 3 * size, size};
    const Link* list = links.list.get();
    for_each(1, [=] __device__(size_t) {
        round.to_pivot[pivot] = round.from_pivot[pivot] = kUnbounded;
        round.linked[pivot] = used[pivot] = true;
    });
    until_settled(links.count, [=] __device__(size_t at) {
        const Link link = list[at];
        return bool(lift(round.to_pivot + link.from, min(link.strength, round.to_pivot[link.to])) |
                    lift(round.from_pivot + link.to, min(link.strength, round.from_pivot[link.from])));
    });

    Buffer<Link> kept(links.count + 2 * size);
    auto listed = zeros<u32>(1);
    const Appender<Link> keep{kept.get(), listed.get()};
    for_each(links.count, [=] __device__(size_t at) {
        const Link link = list[at];
        if (link.strength <= min(round.to_pivot[link.from], round.from_pivot[link.to])) return;
        round.linked[link.from] = round.linked[link.to] = true;
        keep(link);
    });
    for_each(size, [=] __device__(size_t at) {
        if (stand_ins[at] == at && !round.linked[at]) lift(round.slot(at), at);
    });
    for_each(size, [=] __device__(size_t index) {
        const u32 at = index;
        if (stand_ins[at] != at || at == pivot) return;
        if (const u32 twin = *round.slot(at);
            !round.linked[at] && twin != at && round.paths(twin) == round.paths(at)) {
            stand_ins[at] = twin;
            return;
        }
        if (round.to_pivot[at]) keep({at, pivot, round.to_pivot[at]});
        if (round.from_pivot[at]) keep({pivot, at, round.from_pivot[at]});
    });
    for_each(size, [=] __device__(size_t at) { stand_ins[at] = stand_ins[stand_ins[at]]; });
    links.count = read(listed.get());
    links.list = std::move(kept);
}

}  // namespace

void thin(DeviceLinks& links, int32_t* out, const Advance& advance) {
    Buffer<u32> buffer(links.size);
    auto used = zeros<bool>(links.size);
    u32* stand_ins = buffer.get();
    for_each(links.size, [=] __device__(size_t at) { stand_ins[at] = at; });
    const double all = links.count + 1;
    for (bool pays = true; pays;) {
        const size_t before = links.count;
        thin_through(next_pivot(links, stand_ins, used.get()), links, stand_ins, used.get());
        pays = links.count < before * (1 - kLeastDropped);
        if (pays) advance(1 - links.count / all);
    }

    const auto standing = numbered(links.size, [=] __device__(size_t at) { return stand_ins[at] == at; });
    const u32* numbers = standing.first.get();
    Link* list = links.list.get();
    for_each(links.count, [=] __device__(size_t at) {
        list[at] = {numbers[list[at].from] - 1, numbers[list[at].to] - 1, list[at].strength};
    });
    download_each(out, links.size, [=] __device__(size_t at) { return numbers[stand_ins[at]] - 1; });
    links.size = standing.second;
}

}  // namespace tallytree
