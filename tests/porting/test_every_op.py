"""Modules have the session's values and gradients, over the sweep's rows and random graphs.

EVERY=1 in the environment takes all rows and 500 graphs, in place of a sample.
"""

import itertools
import os
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf
import torch

import evergraph
from evergraph.porting.exporting.kernels import KERNELS
from tests.fuzz.graphs import RandomGraph
from tests.sweep.observe import Call
from tests.sweep.rows import read_recordings, read_table, table_names

EVERY = bool(os.environ.get("EVERY"))
ROWS = [(table, name) for table in table_names() for name in read_recordings(table)]
# Autograd and TensorFlow disagree about these, at least where values tie.
TELLING = ("maximum", "reduce_max", "clip_by_value", "relu", "floor", "top_k", "fake_quant", "max_pool")
WINDOWS = ("conv2d_transpose", "avg_pool", "depthwise_conv2d_native", "reverse_sequence")


def is_real(tensor):
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def compare(session, feeds, outputs, orders):
    """At each order, the gradients of a random mix of the previous order's results."""
    version, random = session.graph.version, np.random.RandomState(0)
    module = evergraph.to_torch(session, list(feeds), outputs)
    given = {x: torch.tensor(np.asarray(value, x.dtype.as_numpy_dtype)) for x, value in feeds.items()}
    sources = {x: value.requires_grad_() for x, value in given.items() if is_real(x)}
    parameters = dict(module.named_parameters())
    sources |= {v: parameters[v.op.name] for v in tf.trainable_variables() if v.op.name in parameters}
    results = module(*given.values())

    def gradients(ys, weights):
        seeds = [tf.placeholder_with_default(weight.numpy(), y.shape) for y, weight in zip(ys, weights)]
        return tf.gradients(ys, list(sources), seeds)

    for order in range(orders + 1):
        assert order > 1 or session.graph.version == version
        for result, wanted in zip(results, session.run(outputs, feeds)):
            np.testing.assert_allclose(result.numpy(force=True), wanted, rtol=2e-3, atol=2e-4, strict=True)
        pairs = [(y, result) for y, result in zip(outputs, results) if is_real(y) and result.requires_grad]
        if order == orders or not pairs or not sources:
            return
        weights = [torch.tensor(random.randn(*result.shape)).to(result.dtype) for _, result in pairs]
        ys, results = zip(*pairs)
        try:
            found = torch.autograd.grad(
                results, list(sources.values()), weights, create_graph=True, allow_unused=True
            )
        except (LookupError, NotImplementedError):
            with pytest.raises(LookupError):
                gradients(ys, weights)
            return
        assert order or session.graph.version == version
        try:
            grads = gradients(ys, weights)
        except LookupError:
            assert order
            return
        assert order or [grad is None for grad in grads] == [grad is None for grad in found]
        kept = [(grad, value) for grad, value in zip(grads, found) if grad is not None and value is not None]
        outputs, results = [tf.convert_to_tensor(grad) for grad, _ in kept], [value for _, value in kept]
        version = session.graph.version


def cases_that_run(row):
    dtype = getattr(row.dtypes[0], "name", row.dtypes[0])
    dtype = "float32" if "float32" in [getattr(each, "name", each) for each in row.dtypes] else dtype
    for case, shapes in itertools.product(row.cases, row.shapes[:2]):
        facts = Call(row, case, dtype, shapes).make().facts.values()
        if not any(str(fact).startswith("raises") for fact in facts):
            yield Call(row, case, dtype, shapes)


@pytest.mark.parametrize(("table", "name"), [row for row in ROWS if EVERY or row[1].startswith(TELLING)])
def test_row(table, name):
    row = read_table(table)[name]
    for call in cases_that_run(row):
        with tf.Graph().as_default() as graph, tf.Session() as session:
            graph.seed = 1
            outputs = call._build(graph)
            tensors = [*outputs, *call._feeds]
            if not outputs or any(tensor.dtype in (tf.string, tf.bfloat16) for tensor in tensors):
                continue
            session.run([tf.global_variables_initializer(), tf.local_variables_initializer()], call._feeds)
            is_random = any("seed" in op.attrs for op in graph.get_operations())
            try:
                evergraph.to_torch(session, list(call._feeds), outputs)
            except ValueError as error:
                assert EVERY and "cannot go into a PyTorch module" in str(error)
                continue
            compare(session, call._feeds, outputs, 0 if is_random else row.gradients)


def compare_export(session, feeds, outputs):
    """What an export would record, run on the values themselves. Returns whether it was not refused."""
    module = evergraph.to_torch(session, list(feeds), outputs)
    given = [torch.tensor(np.asarray(value, x.dtype.as_numpy_dtype)) for x, value in feeds.items()]
    try:
        with mock.patch("torch.compiler.is_exporting", return_value=True):
            results = module(*given)
    except NotImplementedError:
        return False
    for result, wanted in zip(results, session.run(outputs, feeds)):
        np.testing.assert_allclose(result.numpy(force=True), wanted, rtol=2e-3, atol=2e-4, strict=True)
    return True


@pytest.mark.parametrize(("table", "name"), [row for row in ROWS if EVERY or row[1] in WINDOWS])
def test_export_of_row(table, name):
    for call in cases_that_run(read_table(table)[name]):
        with tf.Graph().as_default() as graph, tf.Session() as session:
            outputs, types = call._build(graph), {op.type for op in graph.get_operations()}
            numbers = [np.asarray(x) for x in call._feeds.values() if np.asarray(x).dtype.kind == "f"]
            is_random = any("seed" in op.attrs for op in graph.get_operations())
            # Exports treat NaN as PyTorch does.
            if is_random or types.isdisjoint(KERNELS) or not all(np.isfinite(x).all() for x in numbers):
                continue
            if any(x.dtype in (tf.string, tf.bfloat16) for x in [*outputs, *call._feeds]):
                continue
            session.run([tf.global_variables_initializer(), tf.local_variables_initializer()], call._feeds)
            try:
                was_exported = compare_export(session, call._feeds, outputs)
            except ValueError as error:
                assert EVERY and "cannot go into a PyTorch module" in str(error)
                continue
            assert was_exported or EVERY or any(0 in x.shape for x in numbers)


def test_exports_of_random_graphs():
    exported = []
    for seed in range(300 if EVERY else 8):
        with tf.Graph().as_default(), tf.Session() as session:
            graph = RandomGraph(seed, with_effects=False)
            session.run(tf.global_variables_initializer())
            exported.append(compare_export(session, graph.feeds[0], [graph.result]))

    assert sum(exported) > len(exported) / 2


@pytest.mark.parametrize("seed", range(500 if EVERY else 12))
def test_random_graph(session, seed):
    graph = RandomGraph(seed, with_effects=False)
    session.run(tf.global_variables_initializer())

    types = {op.type for op in session.graph.get_operations()}
    # The session has no second gradient of a loop, or only a part of one.
    if graph.has_loop and graph.dtype == "float64" and "StopGradient" not in types:
        feeds = graph.feeds[0]
        module = evergraph.to_torch(session, list(feeds), graph.result)
        given = [torch.tensor(value, requires_grad=is_real(x)) for x, value in feeds.items()]
        assert torch.autograd.gradgradcheck(module, given, fast_mode=True)
    compare(session, graph.feeds[0], [graph.result], 1 if graph.has_loop else 2)
