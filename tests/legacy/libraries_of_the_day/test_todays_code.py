"""Old behaviour goes to the code that expects it, and to no other."""

import subprocess
import sys
import textwrap

import pytest

from tests.legacy.test_shims import run
from tests.libraries import installed_folder

PROBES = """
import numpy as np

def attempt(call):
    try:
        return repr(call())
    except Exception as error:
        return type(error).__name__

def findings():
    return [
        attempt(lambda: np.product([2, 3]).item()),
        attempt(lambda: np.array([[1], [2, 3]]).shape),
        attempt(lambda: np.ones(1, "u1").tostring()),
        attempt(lambda: int(np.uint8(200) + 100)),
        attempt(lambda: (np.ones(1, "f4") / np.sqrt(2)).dtype.name),
    ]
"""


def test_a_library_is_dated_by_the_pythons_that_it_supports(tmp_path):
    for module, release, python in (("then", "lib_a", ">=2.7"), ("now", "lib_b", "<4,>=3.10")):
        (info := tmp_path / "site-packages" / f"{release}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {release}\nRequires-Python: {python}\n")
        (info / "RECORD").write_text(f"{module}.py,,\n")
        (info.parent / f"{module}.py").write_text(PROBES)
    source = """
        import os, sys
        sys.path.append(os.path.dirname(__file__) + "/site-packages")
        import then, now
        print(*then.findings(), sep=";")
        print(*now.findings(), sep=";")
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout.splitlines() == [
        r"6;(2,);b'\x01';300;'float32'",
        "AttributeError;ValueError;AttributeError;44;'float64'",
    ], done.stderr
    assert "ShimWarning" not in done.stderr


def test_functions_keep_their_identity_and_probes_find_nothing(tmp_path):
    source = """
        import collections, itertools, pickle, urllib
        import cloudpickle, numpy as np, pandas as pd, tensorflow as tf
        from numpy import vstack

        class Duck:
            join = np.stack
            def __array_function__(self, function, types, args, kwargs):
                return function is np.stack, {vstack: "vstack", np.reshape: "reshape"}.get(function)

        assert np.stack is vars(np)["stack"] and np.stack([Duck()]) == (True, None)
        assert vstack([Duck()]) == (False, "vstack") and isinstance(np.sqrt, np.ufunc)
        assert np.reshape(Duck(), [1]) == (False, "reshape") and Duck.join is np.stack
        assert pickle.loads(pickle.dumps(vstack)) is np.vstack
        assert cloudpickle.loads(cloudpickle.dumps(lambda: np.size([1, 2])))() == 2
        assert not hasattr(itertools, "izip_longest") and not hasattr(urllib, "urlopen")
        assert not hasattr(collections, "Mapping") and getattr(np, "float", None) is None
        assert not hasattr(pd.DataFrame(), "append") and not hasattr(tf, "pack")
        assert getattr(np, "float") is np.float is float
        np.tile = "mine"
        assert vars(np)["tile"] is np.tile == "mine"
        print("done")
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "done\n", done.stderr


def test_an_old_release_of_a_shimmed_library_works_as_it_did(tmp_path):
    source = f"""
        import sys
        sys.path.insert(0, {str(installed_folder("networkx-1.11"))!r})
        import networkx as nx
        from networkx.readwrite import json_graph
        graph = json_graph.node_link_graph(json_graph.node_link_data(nx.path_graph(3)))
        print(graph.neighbors(1), nx.adjacency_matrix(graph).sum())
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "[0, 2] 4\n", done.stderr


def test_numba_compiles_what_comes_from_numpy_and_leaves_the_rest_to_python(tmp_path):
    source = f"""
        import sys
        sys.path.append({str(installed_folder("librosa"))!r})
        import numba, numpy as np
        from numpy import sqrt
        print(numba.njit(lambda x: sqrt(x) + np.exp(0.0))(4.0))
        print(numba.njit(lambda x: np.float32(x).view(np.uint32))(2.0), hasattr(np, "__module__"))

        @numba.autojit
        def with_objects(x, scale=2, *more):
            return np.float(str(x)) * scale + sum(more)
        print(with_objects(1), with_objects(1, scale=3), with_objects(1, 2, 3, 4))
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "3.0\n1073741824 False\n2.0 3.0 9.0\n", done.stderr
    assert done.stderr.count("cannot compile with_objects") == 1


def test_imports_take_no_draw(tmp_path):
    source = """
        import random, sys, numpy as np
        random.seed(1), np.random.seed(1)
        import tensorflow as tf, sklearn.model_selection, rich.style
        tf.Session().run([tf.random_normal([2]), tf.contrib.layers.flatten(tf.ones([1, 2]))])
        print(random.random() == random.Random(1).random(), end=" ")
        print(np.random.rand() == np.random.RandomState(1).rand())
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "True True\n", done.stderr


def test_a_program_for_todays_gym_keeps_its_interface(tmp_path):
    source = f"""
        import sys
        sys.path.append({str(installed_folder("gym"))!r})
        import gym
        env = gym.make("CartPole-v1")
        print(len(env.reset(seed=0)), len(env.step(0)))
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "2 5\n", done.stderr


@pytest.mark.parametrize("python", ["2", "3"])
def test_floats_index_arrays_and_nothing_else(tmp_path, python):
    # NumPy 1.11 was the last to take these. It cut each float to an integer.
    (tmp_path / "halves.py").write_text("def first(rows):\n    return rows[: len(rows) * 0.5]\n")
    source = """
        import sys, numpy as np, halves
        rows, middle = np.arange(6), np.floor(5 / 2.0)
        rows[middle] += 10
        shapes = rows.reshape(middle, -1).shape, np.zeros((middle, 1.0)).shape, np.random.randn(middle).shape
        print([halves.first(rows).tolist(), shapes, {2.5: "key"}[middle + 0.5], __name__, len(sys.argv)])
        halves.first([1, 2])
    """
    done = run(tmp_path, source, "-m", "evergraph", "run", "--python", python)

    assert done.stdout == "[[0, 1, 12], ((2, 3), (2, 1), (2,)), 'key', '__main__', 1]\n", done.stderr
    assert 'halves.py", line 2' in done.stderr and "TypeError: slice indices" in done.stderr


def test_workers_fork_where_python_would_use_a_fork_server():
    source = """
        import multiprocessing, evergraph
        default = multiprocessing.context._default_context
        default._default_context = default.get_context("forkserver")  # as from Python 3.14
        evergraph.install()
        print(multiprocessing.get_start_method(allow_none=True), multiprocessing.get_start_method())
    """
    assert (
        subprocess.check_output([sys.executable, "-c", textwrap.dedent(source)], text=True) == "None fork\n"
    )
