"""``sifting.sift``, written as LLVM vector code for AVX-512 and AVX2."""

from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wellworn.agents.engine.link_hash import AHEAD, BLOCK, DRAWS, ROOM
from wellworn.agents.engine.vector_code import Code, Words

LISTED = 8  # blocks listed at once
MARGIN = 1 + 2**-16  # far more than single precision can lose
USERS, DRAWN, SLOTS, CHANCES = range(4)  # the rows of ``hits``

_WORD, _WHOLE = ir.IntType(32), ir.IntType(64)
_WORDS, _WHOLES, _FLOATS = (ir.VectorType(each, BLOCK) for each in (_WORD, _WHOLE, ir.FloatType()))


class _Sieve:
    """Writes the three passes over a batch. ``given`` has the arguments, arrays by address."""

    def __init__(self, builder: Any, given: Any, alike: bool) -> None:
        self.builder, self.code, self.given, self.alike = builder, Code(builder), given, alike
        rows = range(SLOTS if alike else CHANCES + 1)
        self.rows = [builder.gep(given.hits, [_WHOLE(row * ROOM)]) for row in rows]

    def flip(self, shared: bool) -> Any:
        """Fill ``hits`` with the arcs that may transmit within their senders' attempts."""
        builder, code, given = self.builder, self.code, self.given
        found = cgutils.alloca_once_value(builder, _WHOLE(0))
        low, high = given.key, builder.lshr(given.key, _WHOLE(32))
        halves = builder.bitcast(given.blocks, _WORD.as_pointer())
        threshold = self._threshold() if self.alike else None
        with cgutils.for_range_slice(builder, given.first, given.stop, _WHOLE(1)) as (block, _):
            at = builder.add(block, block)
            start, end = code.word(halves, at), code.word(halves, code.plus(at, 1))
            self._ask_early(code.word(halves, code.plus(at, 2 * AHEAD)))
            draws = code.draws(low, high, start, given.shares if shared else None)
            own = (code.repeat(start) + code.counting()).below(code.repeat(end), signed=True)
            outputs = [code.load(given.receivers, start), draws]
            if threshold:
                won = draws.below(threshold)
            else:
                chances = self._chances(start, own)
                won = self._may_succeed(draws, chances, self._attempts(block))
                slots = code.repeat(builder.mul(block, _WHOLE(BLOCK))) + code.counting()
                outputs += [slots, Words(builder, builder.bitcast(chances, _WORDS))]
            self._append(outputs, builder.and_(won, own), found)
        return builder.load(found)

    def look_up(self, found: Any) -> None:
        """Put each hit's ``due`` in ``arrivals``, by single loads, which beat a gather."""
        builder, code, given = self.builder, self.code, self.given
        code.store(_WORDS(0), given.hits, found)
        with code.each(found, BLOCK) as start:
            for lane in range(BLOCK):
                at = code.plus(start, lane)
                due = builder.load(builder.gep(given.due, [code.word(given.hits, at)]))
                # Atomic, which costs nothing here, so that LLVM makes no gather of them.
                builder.store_atomic(due, builder.gep(given.arrivals, [at]), "unordered", 8)

    def keep(self, found: Any) -> Any:
        """Keep the hits that may come before their receivers are due."""
        builder, code, given = self.builder, self.code, self.given
        kept = cgutils.alloca_once_value(builder, _WHOLE(0))
        with code.each(found, BLOCK) as start:
            outputs = [code.load(row, start) for row in self.rows]
            if self.alike:
                chances = self._floats(given.chance)
            else:
                chances = builder.bitcast(outputs.pop().vector, _FLOATS)
            dues = builder.bitcast(builder.gep(given.arrivals, [start]), _WHOLES.as_pointer())
            left = builder.sub(builder.load(dues, align=8), _repeat(builder, given.since))
            # AVX2 converts only 32 bits, so longer times pass untested.
            near = builder.sitofp(builder.trunc(left, _WORDS), _FLOATS)
            far = builder.icmp_signed(">", left, _WHOLES(2**31 - 1))
            won = builder.or_(far, self._may_succeed(outputs[DRAWN], chances, near))
            inside = code.counting().below(code.repeat(builder.sub(found, start)), signed=True)
            self._append(outputs, builder.and_(won, inside), kept)
        return builder.load(kept)

    def _append(self, outputs: list[Words], chosen: Any, length: Any) -> None:
        rows = zip(outputs, self.rows, strict=False)
        self.builder.store(self.code.append(rows, chosen, self.builder.load(length)), length)

    def _bound(self, chances: Any, attempts: Any) -> tuple[Any, Any]:
        """A fraction that bounds the draws which succeed within so many attempts.

        n attempts at chance p succeed with probability at most 2np / (2 + (n - 1)p), by the
        trapezoid rule for the sum of (1 - p)^i, which is convex in i.
        """
        builder = self.builder
        mean = builder.fmul(attempts, chances)
        divisor = builder.fadd(builder.fsub(_FLOATS(2), chances), mean)
        return builder.fmul(mean, _FLOATS(2 * DRAWS * MARGIN)), divisor

    def _may_succeed(self, draws: Words, chances: Any, attempts: Any) -> Any:
        bound, divisor = self._bound(chances, attempts)
        scaled = self.builder.fmul(self.builder.sitofp(draws.vector, _FLOATS), divisor)
        return self.builder.fcmp_ordered("<", scaled, bound)

    def _threshold(self) -> Words:
        """Draws below this may succeed, where the senders are alike."""
        builder = self.builder
        chances, attempts = self._floats(self.given.chance), self._attempts(_WHOLE(0))
        bound = builder.fdiv(*self._bound(chances, attempts))
        fits = builder.fcmp_ordered("<", bound, _FLOATS(DRAWS))
        return (
            Words(builder, builder.fptoui(builder.select(fits, bound, _FLOATS(DRAWS)), _WORDS)) + 1
        )

    def _attempts(self, block: Any) -> Any:
        return self._floats(self.builder.load(self.builder.gep(self.given.attempts, [block])))

    def _ask_early(self, start: Any) -> None:
        """Prefetch where a block ends. The block before it, or its sender, saw to its start."""
        self.code.prefetch(self.given.receivers, self.code.plus(start, BLOCK - 1))
        for at in () if self.alike else (BLOCK // 2 - 1, BLOCK - 1):
            self.code.prefetch(self._chances_at(start), _WHOLE(at))

    def _chances_at(self, start: Any) -> Any:
        """Where a block's chances are. If all are the same, the first serve: they stay in cache."""
        builder, given = self.builder, self.given
        differ = builder.fcmp_ordered("==", given.chance, given.chance.type(0))
        return builder.gep(given.chances, [builder.select(differ, start, _WHOLE(0))])

    def _chances(self, start: Any, own: Any) -> Any:
        """Only the sender's ``own`` are read, because ``chances`` has no padding."""
        loaded = self.code.load_where(self._chances_at(start), own)
        return self.builder.fptrunc(loaded, _FLOATS)

    def _floats(self, number: Any) -> Any:
        convert = self.builder.sitofp if number.type == _WHOLE else self.builder.fptrunc
        return _repeat(self.builder, convert(number, ir.FloatType()))


def _repeat(builder: Any, number: Any, width: int = BLOCK) -> Any:
    first = builder.insert_element(
        ir.VectorType(number.type, width)(ir.Undefined), number, _WORD(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, width)(0))


@intrinsic
def list_some(typing: Any, blocks: Any, at: Any, first: Any) -> Any:
    """``sifting.list_some``."""

    def write(code: Code, blocks: Any, at: Any, first: Any) -> None:
        steps = ir.VectorType(_WHOLE, LISTED)(list(range(0, LISTED * BLOCK, BLOCK)))
        code.store(code.builder.add(_repeat(code.builder, first, LISTED), steps), blocks.data, at)

    return types.void(blocks, types.int64, types.int64), Code.written_by(write)


def _write_apart(module: Any, values: dict[str, Any]) -> Any:
    """The sieve as a function. Merged into its caller, its loops would be short of registers."""
    kind = ir.FunctionType(_WHOLE, [value.type for value in values.values()])
    function = ir.Function(module, kind, module.get_unique_name("sift"))
    function.linkage = "internal"
    function.attributes.add("noinline")
    builder = ir.IRBuilder(function.append_basic_block())
    given = SimpleNamespace(**dict(zip(values, function.args, strict=True)))
    given.shares = SimpleNamespace(data=given.shares, shape=given.shape)
    code, found = Code(builder), cgutils.alloca_once(builder, _WHOLE)
    for alike in code.both_ways(builder.zext(given.alike, _WHOLE), 1):
        sieve = _Sieve(builder, given, alike)
        for separate in code.both_ways(builder.extract_value(given.shape, 1), 0):
            builder.store(sieve.flip(not separate), found)
        sieve.look_up(builder.load(found))
        builder.store(sieve.keep(builder.load(found)), found)
    builder.ret(builder.load(found))
    return function


@intrinsic
def sift(
    typing: Any,
    plan: Any,
    run: Any,
    key: Any,
    kind: Any,
    alike: Any,
    first: Any,
    stop: Any,
    since: Any,
) -> Any:
    """``sifting.sift``, which also uses ``run.arrivals`` and a fourth row of ``run.hits``."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def field(place: int, name: str) -> Any:
            fields = signature.args[place]
            value = builder.extract_value(arguments[place], at := fields.fields.index(name))
            is_array = isinstance(fields[at], types.Array)
            return context.make_array(fields[at])(context, builder, value) if is_array else value

        names = "key", "kind", "alike", "first", "stop", "since"
        given = dict(zip(names, arguments[2:], strict=True))
        given |= {name: field(0, name).data for name in ("receivers", "shares")}
        for name in ("blocks", "attempts", "due", "hits", "arrivals"):
            given[name] = field(1, name).data
        chances = field(0, "chances")
        row = builder.mul(given.pop("kind"), builder.extract_value(chances.shape, 1))
        given |= {"chances": builder.gep(chances.data, [row]), "chance": field(0, "chance")}
        given |= {"shape": field(0, "shares").shape}
        return builder.call(_write_apart(builder.module, given), list(given.values()))

    whole = types.int64
    return whole(plan, run, whole, whole, types.boolean, whole, whole, whole), build
