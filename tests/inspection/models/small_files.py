"""Opens small files that declare far more than they hold, under a cap on memory and time.

`test_limits.py` calls `try_all` in a process of its own, and reads how each command ended.
"""

import json
import os
import resource
import signal
from pathlib import Path

import h5py
from typer.testing import CliRunner

from evergraph import tf
from evergraph.cli import app

SPARE_BYTES = 2**30
SECONDS = 60
FLOAT, INT32, STRING = ({"type": number} for number in (1, 3, 7))


def shape(*sizes):
    return {"dim": [{"size": size} for size in sizes]}


def node(name, op, *inputs, **attrs):
    return {"name": name, "op": op, "input": inputs, "attr": attrs}


def constant(name, sizes, *values, dtype=INT32):
    field = {1: "float_val", 3: "int_val", 7: "string_val"}[dtype["type"]]
    tensor = {"dtype": dtype["type"], "tensor_shape": shape(*sizes), field: values}
    return node(name, "Const", dtype=dtype, value={"tensor": tensor})


def placeholder(name, *sizes, dtype=INT32):
    return node(name, "Placeholder", dtype=dtype, **({"shape": {"shape": shape(*sizes)}} if sizes else {}))


def as_a_shape(name):
    return [placeholder("x"), node("y", "Reshape", "x", name, T=INT32)]


def chain(first, count, link):
    return [first, *(each for i in range(count) for each in link(f"n{i + 1}", f"n{i}"))]


def joined(count, copies, first):
    link = lambda new, old: [node(new, "ConcatV2", *[old] * copies, "zero", T=INT32, N={"i": 2})]
    other = lambda new, old: [node(new, "ConcatV2", old, "n0", "zero", T=INT32, N={"i": 2})]
    return [
        constant("zero", [], 0),
        *chain(first, count, link if copies == 2 else other),
        *as_a_shape(f"n{count}"),
    ]


def squared(new, old):
    return [
        node(f"{new}/column", "ExpandDims", old, "one", T=INT32),
        node(f"{new}/outer", "Mul", f"{new}/column", old, T=INT32),
        node(new, "Reshape", f"{new}/outer", "flat", T=INT32),
    ]


def calls(depth, *leaf):
    functions = [
        {"signature": {"name": f"f{i}"}, "node_def": [node(name, f"f{i + 1}") for name in "ab"]}
        for i in range(depth)
    ]
    functions.append({"signature": {"name": f"f{depth}"}, "node_def": leaf})
    return {"node": [node("call", "f0")], "library": {"function": functions}}


HUGE = 2**31 - 1
MEGABYTE = {"tensor": {"dtype": 1, "tensor_shape": shape(2**20), "tensor_content": bytes(2**22)}}
GRAPHS = {
    "repeated value": [constant(f"w{i}", [HUGE], 0.1, dtype=FLOAT) for i in range(9)],
    "one constant": [constant("w", [HUGE, HUGE], 1)],
    "padding": [constant("w", [HUGE], 1, 2)],
    "fill": [constant("s", [2], 10**5), constant("v", [], 1), node("y", "Fill", "s", "v", T=INT32)],
    "fill as a shape": [
        *(constant("s", [1], HUGE), constant("v", [], 1), constant("axis", [], 0)),
        node("f", "Fill", "s", "v", T=INT32),
        node("sum", "Sum", "f", "axis", T=INT32, keep_dims={"b": True}),
        *as_a_shape("sum"),
    ],
    "long constant as a shape": [constant("s", [HUGE], 1), *as_a_shape("s")],
    "long placeholder as a shape": [placeholder("s", HUGE), *as_a_shape("s")],
    "long permutation": [placeholder("s", HUGE), placeholder("x"), node("y", "Transpose", "x", "s", T=INT32)],
    "doubled shape": joined(60, 2, placeholder("n0")),
    "deep shape": joined(2000, 1, placeholder("n0")),
    "doubled string": [
        *chain(
            constant("n0", [1], b"a", dtype=STRING),
            60,
            lambda new, old: [node(new, "StringJoin", old, old, N={"i": 2})],
        ),
        node("s", "StringLength", "n60"),
        *as_a_shape("s"),
    ],
    "squared size": [
        constant("one", [], 1),
        constant("flat", [1], -1),
        *chain(placeholder("n0", 2), 60, squared),
    ],
    "doubled rank": chain(
        placeholder("n0", 1, 1),
        60,
        lambda new, old: [node(new, "Gather", old, old, Tparams=INT32, Tindices=INT32)],
    ),
    "outputs of one": [placeholder("x"), node("y", "Unpack", "x", T=INT32, num={"i": HUGE})],
    "outputs of all": [
        placeholder("x"),
        *(node(f"y{i}", "Unpack", "x", T=INT32, num={"i": 530_000}) for i in range(99)),
    ],
    "calls": calls(19),
    "called constant": calls(9, node("w", "Const", dtype=FLOAT, value=MEGABYTE)),
    "loops": [
        *chain(
            placeholder("n0"),
            1500,
            lambda new, old: [node(new, "Enter", old, T=INT32, frame_name={"s": new.encode()})],
        ),
        *(node(f"n{i + 1}", "Exit", f"n{i}", T=INT32) for i in range(1500, 3000)),
        node("y", "Identity", "n3000", T=INT32),
    ],
    "scopes": [constant("/".join("a" * 5000), [2], 1.0, dtype=FLOAT)],
}


def write_keras(name, kind, input_shape, **options):
    layer = {"class_name": kind, "config": {"name": "a", "batch_input_shape": input_shape, **options}}
    with h5py.File(name, "w") as file:
        file.attrs["model_config"] = json.dumps({"class_name": "Sequential", "config": [layer]})
        file.attrs["keras_version"] = "2.2.4"
        file.attrs["layer_names"] = [b"a"]
        file.create_group("a").attrs["weight_names"] = []


def write_files():
    for name, graph in GRAPHS.items():
        graph_def = tf.GraphDef(**graph) if isinstance(graph, dict) else tf.GraphDef(node=graph)
        Path(f"{name}.pb").write_bytes(graph_def.SerializeToString())
    Path("text.pbtxt").write_text("node { " + "attr { key: 'a' value { func { " * 5000)
    write_keras("units.h5", "Dense", [None, 10**6], units=10**6)
    write_keras("unrolled.h5", "SimpleRNN", [None, HUGE, 1], units=1, unroll=True)
    write_keras("state.h5", "SimpleRNN", [HUGE, 1, 1], units=1, stateful=True)
    with h5py.File("nested.h5", "w") as file:
        file.attrs["model_config"] = '{"class_name": "Sequential", "config": [' * 5000 + "]}" * 5000


def ending(*arguments):
    signal.alarm(SECONDS)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return [result.exit_code, result.output]


def try_all(folder, report):
    os.chdir(folder)
    write_files()
    ending("model", "show", "units.h5")  # What it loads does not count against the cap.
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + SPARE_BYTES,) * 2)
    found = {path.stem: ending("model", "show", path.name) for path in sorted(Path().iterdir())}
    found["run"] = ending("model", "run", "fill.pb")
    found["run loops"] = ending("model", "run", "loops.pb", "--set", "n0=1")
    found["export"] = ending("checkpoint", "export", "repeated value.pb", "w.npz")
    found["variables"] = ending("variables", "scopes.pb")
    report.write_text(json.dumps(found))
