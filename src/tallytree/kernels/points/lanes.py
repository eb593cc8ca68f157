"""Steps on many points at once, which Numba's own vectoriser leaves scalar. Only kernels can call them."""

from functools import partial
from typing import Any

from tallytree.kernels.jit import intrinsic
from tallytree.kernels.points.balls import BALL_POINTS, LANES
from tallytree.kernels.tiles import pointer_to, sizes_of, spread


def _recentre(_: Any, points: Any, strip: Any, centre: Any, squared: Any, offsets: Any, sums: Any) -> Any:
    from tallytree.kernels.numba_internals import cgutils, ir, types

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, strip = partial(pointer_to, context, builder, signature, args), args[1]
        wide, narrow = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.FloatType(), LANES)
        total = cgutils.alloca_once_value(builder, wide(None))
        with cgutils.for_range(builder, context.make_array(centre)(context, builder, args[2]).nitems) as loop:
            step = strip, loop.index, strip.type(0)
            middle = spread(builder, wide, builder.load(pointer(wide.element, 2, loop.index)))
            offset = builder.fsub(builder.load(pointer(wide, 0, *step), align=1), middle)
            builder.store(builder.fptrunc(offset, narrow), pointer(narrow, 4, *step), align=1)
            terms = builder.select(args[3], builder.fmul(offset, offset), sizes_of(builder, offset, 64))
            builder.store(builder.fadd(builder.load(total), terms), total)
        builder.store(builder.load(total), pointer(wide, 5, builder.mul(strip, strip.type(LANES))), align=1)

    return types.void(points, types.intp, centre, types.boolean, offsets, sums), generate


def _lanes_up_to(_: Any, cells: Any, row: Any, factor: Any, limit: Any) -> Any:
    from tallytree.kernels.numba_internals import ir, types

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, row = ir.VectorType(ir.FloatType(), BALL_POINTS), args[1]
        first = pointer_to(context, builder, signature, args, vector, 0, row, row.type(0))
        values = builder.fmul(builder.load(first, align=1), spread(builder, vector, args[2]))
        within = builder.fcmp_ordered("<=", values, spread(builder, vector, args[3]))
        return builder.bitcast(within, ir.IntType(BALL_POINTS))

    return types.uint64(cells, types.intp, types.float32, types.float32), generate


# `recentre(points, strip, centre, squared, offsets, sums)` writes the float32 offsets of a strip of float64
# points from the centre, and each one's sum of terms.
recentre = intrinsic(_recentre)
# `lanes_up_to(cells, row, factor, limit)` has a bit for each cell of the row that, times the factor, is no
# more than the limit.
lanes_up_to = intrinsic(_lanes_up_to)
