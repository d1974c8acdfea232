"""Functions and methods that are called as they used to be, by old code alone.

The library keeps its function. A descriptor looks at who asks for it, and hands a stand-in to old code that
is about to call it.
"""

from __future__ import annotations

import ctypes
import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable
from types import CodeType, FrameType, MethodType, ModuleType
from typing import Any

from evergraph.legacy import callers
from evergraph.legacy.callers import TODAYS_FILES, Purpose
from evergraph.legacy.shims.reporting import report
from evergraph.legacy.shims.rows import Kind, Shim

Function = Callable[..., Any]

_MOST_SITES = 1024
_IMMUTABLE_TYPE = 1 << 8
# In CPython's type object, 19 words lie between the common header and `tp_flags`.
_FLAGS_OFFSET = object.__basicsize__ + 19 * ctypes.sizeof(ctypes.c_void_p)
# These convert and store values for their callers, as `logging` does with a "%f".
_GO_BETWEENS = frozenset({*sys.stdlib_module_names, "matplotlib"})
# Programs choose among these and hand them to pools, and no table is looked up by them.
_ALSO_AS_VALUES = ("numpy.load", "numpy.save", "numpy.savez", "numpy.savez_compressed")


def _retried(old: Function, /, *args: object, **options: object) -> object:
    try:
        return old(*args, **options)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        return NotImplemented  # The shim has no such parameters, so the library's own error is the right one.


def _with_fallback(shim: Shim, current: Function, /, *args: object, **options: object) -> object:
    try:
        return current(*args, **options)
    except (TypeError, ValueError, OverflowError):
        if (result := _retried(shim.load(), current, *args, **options)) is NotImplemented:
            raise
    report(shim)
    return result


def _old_form(shim: Shim, current: Function, function: Function) -> Function:
    if shim.signature:
        from evergraph.legacy.shims.signatures import with_old_signature

        return with_old_signature(shim, current, function)
    if shim.kind is Kind.CALL:
        return functools.partial(_with_fallback, shim, current)
    return functools.partial(shim.load(), current)


def _binds(function: Function) -> bool:
    return hasattr(type(function), "__get__") and not isinstance(function, MethodType)


class _StandIn:
    """After `from module import function`, a program holds this. It equals the function, and hashes alike."""

    def __init__(self, function: Function, shims: list[Shim]) -> None:
        self.__wrapped__, self.__doc__, self._shims = function, function.__doc__, shims
        self._call: Function | None = None

    def __call__(self, /, *args: object, **options: object) -> object:
        if self._call is None:  # Only now, since it imports the shim's module.
            call = self.__wrapped__
            for shim in self._shims:
                call = _old_form(shim, call, self.__wrapped__)
            self._call = call
        return self._call(*args, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        binds = instance is not None and _binds(self.__wrapped__)
        return MethodType(self, instance) if binds else self

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        return pkgutil.resolve_name, (self._shims[0].name,)


def _wants_old_call(frame: FrameType, shim: Shim) -> bool:
    if not callers.is_old(frame) or shim.name.startswith(f"{callers.package_of(frame)}."):
        return False
    if (purpose := callers.purpose(frame)) in (Purpose.IMPORT, Purpose.IMPORT_ALL):
        # Numba compiles a call only of the function itself.
        return not any(name.startswith("numba") for name in frame.f_code.co_names)
    is_always = shim.name in _ALSO_AS_VALUES or shim.attribute.startswith("__")
    return purpose is Purpose.CALL or is_always or callers.is_python2(frame)


def _module_attribute(name: str, is_wanted: Callable[[FrameType], bool], old: Function) -> property:
    """The module's own dictionary stays as it is, and so does what the functions in it see."""
    # By the code's id and the instruction. The code is kept, so that its id stays taken.
    sites: dict[tuple[int, int], tuple[bool, CodeType]] = {}

    def get(module: ModuleType) -> object:
        try:
            value = module.__dict__[name]
        except KeyError:
            if "__getattr__" not in module.__dict__:
                raise AttributeError(name) from None
            value = module.__dict__["__getattr__"](name)
        frame = sys._getframe(1)
        if (code := frame.f_code).co_filename in TODAYS_FILES:
            return value
        if (known := sites.get(site := (id(code), frame.f_lasti))) is None:
            known = is_wanted(asker := callers.calling_frame(1)), code
            if asker is frame and len(sites) < _MOST_SITES:
                sites[site] = known
        return old(value) if known[0] else value

    return property(
        get, lambda module, value: vars(module).update({name: value}), lambda module: vars(module).pop(name)
    )


class _OfTheClassAlone(str):
    """A plain module has no `__module__`. Numba takes whatever has one for a function, and not for NumPy."""

    def __get__(self, instance: object, owner: type | None = None) -> str:
        if instance is not None:
            raise AttributeError("__module__")
        return self


def vary(module: ModuleType, name: str, is_wanted: Callable[[FrameType], bool], old: Function) -> None:
    """From now on, `module.name` is `old(value)` for the frames that want it."""
    if type(module).__module__ != __name__:
        methods: dict[str, object] = {
            "__module__": _OfTheClassAlone(__name__),
            "__reduce__": lambda self: (importlib.import_module, (self.__name__,)),
        }
        if sys.version_info >= (3, 14):
            # Without a lookup of its own, a line that has run before reads the module's dictionary directly,
            # past the properties. A partial adds no frame between them and their caller.
            methods["__getattribute__"] = functools.partial(type(module).__getattribute__)
        module.__class__ = type("module", (type(module),), methods)
    setattr(type(module), name, _module_attribute(name, is_wanted, old))


def change_function(module: ModuleType, shims: list[Shim]) -> None:
    latest: _StandIn | None = None

    def stand_in(function: Function) -> Function:
        nonlocal latest
        if latest is None or latest.__wrapped__ is not function:
            latest = _StandIn(function.__wrapped__ if isinstance(function, _StandIn) else function, shims)
        return latest

    vary(module, shims[0].attribute, lambda frame: _wants_old_call(frame, shims[0]), stand_in)


def replace(owner: type, name: str, value: object) -> None:
    """`setattr`, also for a class written in C. Only that way does `int(x)` see a new `__int__`."""
    if not owner.__flags__ & _IMMUTABLE_TYPE:
        setattr(owner, name, value)
        return
    flags = ctypes.c_ulong.from_address(id(owner) + _FLAGS_OFFSET)
    if flags.value != owner.__flags__:
        raise RuntimeError(f"This Python does not let {owner.__name__} be shimmed. Set EVERGRAPH_SHIMS=off.")
    flags.value &= ~_IMMUTABLE_TYPE
    try:
        setattr(owner, name, value)
    finally:
        flags.value |= _IMMUTABLE_TYPE


def is_go_between(frame: FrameType) -> bool:
    return callers.package_of(frame) in _GO_BETWEENS or callers.is_shim_or_import(frame)


class _ChangedMethod:
    def __init__(self, method: Function, shims: list[Shim]) -> None:
        self._method, self._old, self._shim = method, _StandIn(method, shims), shims[0]
        self._is_conversion = self._shim.attribute in ("__int__", "__float__", "__setitem__")

    def __get__(self, instance: Any, owner: type | None = None) -> object:
        if self._shim.class_name == "ndarray" and (instance is None or not instance.ndim):
            return self._method.__get__(instance, owner)  # The common case was never refused.
        frame = callers.calling_frame(1)
        while self._is_conversion and frame.f_back and is_go_between(frame):
            frame = frame.f_back
        chosen = self._old if _wants_old_call(frame, self._shim) else self._method
        return chosen.__get__(instance, owner)


def change_method(owner: type, shims: list[Shim]) -> None:
    name = shims[0].attribute
    if hasattr(owner, name):
        replace(owner, name, _ChangedMethod(getattr(owner, name), shims))


class _RemovedMethod:
    def __init__(self, shim: Shim) -> None:
        self._shim = shim

    def __get__(self, instance: object, owner: type) -> object:
        frame = callers.calling_frame(1)
        if not callers.wants_removed_name(frame):
            if callers.purpose(frame) is Purpose.BY_NAME:
                return self  # `dir` lists the name, so whoever walks over that list must find something.
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._shim.attribute!r}")
        if instance is not None:
            report(self._shim)
        return self._shim.load().__get__(instance, owner)


def add_method(owner: type, shim: Shim) -> None:
    if not hasattr(owner, shim.attribute):
        replace(owner, shim.attribute, _RemovedMethod(shim))


def restore_property(owner: type, shim: Shim) -> None:
    """Today's code still gets the error, which tells it what to write."""
    if not isinstance(todays := vars(owner).get(shim.attribute), property):
        return

    def get(instance: object) -> object:
        try:
            return todays.__get__(instance)
        except AttributeError:
            if not callers.wants_removed_name(callers.calling_frame(1)):
                raise
        report(shim)
        return shim.load().__get__(instance)

    setattr(owner, shim.attribute, todays.getter(get))
