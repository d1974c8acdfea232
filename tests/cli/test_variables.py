import json
from pathlib import Path

import pytest

MODEL = """\
import sys
import tensorflow as tf

def halved(getter, **options):
    return getter(**options) / 2

def logged(getter, **options):
    return getter(**options)

def frozen(next_creator, **options):
    return next_creator(**dict(options, trainable=False))

def main(_):
    print("arguments", sys.argv[1:])
    with tf.variable_scope("net", custom_getter=logged):
        with tf.variable_scope("in", custom_getter=halved), tf.variable_creator_scope(frozen):
            tf.get_variable("w", [3, 4])
    with tf.variable_scope("net", reuse=True):
        tf.get_variable("in/w")
    with tf.variable_scope("net"):
        tf.Variable([1, 2], name="count", use_resource=True)
        tf.Variable(0.0, name="hidden", trainable=False, collections=[])
    tf.get_variable("table", [10, 2], partitioner=tf.fixed_size_partitioner(2))
    tf.train.export_meta_graph("model.meta")
    try:
        tf.Session().run(tf.global_variables_initializer())
    except Exception:
        pass
    tf.get_local_variable("late", [])

with tf.Graph().as_default():
    main(sys.argv)
"""


@pytest.fixture(autouse=True)
def model(command):
    Path("model.py").write_text(MODEL)


def by_name(result):
    return {each["name"]: each for each in json.loads(result.stdout)["variables"]}


def test_a_script_gives_lines_hooks_and_totals(command):
    result = command("variables model.py --rate 0.1 --json -- --why")

    found, report = by_name(result), json.loads(result.stdout)
    shared = found["net/in/w"]
    assert list(found) == ["net/in/w", "net_2/count", "net_2/hidden", "table/part_0", "table/part_1"]
    assert (shared["shape"], shared["dtype"], shared["size"]) == ([3, 4], "float32", 12)
    assert (shared["created_at"], shared["shared_at"]) == ("model.py:17", ["model.py:19"])
    assert [tuple(hook.values()) for hook in shared["passed_through"]] == [
        ("getter", "halved", "model.py:4"),
        ("getter", "logged", "model.py:7"),
        ("creator", "frozen", "model.py:10"),
    ]
    assert (shared["collections"], found["net_2/hidden"]["collections"]) == (["global"], [])
    assert report["totals"] == {"variables": 5, "size": 35, "trainable_size": 22, "bytes": 140}
    assert {scope["name"]: scope["size"] for scope in report["scopes"]}["net_2"] == 3
    assert "arguments ['--rate', '0.1', '--why']" in result.stderr


def test_it_goes_past_the_first_run_only_when_told(command):
    assert "late" not in command("variables model.py").stdout
    assert by_name(command("variables --keep-going --json model.py"))["late"]["collections"] == ["local"]


def test_a_meta_graph_agrees_with_its_script(command):
    live, stored = (
        by_name(command("variables model.py --json")),
        by_name(command("variables model.meta --json")),
    )

    assert list(stored) == list(live)
    for field in "shape", "dtype", "kind", "collections", "part_of", "whole_shape":
        assert [each[field] for each in stored.values()] == [each[field] for each in live.values()]
    assert stored["net/in/w"]["created_at"] is None


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "net/in/w:0",
            ['variable scope "net/in"', "shared at model.py:19", "then creator frozen", "not in TRAIN"],
        ),
        ("net_2/hidden", ['name scope "net_2"', "cannot find or share", "replaces GLOBAL_VARIABLES"]),
        ("table", ["cut it from table [10, 2]"]),
    ],
)
def test_why(command, name, words):
    said = command(f"variables model.py --why {name}").stdout

    assert [each for each in words if each not in said] == []


def test_a_failing_script_gives_its_error_and_the_variables_so_far(command):
    Path("twice.py").write_text("import tensorflow as tf\ntf.get_variable('w', [])\ntf.get_variable('w', [])")

    result = command("variables twice.py", status=1)

    assert "already exists" in result.stderr and "store.py" not in result.stderr
    assert "twice.py:2" in result.stdout


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("model.py --why count", "Similar names: net_2/count"),
        ("cut.meta", "Cannot parse file cut.meta"),
        ("cut.meta --jsno", "Only a script takes arguments: --jsno"),
        ("model.index", "evergraph checkpoint list"),
        ("cut.meta --html model.py", "will not replace it"),
        ("model.py --html nowhere/page.html", "No such file"),
    ],
)
def test_bad_input_gets_a_message(command, line, words):
    for name in "cut.meta", "model.index":
        Path(name).write_bytes(b"\x12\xff\x01")

    assert words in command(f"variables {line}", status=2).stderr
    assert Path("model.py").read_text() == MODEL


def test_a_stopped_scripts_threads_do_not_hold_up_the_exit(command):
    Path("feeder.py").write_text(
        "import threading\n"
        "thread = threading.Thread(target=lambda: print('daemon', threading.current_thread().daemon))\n"
        "thread.start(), thread.join()"
    )

    assert "daemon True" in command("variables feeder.py").stderr
    assert "daemon False" in command("variables feeder.py --keep-going").stderr
