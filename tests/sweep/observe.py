"""Making a row's calls and noting what happens. The same code runs on evergraph and on 1.15.5."""

import contextlib
import traceback

import numpy as np
import tensorflow as tf

from tests.sweep.arguments import DTYPE, Array, Literal, normal
from tests.sweep.rows import Recording
from tests.sweep.summaries import digest, shape_text, summarize

# The gradient rules that add as many ops as 1.15.5's, which is all that seeds need, but not in its order.
COUNTED_RULES = {
    "FusedBatchNormGradV3",
    "ExtractImagePatches",
    "ExtractVolumePatches",
    "MatrixSquareRoot",
    "GatherV2 with batch_dims",
}
NO_KERNEL = ("No OpKernel was registered", "No registered '")


def _flatten(result):
    """The tensors in a result of any structure."""
    if isinstance(result, tf.SparseTensor):
        return [result.indices, result.values, result.dense_shape]
    if isinstance(result, tf.IndexedSlices):
        return [result.indices, result.values]
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result)]
    if isinstance(result, (list, tuple)):
        return [tensor for part in result for tensor in _flatten(part)]
    if result is None:
        return []
    return [result if isinstance(result, tf.Tensor) else tf.convert_to_tensor(result)]


def _static_shape(tensor):
    return shape_text(None if tensor.shape.ndims is None else tensor.shape.as_list())


def _is_differentiable(tensor):
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def _types_behind(tensors):
    """The types of the ops that fetching these tensors runs."""
    seen, waiting = set(), [tensor.op for tensor in tensors]
    while waiting:
        op = waiting.pop()
        if op not in seen:
            seen.add(op)
            waiting += [tensor.op for tensor in op.inputs] + list(op.control_inputs)
    return {op.type for op in seen}


def _rule_name(op):
    if op.type == "GatherV2" and op.get_attr("batch_dims"):
        is_next = tf.get_static_value(op.inputs[2]) == op.get_attr("batch_dims")
        return op.type + (" with batch_dims" if is_next else " past its batch_dims")
    return op.type


def _densified(fetched, like):
    if isinstance(fetched, (np.ndarray, np.generic)):
        return fetched
    dense = np.zeros(np.shape(like), fetched.values.dtype)
    np.add.at(dense, fetched.indices, fetched.values)
    return dense


class Call:
    """One case of a row, with one dtype and one degree of static shape knowledge, in its own graph."""

    def __init__(self, row, case, dtype, shapes):
        self.row, self.dtype, self.shapes = row, dtype, shapes
        self.case = case if isinstance(case, tuple) else (case,)
        self.facts = {}
        self.details = {}  # What each fact abbreviates, for people to read.
        self.forward_types, self.gradient_types = set(), set()
        self.rules = set()  # The gradient rules that have added ops.
        self._feeds = {}

    def make(self):
        graph = tf.Graph()
        graph.seed = 1
        with graph.as_default(), tf.Session() as self._session:
            self._stage = "build"
            with self._noting_errors():
                outputs = self._build(graph)
                sources = [x for x in self._feeds if _is_differentiable(x)]
                sources += graph.get_collection("trainable_variables")
                values = self._run_forward(graph, outputs)
                for order in range(1, self.row.gradients + 1):
                    outputs, values = self._differentiate(order, outputs, values, sources)
        return self

    @contextlib.contextmanager
    def _noting_errors(self):
        try:
            yield
        except Exception as error:
            # Where 1.15.5 merely lacks a kernel for the dtype, evergraph is free to compute a result.
            if not any(words in str(error) for words in NO_KERNEL):
                self.facts[self._stage] = "raises " + type(error).__name__
            self.details["error"] = traceback.format_exc(limit=-4)

    def _feed(self, array, shape):
        dtype = tf.string if array.dtype == object else tf.as_dtype(array.dtype)
        placeholder = tf.placeholder(dtype, shape)
        self._feeds[placeholder] = array
        return placeholder

    def _argument(self, spec, position):
        if isinstance(spec, Literal):
            return spec.value
        if spec is DTYPE:
            return tf.as_dtype(self.dtype)
        if not isinstance(spec, Array):
            return spec
        array = spec.make(position, self.dtype)
        if not spec.fed:
            return array
        known = list(array.shape)
        partial = [None] + known[1:] if known else []
        return self._feed(array, {"known": known, "partial": partial, "unknown": None}[self.shapes])

    def _build(self, graph):
        specs = [self.row.domain(spec) if isinstance(spec, list) else spec for spec in self.case]
        keywords = specs.pop() if specs and isinstance(specs[-1], dict) else {}
        args = [self._argument(spec, i) for i, spec in enumerate(specs)]
        kwargs = {key: self._argument(keywords[key], 20 + i) for i, key in enumerate(keywords)}
        outputs = _flatten(self.row.function(*args, **kwargs))
        if self.row.ops:
            self._note_ops(
                "ops", [f"{op.name}:{op.type}" for op in graph.get_operations()], self.row.ops == "count"
            )
        self.facts["static"] = " ".join(y.dtype.name + _static_shape(y) for y in outputs) or "nothing"
        return outputs

    def _run_forward(self, graph, outputs):
        self._stage = "run"
        variables = graph.get_collection("variables") + graph.get_collection("local_variables")
        for initializer in [v.initializer for v in variables] + graph.get_collection("table_initializer"):
            self._session.run(initializer, self._feeds)
        values = self._session.run(outputs, self._feeds)
        self.forward_types = _types_behind(outputs)
        for i, value in enumerate(values):
            self._note(f"y{i}", value)
        return values

    def _note(self, name, value, prefix=""):
        self.facts[name], self.details[name] = prefix + summarize(value), value

    def _note_listing(self, order, earlier):
        added = tf.get_default_graph().get_operations()[len(earlier) :]
        listing = [f"{op.name}:{op.type}" for op in added]
        # A loop's gradient has 1.15.5's ops, but in another order.
        if any(op.type == "LoopCond" for op in added):
            listing = sorted(op.type for op in added)
        scopes = " ".join(op.name for op in added)
        self.rules |= {_rule_name(op) for op in earlier if f"/{op.name}_grad/" in scopes}
        if self.row.ops:
            is_counted = self.row.ops == "count" or bool(self.rules & COUNTED_RULES)
            self._note_ops("d" * order + "ops", listing, is_counted)

    def _note_ops(self, name, listing, is_counted):
        self.details[name] = " ".join(listing)
        self.facts[name] = f"{len(listing)} in all" if is_counted else digest(self.details[name])

    def _differentiate(self, order, outputs, values, sources):
        """Note the gradients of a random mix of the outputs, and return them with their values."""
        self._stage = f"gradient {order}"
        pairs = [(y, value) for y, value in zip(outputs, values) if _is_differentiable(y)]
        if not pairs or not sources:
            return [], []
        ys = [tf.convert_to_tensor(y) for y, _ in pairs]
        weights = [
            self._feed(normal(np.shape(value)).make(40 * order + i, value.dtype.name), y.shape)
            for i, (y, (_, value)) in enumerate(zip(ys, pairs))
        ]
        earlier = tf.get_default_graph().get_operations()
        grads = tf.gradients(ys, sources, weights)
        self._note_listing(order, earlier)
        present = {i: grad for i, grad in enumerate(grads) if grad is not None}
        fetched, points = self._session.run((present, sources), self._feeds)
        self.gradient_types |= _types_behind(_flatten(present))
        dense = {i: _densified(value, points[i]) for i, value in fetched.items()}
        for i, grad in enumerate(grads):
            name = "d" * order + f"x{i}"
            if order > 1:
                # Whether a vanishing higher derivative is None or zeros depends on the ops chosen.
                self._note(name, dense.get(i, np.zeros_like(points[i])))
            elif grad is None:
                self.facts[name] = "None"
            elif isinstance(grad, tf.IndexedSlices):
                self._note(name, dense[i], "slices ")
            else:
                self._note(name, dense[i])
                # Only recorded facts are compared, so a shape may be better known than in 1.15.5.
                if self.shapes == "known" and grad.shape.is_fully_defined():
                    self.facts[f"{name} shape"] = "static"
        return list(present.values()), [dense[i] for i in present]


def calls_of(row):
    """Labels and calls that are yet to be made. Only the first dtype is tried with partly known shapes."""
    for number, case in enumerate(row.cases):
        for dtype in row.dtypes:
            for shapes in row.shapes if dtype == row.dtypes[0] else row.shapes[:1]:
                name = getattr(dtype, "name", dtype)
                yield f"{number} {name} {shapes}", Call(row, case, name, shapes)


def make_calls(row):
    """Each call by its label."""
    return {label: call.make() for label, call in calls_of(row)}


def as_recording(calls):
    return Recording(
        set().union(*(call.forward_types for call in calls.values())),
        set().union(*(call.gradient_types for call in calls.values())),
        {label: call.facts for label, call in calls.items()},
    )
