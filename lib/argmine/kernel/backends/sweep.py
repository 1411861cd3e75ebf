"""The inner loop of the CPU back end, generated as LLVM vector code for one order, number of factors and precision.

One sequence x meets a tile of sequences, one in each SIMD lane. Several rows of the recurrence are taken in each pass
over the tile, their running sums in registers, so memory is touched once a column and not once a cell.
The symbols are those of `recurrence.py`.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from argmine._support.simd import HAS_AVX512, address, broadcast, intrinsic

LANES = 16 if HAS_AVX512 else 8
_REGISTERS = 32 if HAS_AVX512 else 16


def _passes(order: int, factors: int) -> list[int]:
    """How many rows a pass takes, and then fewer for what is left. More than four run out of mask registers."""
    most = (_REGISTERS - 2 * order - 2 * factors) // (order - 1 + factors)
    return [rows for rows in (4, 2, 1) if rows <= max(most, 1)]


class _Emitter:
    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        names = ("x", "tile", "carry", "out")
        self.arrays = dict(zip(names, zip(signature.args[:4], arguments[:4], strict=True), strict=True))
        decay, weights, coefficients = arguments[4:]
        self.reals = ir.VectorType(decay.type, LANES)
        self.decay = broadcast(builder, decay, LANES)
        self.weights, self.c = (
            [broadcast(builder, each, LANES) for each in cgutils.unpack_tuple(builder, values)]
            for values in (weights, coefficients)
        )
        rest = builder.fsub(broadcast(builder, decay.type(1), LANES), self.decay)
        self.column_start = [builder.fmul(c, rest) for c in self.c[:-1]]
        self.column_step = [builder.fmul(start, rest) for start in self.column_start]

    def length(self, name: str) -> Any:
        array_type, array = self.arrays[name]
        return self.builder.extract_value(
            self.context.make_array(array_type)(self.context, self.builder, array).shape, 0
        )

    def at(self, name: str, row: Any, stride: int, offset: int, pointee: Any) -> Any:
        index = self.builder.add(self.builder.mul(row, row.type(stride)), row.type(offset))
        return address(self.context, self.builder, *self.arrays[name], index, pointee)

    def carried(self, column: Any, p: int) -> Any:
        return self.at("carry", column, (len(self.c) - 1) * LANES, p * LANES, self.reals)

    def multiply_add(self, a: Any, b: Any, c: Any) -> Any:
        return self.builder.fadd(self.builder.fmul(a, b, flags=("contract",)), c, flags=("contract",))

    def sweep(self) -> None:
        builder, zero = self.builder, cgutils.intp_t(0)
        with cgutils.for_range(builder, self.length("tile")) as loop:
            for p, start in enumerate(self.column_start):
                builder.store(start, self.carried(loop.index, p), align=4)
        total = cgutils.alloca_once_value(builder, self.reals(None))
        done = zero
        for rows in _passes(len(self.c), len(self.weights)):
            passes = builder.udiv(builder.sub(self.length("x"), done), zero.type(rows))
            with cgutils.for_range(builder, passes) as loop:
                top = builder.add(done, builder.mul(loop.index, zero.type(rows)))
                builder.store(builder.fadd(builder.load(total), self.one_pass(top, rows)), total)
            done = builder.add(done, builder.mul(passes, zero.type(rows)))
        builder.store(builder.load(total), self.at("out", zero, 0, 0, self.reals), align=4)

    def one_pass(self, top: Any, rows: int) -> Any:
        builder, factors, code = self.builder, range(len(self.weights)), ir.IntType(32)
        tokens = [
            [
                broadcast(builder, builder.load(self.at("x", top, len(factors), row * len(factors) + f, code)), LANES)
                for f in factors
            ]
            for row in range(rows)
        ]
        along_rows = [[cgutils.alloca_once_value(builder, c) for c in self.c] for _ in range(rows)]
        # Several totals, since each addition to one must wait for the last.
        totals = [cgutils.alloca_once_value(builder, self.reals(None)) for _ in range(min(rows, 2))]
        with cgutils.for_range(builder, self.length("tile")) as loop:
            codes = ir.VectorType(code, LANES)
            column = [
                builder.load(self.at("tile", loop.index, len(factors) * LANES, f * LANES, codes), align=4)
                for f in factors
            ]
            down = [builder.load(self.carried(loop.index, p), align=4) for p in range(len(self.c) - 1)]
            for row in range(rows):
                agreements = [builder.icmp_signed("==", *pair) for pair in zip(tokens[row], column, strict=True)]
                self.cell(agreements, along_rows[row], down, totals[row % len(totals)])
            for p, value in enumerate(down):
                builder.store(value, self.carried(loop.index, p), align=4)
        return builder.fadd(*map(builder.load, totals)) if len(totals) > 1 else builder.load(totals[0])

    def cell(self, agreements: list[Any], along: list[Any], down: list[Any], total: Any) -> None:
        builder = self.builder
        m = builder.select(agreements[0], self.weights[0], self.reals(None))
        for agrees, weight in zip(agreements[1:], self.weights[1:], strict=True):
            m = builder.select(agrees, builder.fadd(m, weight), m)

        def add_match(value: Any, to: Any) -> Any:
            if len(agreements) == 1:  # the only weight is 1, so m is a mask
                return builder.select(agreements[0], builder.fadd(to, value), to)
            return self.multiply_add(m, value, to)

        a = [builder.load(slot) for slot in along]
        builder.store(add_match(a[0], builder.load(total)), total)
        for p, c in enumerate(down):
            builder.store(self.multiply_add(self.decay, a[p], c), along[p])
            down[p] = add_match(a[p + 1], self.multiply_add(self.decay, c, self.column_step[p]))


@intrinsic
def sweep(_: Any, x: Any, tile: Any, carry: Any, out: Any, decay: Any, weights: Any, coefficients: Any) -> Any:
    """Set out (LANES,) to the kernels of x (length, factors) with a tile (length, factors, LANES).

    `carry` is scratch for (tile length, order - 1, LANES) numbers. The lengths of the two tuples are part of their
    numba types, which is how each order and number of factors gets code of its own.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _Emitter(context, builder, signature, arguments).sweep()

    return types.none(x, tile, carry, out, decay, weights, coefficients), emit
