// A lock-free union-find on the card.
#pragma once

#include "common/launch.cuh"

namespace tallytree {

struct Components {
    u32* parent;

    // Halves the path. A stale parent is still an ancestor, so plain reads and writes are enough.
    __device__ u32 root(u32 vertex) const {
        for (u32 above = parent[vertex]; above != vertex; above = parent[vertex]) {
            u32 beyond = parent[above];
            if (beyond == above) return above;
            parent[vertex] = beyond;
            vertex = beyond;
        }
        return vertex;
    }

    // Links by a scrambled order, which keeps trees shallow on paths and grids too.
    __device__ void join(u32 a, u32 b) const {
        for (a = root(a), b = root(b); a != b;) {
            const bool a_is_lower = priority(a) < priority(b);
            const u32 lower = a_is_lower ? a : b, upper = a_is_lower ? b : a;
            const u32 above = atomicCAS(parent + lower, lower, upper);
            if (above == lower) return;
            a = root(above), b = upper;
        }
    }

    __device__ static u32 priority(u32 vertex) {  // one to one
        vertex *= 0x9E3779B1u;
        return (vertex ^ vertex >> 15) * 0x85EBCA6Bu;
    }
};

}  // namespace tallytree
