// The vectors of Bradley–Terry's fit. Each step gives the same bits as `PlainFit` in
// tallytree/kernels/sparse/plain.py, and costs one or two passes over the pairs.
#include <cmath>

#include "sparse/passes.cuh"

namespace tallytree {

namespace {

// A product that the compiler will not fuse with a sum.
__device__ double times(double a, double b) { return __dmul_rn(a, b); }

int exponent_of(double value) {
    int exponent;
    std::frexp(value, &exponent);
    return exponent;
}

// The greatest of 0 and the candidates' `value_of(at)`. Positive floats are in the order of their bits.
template <class Source>
double peak(DeviceFit& fit, Source value_of) {
    const u64 bits = greatest(fit.pairs->size, fit.total.get(), [=] __device__(size_t at) {
        const double value = value_of(at);
        return u64(value > 0 ? __double_as_longlong(value) : 0);
    });
    double value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// The sum of the candidates' `term_of(at)`, each of which is called once.
template <class Source>
double total(DeviceFit& fit, Source term_of) {
    double* terms = fit.terms.get();
    const double largest = peak(fit, [=] __device__(size_t at) { return fabs(terms[at] = term_of(at)); });
    const double scale = std::ldexp(1.0, 62 - kCandidateBits - exponent_of(std::max(largest, 0x1p-900)));
    add_up(fit.pairs->size, fit.total.get(), 1,
           [=] __device__(size_t at) { return Amounts{{0, int64_t(terms[at] * scale)}, {}}; });
    return read(fit.total.get()) / scale;
}

// Each pair's amount is added to the sum of its first, and with `sign` to that of its second.
template <class Source>
void spread(DeviceFit& fit, int sign, Source amount_of) {
    const uint64_t* keys = fit.pairs->keys.get();
    add_up(fit.pairs->count, fit.sums.get(), fit.pairs->size, [=] __device__(size_t pair) {
        const u32 first = first_of(keys[pair]), second = second_of(keys[pair]);
        const int64_t amount = amount_of(pair, first, second);
        return Amounts{{first, amount}, {second, sign * amount}};
    });
}

}  // namespace

DeviceFit fit_of(const DevicePairs& pairs, const double* odds, bool anchored, double scale,
                 FitBounds bounds) {
    DeviceFit fit{&pairs, anchored, scale, bounds, uploaded(odds, pairs.size)};
    for (auto* vector : {&fit.own, &fit.rest, &fit.diagonal, &fit.step, &fit.terms})
        *vector = Buffer<double>(pairs.size);
    fit.direction = Buffer<float>(pairs.size);
    fit.weights = Buffer<float>(pairs.count);
    fit.sums = Buffer<int64_t>(pairs.size);
    fit.total = Buffer<int64_t>(1);
    return fit;
}

double linearise(DeviceFit& fit) {
    const size_t size = fit.pairs->size;
    const Votes* votes = fit.pairs->votes.get();
    const bool anchored = fit.anchored;
    const double scale = fit.scale, ridge = fit.bounds.ridge, *odds = fit.odds.get();
    double *own = fit.own.get(), *rest = fit.rest.get(), *diagonal = fit.diagonal.get();
    float* weights = fit.weights.get();
    const int64_t* sums = fit.sums.get();
    fill_bytes(fit.step.get(), size, 0);
    fill_bytes(fit.direction.get(), size, 0);

    spread(fit, -1, [=] __device__(size_t pair, u32 first, u32 second) {
        const double half = 0.5 * votes[pair].ties;
        const double won = votes[pair].wins + half, lost = votes[pair].losses + half;
        const double share = 1 / (odds[first] + odds[second]);
        const double chance = odds[first] * share, upset = odds[second] * share;
        weights[pair] = (won + lost) * (chance * upset);
        return int64_t((times(won, upset) - times(lost, chance)) * scale);
    });
    for_each(size, [=] __device__(size_t at) {
        const double share = anchored ? 1 / (odds[at] + 1) : 0, chance = times(odds[at], share);
        own[at] = times(chance, share) + ridge;
        rest[at] = sums[at] / scale + (anchored ? 0.5 - chance : 0);
    });
    spread(fit, 1, [=] __device__(size_t pair, u32, u32) { return int64_t(weights[pair] * scale); });
    return total(fit, [=] __device__(size_t at) {
        diagonal[at] = (sums[at] + 1) / scale + own[at];
        return rest[at] * (rest[at] / diagonal[at]);
    });
}

double descend(DeviceFit& fit, double keep, double error) {
    const double *own = fit.own.get(), *diagonal = fit.diagonal.get();
    double *rest = fit.rest.get(), *step = fit.step.get();
    float* direction = fit.direction.get();
    const float* weights = fit.weights.get();
    const int64_t* sums = fit.sums.get();

    const double reach = peak(fit, [=] __device__(size_t at) {
        direction[at] = rest[at] / diagonal[at] + times(keep, direction[at]);
        return double(fabsf(direction[at]));
    });
    const double scale = std::ldexp(fit.scale, -exponent_of(std::max(reach, fit.bounds.least_reach)));
    const float narrow_scale = scale;
    spread(fit, -1, [=] __device__(size_t pair, u32 first, u32 second) {
        return int64_t(weights[pair] * (direction[first] - direction[second]) * narrow_scale);
    });
    const auto image = [=] __device__(size_t at) { return sums[at] / scale + times(own[at], direction[at]); };
    const double curvature = total(fit, [=] __device__(size_t at) { return direction[at] * image(at); });
    const double length = curvature > 0 ? error / curvature : 0;
    return total(fit, [=] __device__(size_t at) {
        step[at] += times(length, direction[at]);
        rest[at] -= times(length, image(at));
        return rest[at] * (rest[at] / diagonal[at]);
    });
}

double span(DeviceFit& fit) {
    const double* step = fit.step.get();
    return peak(fit, [=] __device__(size_t at) { return step[at]; }) +
           peak(fit, [=] __device__(size_t at) { return -step[at]; });
}

void move(DeviceFit& fit, double share) {
    const double most = fit.bounds.most_odds, *step = fit.step.get();
    double* odds = fit.odds.get();
    for_each(fit.pairs->size, [=] __device__(size_t at) {
        const double factor = 1 + fabs(times(share, step[at]));
        odds[at] = fmin(fmax(step[at] > 0 ? odds[at] * factor : odds[at] / factor, 1 / most), most);
    });
}

void copy_odds(const DeviceFit& fit, double* odds) { download(odds, fit.odds.get(), fit.pairs->size); }

}  // namespace tallytree
