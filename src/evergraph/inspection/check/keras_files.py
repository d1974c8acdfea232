"""What keeps a Keras file from loading: damage, layers that are not built in, and stored Lambdas."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evergraph.formats.keras_config import layer_configs
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.keras.saving.program_source import Program

_OTHER_WAY = "or build the model and call load_weights."
_ONLY_STANDALONE = """AtrousConvolution1D AtrousConvolution2D Convolution1D Convolution2D Convolution3D
    Deconvolution2D Highway MaxoutDense Merge SeparableConvolution2D SReLU TimeDistributedDense"""


def _words(program: Program) -> set[object]:
    """The names that the program defines or imports, and its strings, among which `custom_objects` are."""
    nodes = (node for source in program.sources for node in ast.walk(source.tree))
    return {node.value if isinstance(node, ast.Constant) else getattr(node, "name", None) for node in nodes}


def _lambda(config: Mapping[str, Any], program: Program, words: set[object]) -> Finding | None:
    from evergraph.keras.saving.functions import tensor_function
    from evergraph.keras.saving.stored_function import StoredFunction

    layer, dump, module = config.get("name"), config["function"], config.get("module")
    name, problem = dump, f"calls {dump}, which is stored only by name"
    if config.get("function_type") == "lambda":
        try:
            stored = StoredFunction.decode(dump if isinstance(dump, str) else dump[0])
        except ValueError as error:
            name, problem = "", f"has a function that cannot be read: {error}"
        else:
            module = module or stored.library_module
            program.add_library(module)
            if stored.places_in(program):
                return None
            name, code = stored.code.name, stored.code
            text = ast.unparse(stored.tree) if isinstance(stored.tree, ast.Lambda) else name
            place = f"{code.filename}:{code.line}"
            problem = f"has bytecode, which never runs, and no script here has `{text}` from {place}"
    if tensor_function(module, name):
        return None
    key = layer if config.get("function_type") == "lambda" else name
    verdict = Verdict.NOTE if {layer, name} & words - {None} else Verdict.BROKEN
    return Finding(
        verdict, f"Lambda {layer}", problem, f"Pass custom_objects={{{key!r}: function}}, {_OTHER_WAY}"
    )


def _is_built_in(name: str) -> bool:
    from evergraph.keras.engine.configuration import load_layer_class

    return load_layer_class(name)


def _layers(layers: Sequence[Mapping[str, Any]], scripts: Sequence[Path]) -> Iterator[Finding | None]:
    program = Program()
    program.add(scripts)
    program.add_imported()
    words = _words(program)
    for layer in layers:
        if (name := layer["class_name"]) == "Lambda":
            yield _lambda(layer["config"], program, words)
        elif name in _ONLY_STANDALONE.split():
            yield Finding(
                Verdict.NOTE, name, "is a layer of Keras 1", "Load the file with Keras 2.1.6 or earlier."
            )
        elif not _is_built_in(name):
            verdict, where = (
                (Verdict.NOTE, "") if name in words else (Verdict.BROKEN, ", and no script here has it")
            )
            yield Finding(
                verdict, name, f"is not a built-in layer{where}", f"Pass it in custom_objects, {_OTHER_WAY}"
            )


def check_keras_file(path: Path, scripts: Sequence[Path]) -> list[Finding]:
    """`scripts` are the program's. An HDF5 file of other data has nothing to report."""
    from evergraph.formats.hdf5.reading import open_keras_file

    with open_keras_file(path) as file:
        for layer in file.layers() if file.has_layers() else ():
            for weight in layer.weights:
                weight.read()
        for weight in file.optimizer_weights():
            weight.read()
        file.config("training_config")
        layers = list(layer_configs(file.config("model_config")))
    return list(filter(None, _layers(layers, scripts))) if layers else []
