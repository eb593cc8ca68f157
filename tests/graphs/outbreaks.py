"""Made-up allele profiles in GrapeTree's layout: lineages far apart, with outbreaks and sporadic cases."""

import numpy as np

SOURCES = ["patient", "patient", "patient", "cheese", "smoked fish", "factory", "cattle", ""]


def outbreak_table(count, seed=0, loci=400):
    rng, fresh = np.random.default_rng(seed), iter(range(2, 10**9))

    def mutated(profile, changes):
        profile = profile.copy()
        profile[rng.choice(loci, changes, replace=False)] = next(fresh)
        return profile

    founders = [mutated(np.ones(loci, int), loci // 2) for _ in range(3 + count // 400)]
    rows = []
    while len(rows) < count:
        founders.append(mutated(founders[rng.integers(len(founders))], rng.integers(12, 70)))
        size = count // 4 if not rows and count < 1000 else min(rng.zipf(1.7), count // 8)
        cases, food = [founders[-1]], rng.choice(SOURCES)
        for _ in range(size - 1):  # early cases have the most descendants
            cases.append(mutated(cases[int(len(cases) * rng.random() ** 3)], rng.poisson(1.1)))
        rows += [(case, rng.choice(["patient", food])) for case in cases]
    lines = ["\t".join(["#Name", "#Source", *(f"lmo{locus:04}" for locus in range(loci))])]
    for number, at in enumerate(rng.permutation(count)):
        lines.append("\t".join([f"LM24-{number:04}", rows[at][1], *map(str, rows[at][0].tolist())]))
    return "\n".join(lines).encode()
