"""One generated function: its control flow, its memory accesses and its calls.

Every parameter and result is an int64, and so is an address.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from evergraph.runtime.backends.native.llvm.kinds import BOOL, I32, I64, U8, Kind, literal, type_text
from evergraph.runtime.backends.native.llvm.values import Value

WORD = 8
Number = Value | int


class Target(NamedTuple):
    """The processor that code is made for."""

    triple: str
    cpu: str
    features: str
    vector_bytes: int
    vector_registers: int


class Routine(NamedTuple):
    """A function of three words, as `write(function, *options)` generates it. Equal ones are one."""

    write: Callable[..., None]
    options: tuple[Hashable, ...] = ()


def routine(write: Callable[..., None], *options: Hashable) -> Routine:
    return Routine(write, options)


class Variable:
    """A value that can be set again."""

    def __init__(self, function: Function, first: Value) -> None:
        self._function, self._like = function, first
        self._name = function.reserve(first.type)
        self.set(first)

    def get(self) -> Value:
        return self._function.assign(
            f"load {self._like.type}, ptr {self._name}", self._like.kind, self._like.lanes
        )

    def set(self, value: Value | float) -> None:
        self._function.add(f"store {self._like.like(value)}, ptr {self._name}")


class Words:
    """The int64 values at an address."""

    def __init__(self, address: Value) -> None:
        self.address = address

    def __getitem__(self, index: Number) -> Value:
        return self.address.function.load(self.address + index * WORD)

    def __setitem__(self, index: Number, value: Number) -> None:
        self.address.function.store(self.address + index * WORD, self.address.like(value))

    def first(self, count: int) -> list[Value]:
        return [self[index] for index in range(count)]

    def beyond(self, count: Number) -> Words:
        return Words(self.address + count * WORD)


class Function:
    def __init__(self, target: Target, name_of: Callable[[Routine], str]) -> None:
        self.target, self._name_of = target, name_of
        self.parameters = [Value(self, f"%p{index}", I64) for index in range(3)]
        self._reserved: list[str] = []
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def text(self, name: str) -> str:
        head = f"define i64 @{name}(i64 %p0, i64 %p1, i64 %p2) nounwind {{"
        return "\n".join([head, *self._reserved, *self.lines, "ret i64 0\n}"])

    def add(self, line: str) -> None:
        self.lines.append(line)

    def assign(self, text: str, kind: Kind = I64, lanes: int = 1) -> Value:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {text}")
        return Value(self, name, kind, lanes)

    def number(self, number: Value | float, kind: Kind = I64, lanes: int = 1) -> Value:
        return number if isinstance(number, Value) else Value(self, literal(number, kind, lanes), kind, lanes)

    def counting(self, lanes: int, kind: Kind = I32) -> Value:
        """The vector 0, 1, 2 and so on."""
        items = ", ".join(f"{kind.name} {index}" for index in range(lanes))
        return Value(self, f"<{items}>" if lanes > 1 else "0", kind, lanes)

    def joined(self, items: Sequence[Value]) -> Value:
        """A vector of scalars."""
        if len(items) == 1:
            return items[0]
        vector = Value(self, "poison", items[0].kind, len(items))
        for index, item in enumerate(items):
            vector = self.assign(f"insertelement {vector}, {item}, i32 {index}", item.kind, len(items))
        return vector

    def opaque(self, value: Value) -> Value:
        """The same integer, of which LLVM knows nothing, so that it makes no other counters out of it."""
        return self.assign(f"freeze {value}")

    # Memory

    def reserve(self, type: str) -> str:
        name = f"%s{next(self._numbers)}"
        self._reserved.append(f"{name} = alloca {type}")
        return name

    def variable(self, first: Number) -> Variable:
        return Variable(self, self.number(first))

    def scratch(self, size: int) -> Value:
        """The address of that many bytes on the stack."""
        name = self.reserve(f"[{size} x i8], align {64 if size >= 2048 else 8}")
        return self.assign(f"ptrtoint ptr {name} to i64")

    def _pointer(self, address: Number) -> str:
        return "ptr " + self.assign(f"inttoptr {self.number(address)} to ptr").text

    def load(self, address: Number, kind: Kind = I64, lanes: int = 1, mask: Value | None = None) -> Value:
        """Lanes that `mask` leaves out are zero, and their memory is not touched."""
        if kind is BOOL:
            return self.load(address, U8, lanes, mask).differs(0)
        type, pointer = type_text(kind, lanes), self._pointer(address)
        if mask is None:
            return self.assign(f"load {type}, {pointer}, align 1", kind, lanes)
        name = f"@llvm.masked.load.v{lanes}{kind.suffix}.p0"
        return self.assign(
            f"call {type} {name}({pointer}, i32 1, {mask}, {type} zeroinitializer)", kind, lanes
        )

    def store(self, address: Number, value: Value, mask: Value | None = None) -> None:
        value, pointer = value.to(U8) if value.kind is BOOL else value, self._pointer(address)
        if mask is None:
            self.add(f"store {value}, {pointer}, align 1")
        else:
            name = f"@llvm.masked.store.v{value.lanes}{value.kind.suffix}.p0"
            self.add(f"call void {name}({value}, {pointer}, i32 1, {mask})")

    def prefetch(self, address: Value) -> None:
        self.add(f"call void @llvm.prefetch.p0({self._pointer(address)}, i32 0, i32 3, i32 1)")

    def add_atomically(self, address: Value, amount: Number) -> Value:
        """Returns the word as it was."""
        return self.assign(f"atomicrmw add {self._pointer(address)}, {self.number(amount)} acq_rel")

    def copy(self, target: Value, source: Value, size: Number) -> None:
        operands = f"{self._pointer(target)}, {self._pointer(source)}, {self.number(size)}"
        self.add(f"call void @llvm.memcpy.p0.p0.i64({operands}, i1 false)")

    def clear(self, target: Value, size: Number) -> None:
        self.add(
            f"call void @llvm.memset.p0.i64({self._pointer(target)}, i8 0, {self.number(size)}, i1 false)"
        )

    # Calls

    def address_of(self, callee: Routine) -> Value:
        return self.assign(f"ptrtoint ptr @{self._name_of(callee)} to i64")

    def call(self, callee: Routine | Number, *arguments: Number) -> Value:
        """Call a routine, or the C function at an address whose parameters are integers and pointers."""
        if isinstance(callee, Routine):
            target, arguments = f"@{self._name_of(callee)}", (*arguments, 0, 0, 0)[:3]
        else:
            target = self._pointer(callee).removeprefix("ptr ")
        return self.assign(f"call i64 {target}({', '.join(str(self.number(each)) for each in arguments)})")

    def ticks(self) -> Value:
        """A counter that rises steadily with time."""
        name = "readcyclecounter" if self.target.triple.startswith("x86") else "readsteadycounter"
        return self.assign(f"call i64 @llvm.{name}()")

    # Control flow

    def _label(self) -> str:
        return f"b{next(self._numbers)}"

    def _branch(self, condition: Value, otherwise: str) -> None:
        onward = self._label()
        self.add(f"br {condition}, label %{onward}, label %{otherwise}\n{onward}:")

    def leave(self, result: Number = 0) -> None:
        self.add(f"ret {self.number(result)}\n{self._label()}:")

    def leave_if(self, condition: Value, result: Number = 0) -> None:
        with self.when(condition):
            self.leave(result)

    @contextlib.contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        end = self._label()
        self._branch(condition, end)
        yield
        self.add(f"br label %{end}\n{end}:")

    def either(self, condition: Value, then: Callable[[], Any], otherwise: Callable[[], Any]) -> None:
        other, end = self._label(), self._label()
        self._branch(condition, other)
        then()
        self.add(f"br label %{end}\n{other}:")
        otherwise()
        self.add(f"br label %{end}\n{end}:")

    @contextlib.contextmanager
    def repeat(self) -> Iterator[Callable[[Value], None]]:
        """An endless loop. It gives a function that ends the loop unless its condition holds."""
        start, end = self._label(), self._label()
        self.add(f"br label %{start}\n{start}:")
        yield lambda condition: self._branch(condition, end)
        self.add(f"br label %{start}\n{end}:")

    @contextlib.contextmanager
    def loop(self, stop: Number, start: Number = 0, step: Number = 1) -> Iterator[Value]:
        """As `for index in range(start, stop, step)`, with a positive step."""
        counter = self.variable(start)
        with self.when(counter.get() < stop), self.repeat() as go_on_if:
            index = counter.get()
            yield index
            counter.set(following := index + step)
            go_on_if(following < stop)
