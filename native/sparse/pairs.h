// The pairs that met, on the card, and the rankings that follow them. Plain pointers are to the host.
// The contract of each step is that of `PairTable` or `Fit` in tallytree/kernels/sparse/pairs.py.
#pragma once

#include <cstdint>
#include <optional>

#include "common/device.h"

namespace tallytree {

// `tied` and `counts` are null where there are none.
struct Battles {
    const int32_t *winners, *losers;
    const bool* tied;
    const int64_t* counts;
    size_t count;
};

struct Votes {
    uint64_t wins, losses, ties;  // of the pair's first
};

struct DevicePairs {
    size_t size, count;
    Buffer<uint64_t> keys;  // ascending; see `pair_key`
    Buffer<Votes> votes;
};

// An upper bound on what the tally, or its pairs with any one later step, take on the card.
size_t sparse_bytes(size_t size, size_t battles);

DevicePairs tally(const Battles& battles, size_t size, const Advance& advance);
void copy_pairs(const DevicePairs& pairs, int32_t* first, int32_t* second, uint64_t* wins, uint64_t* losses,
                uint64_t* ties);
void vote_counts(const DevicePairs& pairs, double* won, double* lost);
// No answer where the chains are too long for passes over all pairs.
std::optional<bool> is_connected(const DevicePairs& pairs);
void groups(const DevicePairs& pairs, int32_t* firsts);

enum class Strength { winning_votes, margin, winning_then_losing, ratio };

// `strength` is a code, from 1, in the order of the strengths.
struct Link {
    uint32_t from, to, strength;
};

struct DeviceLinks {
    size_t size, count;
    Buffer<Link> list;  // in no order
};

DeviceLinks links_of(const DevicePairs& pairs, Strength strength);
void copy_links(const DeviceLinks& links, int32_t* from, int32_t* to, uint32_t* strengths);
void link_counts(const DeviceLinks& links, int64_t* won, int64_t* lost);
void worst_defeats(const DeviceLinks& links, uint32_t* strengths);
// Replaces the links by few, among fewer candidates. Each candidate has the tier of its stand-in among those.
void thin(DeviceLinks& links, int32_t* stand_ins, const Advance& advance);

// The constants of the same names in pairs.py.
struct FitBounds {
    double ridge, most_odds, least_reach;
};

struct DeviceFit {
    const DevicePairs* pairs;
    bool anchored;
    double scale;
    FitBounds bounds;
    Buffer<double> odds, own, rest, diagonal, step, terms;
    Buffer<float> direction, weights;
    Buffer<int64_t> sums, total;
};

DeviceFit fit_of(const DevicePairs& pairs, const double* odds, bool anchored, double scale, FitBounds bounds);
double linearise(DeviceFit& fit);
double descend(DeviceFit& fit, double keep, double error);
double span(DeviceFit& fit);
void move(DeviceFit& fit, double share);
void copy_odds(const DeviceFit& fit, double* odds);

}  // namespace tallytree
