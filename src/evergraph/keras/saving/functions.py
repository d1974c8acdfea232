"""The functions of `Lambda` layers in configs.

Keras stores a function as bytecode. Loading never runs that: it takes the same function from the program.
"""

from __future__ import annotations

import importlib
import inspect
import re
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph.keras.saving.program_source import Program, running_program
from evergraph.keras.saving.source_globals import Globals, global_names
from evergraph.keras.saving.stored_function import StoredFunction, encode

Function = Callable[..., Any]
Dump = tuple[str, tuple[object, ...] | None, tuple[object, ...] | None]

# The modules of TensorFlow whose functions a file may ask for by name. None of them touches a file.
_TENSOR_MODULES = (
    *("keras.backend", "keras.activations", "ops.math_ops", "ops.array_ops", "ops.nn_ops", "ops.nn_impl"),
    *("ops.image_ops_impl", "ops.clip_ops"),
)
_STANDALONE_MODULES = ("keras.backend.tensorflow_backend", "keras.activations")

# The functions that this process has stored, without their closures, which may hold whole graphs.
_dumped: dict[str, tuple[types.CodeType, dict[str, object], dict[str, object] | None]] = {}


def _tensor_module(name: str | None) -> types.ModuleType | None:
    if name in _STANDALONE_MODULES:
        return sys.modules.get(name) or _tensor_module(
            f"tensorflow.python.{name.removesuffix('.tensorflow_backend')}"
        )
    if (inner := (name or "").removeprefix("tensorflow.python.").replace("gen_", "")) in _TENSOR_MODULES:
        return importlib.import_module(f"evergraph.tf.python.{inner}")
    return None


def tensor_function(module: str | None, name: str) -> Function | None:
    """TensorFlow's or Keras's own function of that name, such as `K.exp`, if a file may call it."""
    found = None if name.startswith("_") else getattr(_tensor_module(module), name, None)
    return found if inspect.isfunction(found) else None


def tensor_function_name(function: Function) -> tuple[str, str] | None:
    """The module and the name under which `tensor_function` finds `function`."""
    if str(getattr(function, "__module__", "")).startswith("evergraph."):
        for module in (f"tensorflow.python.{inner}" for inner in _TENSOR_MODULES):
            for name in (getattr(function, "__name__", ""), *dir(_tensor_module(module))):
                if tensor_function(module, name) is function:
                    return module, name
    return None


def dump_function(func: types.FunctionType) -> Dump:
    """The bytecode, the defaults and the closure's values, as Keras's `func_dump` gives them."""
    if place := tensor_function_name(func):  # Its code is another in each release, so only its name is kept.
        stand_in = compile("", f"{place[0].replace('.', '/')}.py", "exec").replace(co_name=place[1])
        return encode(stand_in), None, None
    text = encode(func.__code__)
    _dumped[text] = func.__code__, func.__globals__, func.__kwdefaults__
    closure = tuple(cell.cell_contents for cell in func.__closure__) if func.__closure__ else None
    return text, func.__defaults__, closure


def _function(code: types.CodeType, names: dict[str, object], defaults: Any, closure: Any) -> Function:
    cells = tuple(x if isinstance(x, types.CellType) else types.CellType(x) for x in closure or ())
    return types.FunctionType(code, names, None, tuple(defaults) if defaults else None, cells or None)


def _alike(first: object, second: object) -> bool:
    return first is second or (isinstance(first, int | float | str | tuple) and repr(first) == repr(second))


def _from_program(
    stored: StoredFunction, program: Program, names: Globals
) -> tuple[types.CodeType, dict[str, object]]:
    """The program's one function that is `stored`, and its globals. LookupError says why there is none."""
    found = []
    for source, node in stored.places_in(program):
        code, place = source.compiled(node, stored.code.free), f"{source.path}:{node.lineno}"
        try:
            found.append((place, code, names.of(source, code)))
        except NameError as error:
            raise LookupError(
                f"It stands at {place}, but only running that file would give `{error.name}` its value, so "
                f"{error.name!r} can be given in custom_objects."
            ) from None
    if not found:
        raise LookupError(
            "The program gives no such function to a Lambda."
            if stored.tree or stored.code.layout == (3, 11)
            else f"It cannot be compared with the program's functions: {stored.why_no_tree}."
        )
    (first, code, values), *others = found
    for place, _, other in others:
        if unlike := [name for name in values if not _alike(values[name], other[name])]:
            raise LookupError(f"It stands at both {first} and {place}, where `{unlike[0]}` differs.")
    return code, values


def _library_module(filename: str) -> str | None:
    """The installed module that a function was saved from. Standalone Keras stores only its path."""
    dotted = re.sub(r"[/\\]", ".", filename.removesuffix(".py"))
    found = re.search(r"(?:-packages\.(.+)|\.(keras\.(?:activations|backend\.\w+)))$", dotted)
    return found and (found[1] or found[2]).replace("keras.applications.", "keras_applications.")


def _fits(function: object, role: str, keywords: Sequence[str]) -> bool:
    """Whether a Lambda could call `function`. A custom loss often has the name of a layer."""
    if not callable(function) or inspect.isclass(function):
        return False
    signature = inspect.signature(function)
    offered = [*keywords, *{"mask", "training"}.intersection(signature.parameters)]
    try:
        return role != "function" or bool(signature.bind(None, **dict.fromkeys(offered)))
    except TypeError:
        return False


def load_function(
    dump: str | Sequence[Any],
    layer: str | None = None,
    module: str | None = None,
    custom_objects: Mapping[str, Any] | None = None,
    role: str = "function",
    arguments: Sequence[str] = (),
) -> Function:
    """The program's function that `dump_function` or any Keras stored, with the stored defaults and closure.

    `role` is the Lambda's parameter that the function was given for, and `arguments` are the keywords that it
    is called with. `custom_objects` supplies globals. Where the program lacks the function, it supplies that
    too, under the function's name or the layer's; for another role that is `layer.role`. Otherwise a
    ValueError names the layer and the repair.
    """
    parts: Sequence[Any] = (dump, None, None) if isinstance(dump, str) else dump
    text, defaults, closure = parts
    given = custom_objects or {}
    if text in _dumped:
        code, names, keyword_defaults = _dumped[text]
        replaced = {name: given[name] for name in global_names(code) if name in given}
        function = _function(code, names | replaced if replaced else names, defaults, closure)
        function.__kwdefaults__ = keyword_defaults
        return function
    keys = [layer if role == "function" else f"{layer}.{role}"] if layer else []
    try:
        stored = StoredFunction.decode(text)
    except ValueError as error:
        problem = f"cannot be read: {error}."
    else:
        module = module or _library_module(stored.code.filename)
        module = module or stored.library_module
        if own := tensor_function(module, stored.code.name):
            return own
        program = running_program()
        program.add_library(module)
        try:
            lookup = Globals(program, given, getattr(sys.modules.get(module or ""), "__dict__", {}))
            code, names = _from_program(stored, program, lookup)
        except LookupError as error:
            given_by_default = f"Its last parameters have the defaults {list(defaults)}. " if defaults else ""
            problem = f"is {stored}\n{given_by_default}{error}"
        else:
            cells = dict(zip(stored.code.free, closure or (), strict=True))
            return _function(code, names | {"__name__": module}, defaults, map(cells.get, code.co_freevars))
        # A name that the function itself uses is one of its globals.
        keys = [key for key in (*keys, stored.code.name) if key not in {*stored.code.all_names(), "<lambda>"}]
        # Unless the user has chosen the layer, nothing says which closure a function of that name has.
        keys = [key for key in keys if key != stored.code.name or not closure or key == layer]
    for key in keys:
        if _fits(given.get(key), role, arguments):
            return given[key]
    raise ValueError(
        f"The {role} of {f'the Lambda layer {layer!r}' if layer else 'a Lambda layer'} {problem}\n"
        "evergraph runs no bytecode from a file. "
        + (f"Pass the function as custom_objects={{{keys[0]!r}: function}}, or build" if keys else "Build")
        + " the model in Python and call load_weights."
    )


def func_load(
    code: str | Sequence[Any],
    defaults: Sequence[object] | None = None,
    closure: Sequence[object] | None = None,
    globs: Mapping[str, Any] | None = None,
) -> Function:
    """`load_function`, with the parameters that it has in Keras."""
    return load_function((code, defaults, closure) if isinstance(code, str) else code, custom_objects=globs)
