"""TensorFlow 1's graphs, variables and sessions, on PyTorch's kernels.

New code writes `from evergraph import tf`. Old code keeps its `import tensorflow`, after `install()`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from evergraph.platform.process import limit_spinning

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from os import PathLike

    from onnx import ModelProto

    from evergraph.session import Session

__version__ = "0.1.0"

limit_spinning()


def install(shims: bool | None = None, python: int | None = None, tensorflow: str | None = None) -> None:
    """From here on, `import tensorflow` gives evergraph, here and in the children of multiprocessing.

    What old programs need of NumPy, SciPy and others is restored too, unless `shims` is False or the
    environment has `EVERGRAPH_SHIMS=off`. With `python=2`, the notebook cells and the program's modules that
    follow run as Python 2, and with `python=3` none do. `tensorflow="1.4"` says which release the program
    was written for.
    """
    from evergraph.legacy import launch

    launch.install(shims, python, tensorflow)


def to_torch(session: Any, inputs: Any, outputs: Any, frozen_weights: bool | Iterable[str] = False) -> Any:
    """A `torch.nn.Module` that computes `outputs` from `inputs`, with copies of the session's variables.

    Both are tensors or their names, nested in any way. The module takes one argument for each input.
    `frozen_weights` makes parameters of a frozen graph's constants: of all with True, or of the named ones.
    """
    from evergraph.porting import GraphModule

    return GraphModule(session, inputs, outputs, frozen_weights)


def open_model(path: Any, **options: Any) -> Any:
    """Open a frozen or text graph, a meta graph, a SavedModel, a Hub module or a Keras file.

    The result has a `graph`, a `session`, `signatures` and `run(inputs)`. The options are `tags`,
    `checkpoint`, `custom_objects` and `trust`.
    """
    from evergraph.inspection import models

    return models.open_model(path, **options)


def to_onnx(
    session: Session,
    inputs: Any,
    outputs: Any,
    path: str | PathLike[str] | None = None,
    *,
    fixed: Mapping[Any, Any] | None = None,
    shapes: Mapping[Any, Sequence[int | None]] | None = None,
    samples: Mapping[Any, Any] | None = None,
    check: bool = True,
    overwrite: bool = False,
) -> ModelProto:
    """An ONNX model that computes `outputs` from `inputs`, with the session's variables as its weights.

    Both are tensors or their names, alone, in a list, or in a dict whose keys name them in the model. `fixed`
    gives tensors such as `is_training` a value for good, and `shapes` narrows the shapes of inputs. The model
    is checked against the session, on `samples` or on made-up inputs, and then written to `path` if there is
    one. Its `metadata_props` give the `largest_difference`. ValueError names every op that cannot go along.
    """
    from evergraph.runtime.backends.onnx import export

    return export.to_onnx(session, inputs, outputs, path, fixed, shapes, samples, check, overwrite)


def variable_report(source: Any = None) -> Any:
    """The variables of a graph, by default the default one, or of a stored model, by scope.

    The report prints as a tree, and a notebook shows it as a page. `report.why(name)` explains one variable.
    """
    from evergraph.inspection.variables import report_of

    return report_of(source)
