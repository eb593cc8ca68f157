"""The register tile under the tally, the strongest paths and the distances, all shaped like a matrix product.

Operands are packed in strips, `[strip, step, lane]`, one cache line of lanes wide. A tile is `TILE_ROWS` rows
of one strip's width, and stays in vector registers over all steps. Numba's own vectoriser will not keep it
there, so the loop is written in LLVM's portable vector types.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.jit import intrinsic

STRIP_BYTES = 64
# Eight of AVX2's sixteen registers hold the tile; the rest hold operands.
TILE_ROWS = 4

# (builder, tile row, left operand, right operand, weight) to the new tile row.
Step = Callable[[Any, Any, Any, Any, Any], Any]


def empty_strips(width: int, depth: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Room for `depth` steps of `width` lanes, aligned so that no load straddles two cache lines."""
    room = np.empty(width * depth * dtype.itemsize + STRIP_BYTES, np.uint8)
    aligned = room[-room.ctypes.data % STRIP_BYTES :][: len(room) - STRIP_BYTES]
    return aligned.view(dtype).reshape(-1, depth, STRIP_BYTES // dtype.itemsize)


def pointer_to(
    context: Any, builder: Any, signature: Any, args: Any, kind: Any, argument: int, *indices: Any
) -> Any:
    """To a value of this LLVM type, at an item of the array that is an intrinsic's `argument`."""
    from tallytree.kernels.numba_internals import cgutils

    array = context.make_array(signature.args[argument])(context, builder, args[argument])
    item = cgutils.get_item_pointer(context, builder, signature.args[argument], array, indices)
    return builder.bitcast(item, kind.as_pointer())


def spread(builder: Any, vector: Any, value: Any) -> Any:
    from tallytree.kernels.numba_internals import ir

    one = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), vector.count)(None))


def sizes_of(builder: Any, floats: Any, bits: int) -> Any:
    from tallytree.kernels.numba_internals import ir

    words = ir.VectorType(ir.IntType(bits), floats.type.count)
    unsigned = builder.and_(builder.bitcast(floats, words), words([2 ** (bits - 1) - 1] * words.count))
    return builder.bitcast(unsigned, floats.type)


def _tile_folder(step: Step, *, afresh: bool = False) -> Any:
    """Make `fold(cells, row, strip, left, right, weights, first, last)`: those steps into one tile.

    Under `afresh` the steps have no weights, and that array holds what each column of cells starts from.
    """

    def typed(
        _: Any, cells: Any, row: Any, strip: Any, left: Any, right: Any, weights: Any, first: Any, last: Any
    ) -> Any:
        from tallytree.kernels.numba_internals import types

        index = types.intp
        return types.void(cells, index, index, left, right, weights, index, index), generate

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        from tallytree.kernels.numba_internals import cgutils, ir

        _, row, strip, _, _, _, first, last = args
        cell = context.get_data_type(signature.args[0].dtype)
        lanes = STRIP_BYTES * 8 // signature.args[0].dtype.bitwidth
        vector = ir.VectorType(cell, lanes)
        number = row.type
        pointer = partial(pointer_to, context, builder, signature, args)

        def in_all_lanes(argument: int, *indices: Any) -> Any:
            return spread(builder, vector, builder.load(pointer(cell, argument, *indices)))

        column = builder.mul(strip, number(lanes))
        homes = [pointer(vector, 0, builder.add(row, number(r)), column) for r in range(TILE_ROWS)]
        starts = [pointer(vector, 5, column)] * TILE_ROWS if afresh else homes
        tile = [cgutils.alloca_once_value(builder, builder.load(start, align=1)) for start in starts]
        left_strip, left_lane = builder.udiv(row, number(lanes)), builder.urem(row, number(lanes))
        with cgutils.for_range(builder, last, start=first) as loop:
            right = builder.load(pointer(vector, 4, strip, loop.index, number(0)), align=1)
            weight = None if afresh else in_all_lanes(5, loop.index)
            for r, held in enumerate(tile):
                left = in_all_lanes(3, left_strip, loop.index, builder.add(left_lane, number(r)))
                builder.store(step(builder, builder.load(held), left, right, weight), held)
        for held, home in zip(tile, homes, strict=True):
            builder.store(builder.load(held), home, align=1)

    return intrinsic(typed)


def _widen_path(builder: Any, best: Any, to_pivot: Any, from_pivot: Any, _: Any) -> Any:
    through = builder.select(builder.icmp_unsigned("<", to_pivot, from_pivot), to_pivot, from_pivot)
    return builder.select(builder.icmp_unsigned(">", best, through), best, through)


def _count_preference(builder: Any, count: Any, own: Any, other: Any, weight: Any) -> Any:
    """Places compare as signed numbers, since AVX2 has no unsigned comparison."""
    prefers = builder.sext(builder.icmp_signed("<", own, other), count.type)
    return builder.add(count, builder.and_(prefers, weight))


def _subtract_product(builder: Any, total: Any, own: Any, other: Any, _: Any) -> Any:
    return builder.fsub(total, builder.fmul(own, other, flags=["contract"]), flags=["contract"])


def _count_mismatch(builder: Any, count: Any, own: Any, other: Any, _: Any) -> Any:
    """0 is a missing call."""
    called = builder.and_(*(builder.icmp_unsigned("!=", code, count.type(None)) for code in (own, other)))
    return builder.sub(
        count, builder.sext(builder.and_(called, builder.icmp_unsigned("!=", own, other)), count.type)
    )


def _add_difference(builder: Any, total: Any, own: Any, other: Any, _: Any) -> Any:
    return builder.fadd(total, sizes_of(builder, builder.fsub(own, other), 32))


fold_products = _tile_folder(_subtract_product, afresh=True)
fold_mismatches = _tile_folder(_count_mismatch, afresh=True)
fold_differences = _tile_folder(_add_difference, afresh=True)
fold_paths = _tile_folder(_widen_path)
fold_preferences = _tile_folder(_count_preference)
