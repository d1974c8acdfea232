"""Numbers and vectors inside a generated function. Arithmetic on them adds instructions to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evergraph.runtime.backends.native.llvm import elementary
from evergraph.runtime.backends.native.llvm.kinds import BOOL, I32, I64, U8, U64, Kind, literal, type_text

if TYPE_CHECKING:
    from evergraph.runtime.backends.native.llvm.function import Function


def _instruction(for_floats: str, signed: str, unsigned: str = "") -> dict[tuple[bool, bool], str]:
    return {(True, True): for_floats, (False, True): signed, (False, False): unsigned or signed}


_ARITHMETIC = {
    "+": _instruction("fadd", "add"),
    "-": _instruction("fsub", "sub"),
    "*": _instruction("fmul", "mul"),
    "/": _instruction("fdiv", ""),
    "//": _instruction("", "sdiv", "udiv"),
    "%": _instruction("", "srem", "urem"),
    "&": _instruction("", "and"),
    "|": _instruction("", "or"),
    "^": _instruction("", "xor"),
    "<<": _instruction("", "shl"),
    ">>": _instruction("", "ashr", "lshr"),
    "<": _instruction("fcmp olt", "icmp slt", "icmp ult"),
    "<=": _instruction("fcmp ole", "icmp sle", "icmp ule"),
    ">": _instruction("fcmp ogt", "icmp sgt", "icmp ugt"),
    ">=": _instruction("fcmp oge", "icmp sge", "icmp uge"),
    "==": _instruction("fcmp oeq", "icmp eq"),
    "!=": _instruction("fcmp une", "icmp ne"),
}


class Value:
    """IEEE floats with no fast-math, and integers that wrap. `//` and `%` truncate, as in C."""

    __slots__ = ("function", "kind", "lanes", "text")

    def __init__(self, function: Function, text: str, kind: Kind, lanes: int = 1) -> None:
        self.function, self.text, self.kind, self.lanes = function, text, kind, lanes

    @property
    def type(self) -> str:
        return type_text(self.kind, self.lanes)

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("A generated value is not known yet. Use `where` or `Function.when`.")

    def _made(self, text: str, kind: Kind | None = None, lanes: int | None = None) -> Value:
        return self.function.assign(text, kind or self.kind, lanes or self.lanes)

    def like(self, other: Value | float) -> Value:
        """A Python number as a value of this type."""
        if isinstance(other, Value):
            return other
        return Value(self.function, literal(other, self.kind, self.lanes), self.kind, self.lanes)

    def _binary(self, sign: str, other: Value | float) -> Value:
        if not (name := _ARITHMETIC[sign][self.kind.is_float, self.kind.is_signed]):
            raise NotImplementedError(f"{self.kind.name} has no {sign}")
        return self._made(f"{name} {self}, {self.like(other).text}", BOOL if "cmp" in name else None)

    def __add__(self, other: Value | float) -> Value:
        return self._binary("+", other)

    def __sub__(self, other: Value | float) -> Value:
        return self._binary("-", other)

    def __mul__(self, other: Value | float) -> Value:
        return self._binary("*", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> Value:
        return self.like(other) - self

    def __truediv__(self, other: Value | float) -> Value:
        return self._binary("/", other)

    def __rtruediv__(self, other: float) -> Value:
        return self.like(other) / self

    def __floordiv__(self, other: Value | int) -> Value:
        return self._binary("//", other)

    def __mod__(self, other: Value | int) -> Value:
        return self._binary("%", other)

    def __and__(self, other: Value | int) -> Value:
        return self._binary("&", other)

    def __or__(self, other: Value | int) -> Value:
        return self._binary("|", other)

    def __xor__(self, other: Value | int) -> Value:
        return self._binary("^", other)

    def __lshift__(self, other: Value | int) -> Value:
        return self._binary("<<", other)

    def __rshift__(self, other: Value | int) -> Value:
        return self._binary(">>", other)

    def __lt__(self, other: Value | float) -> Value:
        return self._binary("<", other)

    def __le__(self, other: Value | float) -> Value:
        return self._binary("<=", other)

    def __gt__(self, other: Value | float) -> Value:
        return self._binary(">", other)

    def __ge__(self, other: Value | float) -> Value:
        return self._binary(">=", other)

    def equals(self, other: Value | float) -> Value:
        return self._binary("==", other)

    def differs(self, other: Value | float) -> Value:
        return self._binary("!=", other)

    def is_index_into(self, size: Value) -> Value:
        """Whether `0 <= self < size`."""
        return self.view(U64) < size.view(U64)

    def __invert__(self) -> Value:
        return self ^ -1

    def __neg__(self) -> Value:
        return self._made(f"fneg {self}") if self.kind.is_float else 0 - self

    def __abs__(self) -> Value:
        return self.intrinsic("fabs") if self.kind.is_float else (self < 0).where(-self, self)

    def where(self, chosen: Value | float, otherwise: Value | float) -> Value:
        """Of a condition. Two Python numbers give an int64."""
        model = next((x for x in (chosen, otherwise) if isinstance(x, Value)), self.function.number(0))
        text = f"select {self}, {model.like(chosen)}, {model.like(otherwise)}"
        return self._made(text, model.kind, model.lanes)

    def larger(self, other: Value | float) -> Value:
        """The maximum, which is `self` if either is NaN."""
        return (self < other).where(other, self)

    def smaller(self, other: Value | float) -> Value:
        return (self > other).where(other, self)

    def divide_up(self, other: Value | int) -> Value:
        return (self + other - 1) // other

    def intrinsic(self, name: str, *others: Value | float) -> Value:
        if not self.kind.is_float:
            raise NotImplementedError(f"{self.kind.name} has no {name}")
        suffix = self.kind.suffix if self.lanes == 1 else f"v{self.lanes}{self.kind.suffix}"
        operands = ", ".join(str(self.like(each)) for each in (self, *others))
        return self._made(f"call {self.type} @llvm.{name}.{suffix}({operands})")

    exp, expm1, log, log1p = elementary.exp, elementary.expm1, elementary.log, elementary.log1p
    tanh, sin, cos, erf = elementary.tanh, elementary.sin, elementary.cos, elementary.erf

    def sqrt(self) -> Value:
        return self.intrinsic("sqrt")

    def floor(self) -> Value:
        return self.intrinsic("floor")

    def ceil(self) -> Value:
        return self.intrinsic("ceil")

    def rint(self) -> Value:
        return self.intrinsic("rint")

    def times_plus(self, factor: Value | float, term: Value | float) -> Value:
        """`self * factor + term`, with one rounding where the processor can."""
        return self.intrinsic("fmuladd", factor, term) if self.kind.is_float else self * factor + term

    def view(self, kind: Kind) -> Value:
        """The same bits as another kind."""
        if kind.name == self.kind.name:
            return Value(self.function, self.text, kind, self.lanes)
        lanes = self.lanes * self.kind.size // kind.size
        return self._made(f"bitcast {self} to {type_text(kind, lanes)}", kind, lanes)

    def to(self, kind: Kind) -> Value:
        """The nearest value of another kind. A float that fits no integer gives the lowest, as on x86."""
        old = self.kind
        if kind.name == old.name:
            return self.view(kind)
        if kind is BOOL:
            return self.differs(0)
        if old.is_float and kind is U8:
            return self.to(I32).to(U8)
        if old.is_float:
            name = "fptosi" if not kind.is_float else "fpext" if kind.size > old.size else "fptrunc"
        elif kind.is_float:
            name = "sitofp" if old.is_signed else "uitofp"
        else:
            name = "trunc" if kind.size < old.size else "sext" if old.is_signed else "zext"
        result = self._made(f"{name} {self} to {type_text(kind, self.lanes)}", kind)
        limit = 2 ** (8 * kind.size - 1)
        return ((self >= -limit) & (self < limit)).where(result, -limit) if name == "fptosi" else result

    def lane(self, index: int) -> Value:
        return self if self.lanes == 1 else self._made(f"extractelement {self}, i32 {index}", lanes=1)

    def shuffled(self, indices: Sequence[int], other: Value | None = None) -> Value:
        """Lanes of this vector, followed by those of `other`."""
        if len(indices) == 1:
            return self.lane(indices[0])
        mask = f"<{len(indices)} x i32> <{', '.join(f'i32 {index}' for index in indices)}>"
        second = f"{self.type} poison" if other is None else other
        return self._made(f"shufflevector {self}, {second}, {mask}", lanes=len(indices))

    def splat(self, lanes: int) -> Value:
        if lanes == self.lanes:
            return self
        first = f"insertelement {type_text(self.kind, lanes)} poison, {self}, i32 0"
        return self._made(first, lanes=lanes).shuffled([0] * lanes)

    def anywhere(self) -> Value:
        """Whether any lane of a condition holds."""
        if self.lanes == 1:
            return self
        return self._made(f"call i1 @llvm.vector.reduce.or.v{self.lanes}i1({self})", lanes=1)

    def bits(self) -> Value:
        """A word with a bit for each lane of a condition."""
        packed = self._made(f"bitcast {self} to i{self.lanes}").text
        return self._made(f"zext i{self.lanes} {packed} to i64", I64, 1)

    def lowest_bit(self) -> Value:
        """Its position, in a word that is not zero."""
        return self._made(f"call i64 @llvm.cttz.i64({self}, i1 true)")
