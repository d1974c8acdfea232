"""What loads late must work in a process that has loaded nothing else, so each case runs in a new one."""

import importlib
import inspect
import os
import pkgutil
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import evergraph
from evergraph import all_ops, tf
from evergraph.keras.engine.configuration import LAYERS
from evergraph.ops.core import DEFINITIONS

# One import of torch serves all the cases, each in a fork of the same untouched process.
_FORKING = """
import os, sys, traceback
import evergraph
evergraph.install()
import tensorflow as tf
for line in sys.stdin:
    if not (child := os.fork()):
        try:
            exec(bytes.fromhex(line))
        except BaseException:
            traceback.print_exc()
        sys.stdout.flush()
        os._exit(0)
    os.waitpid(child, 0)
    print("END", flush=True)
"""


@pytest.fixture(scope="module")
def printed_by():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = os.environ | {"PYTHONWARNINGS": "ignore"}
    with subprocess.Popen([sys.executable, "-c", _FORKING], text=True, env=environment, **pipes) as server:

        def run(code):
            print(textwrap.dedent(code).encode().hex(), file=server.stdin, flush=True)
            lines = []
            for line in server.stdout:
                if line == "END\n":
                    break
                lines.append(line)
            return "".join(lines).strip()

        yield run


def test_training_a_small_model_leaves_the_rest_unloaded(printed_by):
    loaded = printed_by("""
        loss = tf.nn.l2_loss(tf.layers.dense(tf.ones([1, 2]), 3))
        step = tf.train.AdamOptimizer().minimize(loss)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            session.run(step)
        print(*sys.modules)
    """).split()
    assert "evergraph.training.optimizers.adam" in loaded
    families = "distributions image linalg lookup parsing queues signal sparse strings"
    packages = "contrib data eager estimator saving layers.recurrent training.sessions"
    unwanted = {f"evergraph.ops.{name}" for name in families.split()}
    unwanted |= {f"evergraph.{name}" for name in packages.split()} | {"google.protobuf", "scipy", "PIL"}
    assert not unwanted.intersection(loaded)


@pytest.mark.parametrize("family", re.findall(r"^import (.+)", inspect.getsource(all_ops), re.MULTILINE))
def test_a_family_can_be_the_first_to_load(printed_by, family):
    assert printed_by(f"import {family}; print('loaded')") == "loaded"


def test_all_ops_defines_every_op(printed_by):
    for module in pkgutil.walk_packages(evergraph.__path__, "evergraph."):
        is_shim = module.name.startswith("evergraph.legacy.shims.")  # It needs its library, and has no ops.
        if not (is_shim or module.name.endswith(("__main__", "sitecustomize"))):
            importlib.import_module(module.name)
    missing = printed_by(f"""
        import evergraph.all_ops
        from evergraph.ops.core import DEFINITIONS
        print([op_type for op_type in {list(DEFINITIONS)} if op_type not in DEFINITIONS])
    """)
    assert missing == "[]"


def test_a_module_imports_the_families_of_the_ops_that_it_builds(printed_by):
    early = printed_by("from evergraph.ops.core import DEFINITIONS; print(*DEFINITIONS)").split()
    late, root, missing = DEFINITIONS.keys() - early, Path(evergraph.__file__).parent, {}
    for path in root.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        built = late.intersection(re.findall(r'apply_op\(\s*"(\w+)"', text))
        if built := built.difference(re.findall(r'define\w*\(\s*"(\w+)"', text)):
            module = ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
            missing[module] = printed_by(f"""
                import {module}
                from evergraph.ops.core import DEFINITIONS
                print(*{built} - DEFINITIONS.keys())
            """)
    assert "evergraph.saving.builder" in missing
    assert {module: types for module, types in missing.items() if types} == {}


@pytest.mark.parametrize(
    "make",
    [
        "tf.raw_ops.MatrixDeterminant(input=x)",
        "x.graph.create_op('MatrixDeterminant', [x]).outputs[0]",
    ],
)
def test_a_program_can_name_an_op_that_has_not_loaded(printed_by, make):
    code = f"x = tf.constant([[3.0]]); y = {make}; print(y.shape, tf.Session().run(y))"
    assert printed_by(code) == "() 3.0"


def test_a_config_can_name_any_built_in_layer(printed_by):
    classes = [name for name in dir(tf.keras.layers) if inspect.isclass(getattr(tf.keras.layers, name))]
    missing = printed_by(f"""
        from evergraph.keras.engine.configuration import load_layer_class
        print(*[name for name in {sorted(LAYERS)} if not load_layer_class(name)])
    """)
    assert {"Dense", "DenseFeatures"} <= LAYERS.keys() & classes
    assert missing == ""


def test_a_stored_graph_brings_in_its_ops_and_its_queue_runners(printed_by, tmp_path):
    tf.train.input_producer([1])
    tf.strings.length(tf.as_string(tf.matrix_determinant([[12.0]]), precision=1), name="length")
    tf.train.export_meta_graph(path := str(tmp_path / "model.meta"))
    printed = printed_by(f"""
        tf.train.import_meta_graph({path!r})
        length = tf.get_default_graph().get_tensor_by_name("length:0")
        print(length.shape, tf.Session().run(length), type(tf.get_collection("queue_runners")[0]).__name__)
    """)
    assert printed == "() 4 QueueRunner"


def test_a_sparse_tensor_has_its_operators(printed_by):
    sparse = "tf.SparseTensor([[0]], [2.0], [1])"
    for product in f"{sparse} * [3.0]", f"tf.constant([3.0]) * {sparse}":
        assert printed_by(f"print(tf.Session().run({product}).values)") == "[6.]"


def test_a_built_in_gradient_cannot_be_registered_again(printed_by):
    assert "Registering two gradient" in printed_by("tf.NoGradient('Cholesky')")


def test_a_generated_builder_is_found(printed_by):
    code = "from tensorflow.python.ops import gen_image_ops as ops; print(ops.resize_bilinear_grad.__name__)"
    assert printed_by(code) == "ResizeBilinearGrad"


def test_a_namespace_shows_the_names_that_have_not_loaded(printed_by):
    printed = printed_by("""
        print("Saver" in dir(tf.train), tf.train.__dict__["FtrlOptimizer"].__name__)
        print(vars(tf)["sparse_add"].__name__)
        from tensorflow.nn import *
        print(dynamic_rnn.__name__, hasattr(tf, "TYPE_CHECKING"))
    """)
    assert printed.split() == ["True", "FtrlOptimizer", "add", "dynamic_rnn", "False"]


def test_the_import_leaves_the_collector_and_inspect_as_they_were(printed_by):
    assert (
        printed_by("import gc, inspect; print(gc.isenabled(), inspect.getmodule.__module__)")
        == "True inspect"
    )


def test_the_collector_does_not_walk_torch(printed_by):
    code = "import gc, torch; print(any(each is torch.Tensor for each in gc.get_objects()))"
    assert printed_by(code) == "False"
