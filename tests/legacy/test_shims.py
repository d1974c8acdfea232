"""Shims change the whole process, so each test applies them in a child."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

from evergraph.legacy.shims import pictures, scipy, standard

PROGRAM = """
import importlib, multiprocessing, sys, warnings
import evergraph

def child(connection):
    import numpy, tensorflow as tf
    connection.send(int(tf.Session().run(tf.constant(numpy.int(3)))))

def old_calls(np, tf):
    import random, unittest
    refused = unittest.TestCase().assertRaises
    assert np.array([1, 2], copy=False).tolist() == [1, 2] and np.array(3, "f", copy=False).dtype == "f"
    assert np.array([[1], [2, 3]]).shape == np.asarray([[1], [2, 3]]).shape == (2,)
    assert np.vstack(np.ones(2) for _ in range(3)).shape == (3, 2)
    assert np.stack({1: [1], 2: [2]}.values(), axis=1).tolist() == [[1, 2]]
    assert np.linspace(0, 1, 6 / 2).tolist() == [0, 0.5, 1]
    assert np.percentile([1, 2, 4], 75, interpolation="midpoint") == 3
    assert sorted(random.sample({1: 0, 2: 0}.keys(), 2)) == [1, 2]
    from matplotlib import cm, colors
    cm.register_cmap("signal", colors.ListedColormap(["red", "lime"]))
    assert cm.get_cmap("signal")(1) == (0, 1, 0, 1)
    from matplotlib.figure import Figure
    axes = Figure().add_subplot()
    assert axes.set_ylim(-2, np.nan) == (-2, 1) and axes.set_xlim([-np.inf, 3]) == (0, 3)
    refused(ValueError, np.array, [[1], [2, 3]], "float32")
    refused(ValueError, np.sum, [[1], [2, 3]])
    refused(ValueError, tf.constant, [[1], [2, 3]])

def old_lists(np, tf):
    import pickle
    image, grid = np.arange(6).reshape(2, 3), np.meshgrid([0, 1], [0, 2], indexing="ij")
    assert image[grid].tolist() == [[0, 2], [3, 5]] and image[grid[:1]].shape == (2, 2, 3)
    assert [*map(type, (grid + [0], [0] + grid, grid + (0,), (0,) + grid))] == [list, list, tuple, tuple]
    grid[1] = grid[1] // 2
    assert image[grid].tolist() == [[0, 1], [3, 4]]
    grid.append(grid[0] + 7)
    stacked = [[[0, 0], [1, 1]], [[0, 1], [0, 1]], [[7, 7], [8, 8]]]
    for whole in (np.array(grid), np.stack(grid), np.array([*grid]), tf.Session().run(tf.stack(grid))):
        assert whole.tolist() == stacked
    assert np.concatenate(grid).shape == (6, 2) and len((0,) + grid) == 4
    assert np.array(pickle.loads(pickle.dumps(grid))).tolist() == stacked
    assert np.broadcast_arrays(1, [2, 3]).pop().tolist() == [2, 3]
    assert np.gradient(image).pop().shape == (2, 3) and np.gradient([1, 3]).tolist() == [2, 2]

    class Duck:
        def __array_function__(self, function, types, args, kwargs):
            return {np.meshgrid: "found"}[function]
    assert np.meshgrid(Duck()) == "found" and pickle.loads(pickle.dumps(np.meshgrid)) is np.meshgrid

def main():
    evergraph.install()
    assert "numpy" not in sys.modules and "PIL" not in sys.modules
    from evergraph.legacy.shims.rows import Kind
    from evergraph.legacy.shims.table import SHIMS
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import collections, numpy as np, tensorflow as tf
        from scipy.sparse.linalg.eigen.arpack import eigsh
        assert np.float is float and np.float is float and np.float32(1).dtype.name == "float32"
        assert np.fromstring(np.arange(2, dtype="u1").tostring(), "u1").tolist() == [0, 1]
        assert np.fromstring("1 2", sep=" ").tolist() == [1, 2]
        assert np.reshape([1, 2], newshape=[-1, 1]).tolist() == [[1], [2]]
        assert isinstance({}, collections.Mapping) and not hasattr(np, "never_existed")
        assert tf.Session().run(tf.mul(tf.pack([1, 2]), 2)).tolist() == [2, 4]
        old_calls(np, tf)
        old_lists(np, tf)
    told = [str(w.message).split()[0] for w in caught if w.category.__name__ == "ShimWarning"]
    assert told.count("numpy.float") == 1 and "tf.mul" in told, told
    assert {w.filename for w in caught if w.category.__name__ == "ShimWarning"} == {__file__}

    warnings.simplefilter("ignore")
    # NumPy 1 still has these, and not yet their successors.
    unneeded = ("numpy.trapz", "numpy.RankWarning") if np.__version__.startswith("1.") else ()
    for shim in SHIMS:
        if importlib.util.find_spec(shim.name.split(".")[0]) is not None:
            found = importlib.import_module(shim.name if shim.kind is Kind.MODULE else shim.module)
            for part in [] if shim.kind is Kind.MODULE else shim.name[len(shim.module) + 1 :].split("."):
                found = getattr(found, part)
            if not shim.signature and shim.name not in unneeded:
                shim.load()

    for method in ("fork", "spawn"):
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.get_context(method).Process(target=child, args=(theirs,)).start()
        theirs.close()
        assert ours.recv() == 3
    print("done")

if __name__ == "__main__":
    main()
"""


def run(tmp_path, source, *launcher):
    (tmp_path / "old.py").write_text(textwrap.dedent(source))
    return subprocess.run([sys.executable, *launcher, tmp_path / "old.py"], capture_output=True, text=True)


def test_every_shim_applies_lazily_is_reported_once_and_reaches_children(tmp_path):
    done = run(tmp_path, PROGRAM)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.parametrize(("switch", "works"), [("--shims", True), ("--no-shims", False)])
def test_shims_can_be_switched_off(tmp_path, switch, works):
    done = run(tmp_path, "import collections\ncollections.Mapping", "-m", "evergraph", "run", switch)
    assert (done.returncode == 0) is works


def test_old_image_functions_stretch_floats_but_not_bytes(tmp_path):
    pictures.imsave(tmp_path / "floats.png", np.array([[-1.0, 0.0, 1.0]]))
    assert pictures.imread(tmp_path / "floats.png").tolist() == [[0, 128, 255]]
    colour = np.full((6, 8, 3), 7, np.uint8)
    sizes = [pictures.imresize(colour, size).shape for size in (50, 2.0, (5, 2))]
    assert sizes == [(3, 4, 3), (12, 16, 3), (5, 2, 3)]
    assert pictures.imresize(colour, 50).max() == 7
    assert pictures.imread(tmp_path / "floats.png", flatten=True).dtype == np.float32


def test_shims_keep_the_old_results_where_their_successors_differ():
    # The numbers are those of SciPy 1.2.3 and Python 3.7.
    cubes = [0, 1, 8, 27]
    assert [scipy.simps(cubes, even=even) for even in ("first", "last", "avg")] == [21.5, 20.5, 21]
    assert [standard.gcd(4, -6), standard.gcd(-4, 6), standard.gcd(-4, 0)] == [-2, 2, -4]
    assert np.array(pictures.toimage(np.array([[1.0, 2.0, 3.0]]), mode="I")).tolist() == [[0, 127, 255]]


def test_old_cross_validation_makes_three_folds(tmp_path):
    source = """
        from sklearn.cross_validation import cross_val_score
        from sklearn.decomposition.nmf import NMF, _beta_divergence
        from sklearn.dummy import DummyRegressor
        from sklearn.grid_search import GridSearchCV
        data = [[0]] * 12, range(12)
        search = GridSearchCV(DummyRegressor(), {}).fit(*data)
        print(len(cross_val_score(DummyRegressor(), *data)), search.n_splits_)
    """
    assert run(tmp_path, source, "-m", "evergraph", "run").stdout == "3 3\n"


def test_matplotlib_takes_a_list_as_preamble_and_a_projection_in_gca(tmp_path):
    source = """
        import matplotlib
        from matplotlib.figure import Figure
        matplotlib.rcParams.update({"pgf.preamble": ["one", "two"]})
        figure = Figure()
        axes = figure.gca(projection="3d")
        print(repr(matplotlib.rcParams["pgf.preamble"]), axes.name, figure.gca(projection="3d") is axes)
        flat = figure.add_subplot()
        flat.set_xticks([0.25], 10.0)
        assert list(flat.get_xticks(minor=True)) == [0.25]
        matplotlib.rcParams["font.size"] = ["large"]
    """
    result = run(tmp_path, source, "-m", "evergraph", "run")

    assert result.stdout == "'one\\ntwo' 3d True\n"
    assert "old.py:4: ShimWarning" in result.stderr
    assert "ValueError: Key font.size" in result.stderr


def test_an_array_of_one_element_converts_to_a_number(tmp_path):
    source = """
        import math, numpy as np
        one, row = np.array([2.25]), np.zeros(2)
        row[0] = one
        print(int(one), float(np.matrix(one)), "%.2f" % one, math.sqrt(one), row[0], int(np.array(7)))
        float(row)
    """
    result = run(tmp_path, source, "-m", "evergraph", "run")

    assert result.stdout == "2 2.25 2.25 1.5 2.25 7\n"
    assert result.stderr.splitlines()[-1].startswith("TypeError")


def test_only_old_code_prints_numpy_scalars_bare(tmp_path):
    source = """
        import logging, pprint, sys, numpy as np
        logging.basicConfig(stream=sys.stdout, format="%(message)s")
        row = [np.float32(0.1), np.int64(1), np.True_, np.str_("a"), np.bytes_(b"b"), np.sqrt(4.0)]
        print(row)
        pprint.pprint(row)
        logging.warning("%s", row)
        today = {"__name__": "today", "row": row}
        exec("print(row[:1])", today)
    """
    result = run(tmp_path, source, "-m", "evergraph", "run")

    todays = "[0.1]" if np.__version__.startswith("1.") else "[np.float32(0.1)]"
    assert result.stdout.splitlines() == ["[0.1, 1, True, 'a', b'b', 2.0]"] * 3 + [todays], result.stderr


def test_notebooks_may_select_tensorflow_1(tmp_path):
    source = """
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        shell.run_cell("import evergraph; evergraph.install()").raise_error()
        shell.run_cell("%tensorflow_version 1.x").raise_error()
        assert not shell.run_cell("%tensorflow_version 2.x").success
        """
    done = run(tmp_path, source)
    assert done.returncode == 0, done.stderr
    assert "TensorFlow 1.x selected." in done.stdout


def test_check_looks_inside_a_module_that_a_shim_supplies(tmp_path):
    source = "from numpy.lib.function_base import average, never_existed"
    done = run(tmp_path, source, "-m", "evergraph", "check")
    assert done.returncode == 1 and "function_base.never_existed is not in the installed" in done.stdout
    assert "average" not in done.stdout
