"""The exit status of `evergraph check SCRIPT` says whether the script will run."""

import json
import subprocess
import sys
import textwrap

import pytest
import tensorflow as tf
from typer.testing import CliRunner

from evergraph.cli import app

RUNS = {
    "python 2": {"train.py": "import cPickle, model\nprint model.N / 2", "model.py": "N = long(3)"},
    "a stray file": {"train.py": "print(1)", "old.py": "import absent\nprint 1 from"},
    "a function that nobody calls": {
        "train.py": "import model\nmodel.build()",
        "model.py": "import tensorflow as tf\ndef build(): pass\ndef draft(): import absent; tf.nn.gelu(1)",
    },
    "another file's main block": {
        "train.py": "import model",
        "model.py": "if __name__ == '__main__':\n    import absent",
    },
    "a branch for another version": {
        "train.py": """
            import sys, tensorflow as tf
            if sys.version_info[0] < 3:
                import cPickle
            relu = tf.nn.gelu if tf.__version__ >= "2" else tf.nn.relu
            """
    },
    "a package for one option": {"train.py": "import sys\nif sys.argv[1:]:\n    import absent"},
    "a name set in another file": {
        "train.py": "import patches, tensorflow as tf, numpy as np\ntf.nn.gelu(np.twice(1.0))",
        "patches.py": """
            import numpy, tensorflow
            tensorflow.nn.gelu = abs
            setattr(numpy, "twice", abs)
            """,
    },
    "a folder added to the path": {
        "train.py": "import os, sys\nplace = os.path.abspath('lib')\nsys.path.append(place)\nimport helper",
        "lib/helper.py": "",
    },
    "an undefined name in dead code": {
        "train.py": """
            import sys
            class Model(dict):
                def draft(self): return absent
            if sys.argv[1:]: print(absent)
            try: absent
            except NameError: pass
            """
    },
    "undefined names that a try allows for": {
        "train.py": """
            try:
                del batch
                del labels
            except: pass
            try:
                for each in previous: each.close()
            except (NameError, OSError): pass
            """
    },
    "names from all kinds of binding": {
        "train.py": """
            import os.path, model
            def setup():
                global late
                late = [each for each in range(2)]
            def main(*rest, key=1):
                try: setup()
                except OSError as error: print(error)
                return (lambda own: (own, rest, key, late, os, __file__))(1)
            main()
            """,
        "model.py": "globals()['made'] = 1\nprint(made)",
    },
    "files that exec runs": {
        "train.py": "import os\nexec(open('./model.py').read())\nexecfile('more.py')\nbuild()",
        "model.py": "def build():\n        here = os.sep\n\treturn here",
        "more.py": "print build()",
    },
    "python 2 only in a file that exec runs": {
        "train.py": "exec(open('model.py').read())",
        "model.py": "print 1",
    },
    "imported names of all kinds": {
        "train.py": """
            import model
            model.given = 1
            from model import os, late, given, __doc__
            from nets import deep, shallow
            from made import one
            from starred import sep
            try: from model import optional
            except ImportError: pass
            """,
        "model.py": "import os.path\ndef setup():\n    global late\n    late = 1\nsetup()",
        "nets/__init__.py": "shallow = 1",
        "nets/deep.py": "",
        "made.py": "globals().update(one=1)",
        "starred.py": "from os import *",
    },
    "a module that another of its name hides": {
        "train.py": "import sys\nlib = 'lib'\nsys.path.insert(0, lib)\nfrom util import f",
        "util.py": "",
        "lib/util.py": "f = 1",
    },
    "modules whose files are in another case": {
        "train.py": "import games.Board, games.board\nassert games.Board is games.board\ngames.Wall()",
        "games/__init__.py": "from .obstacles import Wall",
        "games/Obstacles.py": "class Wall: pass",
        "games/board.py": "",
    },
    "an option with the name of a function": {
        "train.py": """
            import argparse
            def plot(): import absent
            options = argparse.Namespace(plot=False)
            if options.plot: plot()
            """
    },
    "a shimmed library": {"train.py": "from scipy.misc import imresize\nimport time\ntime.clock()"},
    "python 2's standard names": {"train.py": "import string, os\nprint string.letters, os.getcwd()"},
}
FAILS = {
    "another function's parameter": (
        "scale",
        {"train.py": "def load(scale): pass\ndef test(): print(scale)\ndef main(): test()\nmain()"},
    ),
    "an undefined name after a try for another": (
        "second",
        {"train.py": "try:\n    for each in first: pass\nexcept NameError: pass\nprint(second)"},
    ),
    "a forgotten import in python 2": ("np", {"train.py": "print 1\nprint np.pi"}),
    "a name that neither side of an exec defines": (
        "slim",
        {"train.py": "size = 1\nexec(open('model.py').read())", "model.py": "print(size, slim)"},
    ),
    "a name that no star import brings": (
        "slim",
        {"train.py": "from ops import *\nprint(size, slim)", "ops.py": "size = 1"},
    ),
    "a module that a relative import lacks": (
        ".gone",
        {"train.py": "import games", "games/__init__.py": "from .gone import Wall"},
    ),
    "a package that its namespace lacks": ("google.absent", {"train.py": "from google.absent import x"}),
    "a part of Colab that evergraph lacks": (
        "google.colab.auth",
        {"train.py": "from google.colab import auth, drive"},
    ),
    "an imported file": (
        "tf.nn.gelu",
        {
            "train.py": "import model\nmodel.f()",
            "model.py": "import tensorflow as tf\ndef f(): tf.nn.gelu(1)",
        },
    ),
    "a name that the project's module lacks": (
        "Gone",
        {"train.py": "from errors import Kept, Gone", "errors.py": "class Kept: pass"},
    ),
    "a name that a relative import lacks": (
        "Gone",
        {
            "train.py": "import game.board",
            "game/__init__.py": "",
            "game/board.py": "from .errors import Gone",
            "game/errors.py": "",
        },
    ),
    "a file that exec runs": (
        "tf.nn.gelu",
        {
            "train.py": "import tensorflow as tf\nexec(compile(open('model.py').read(), 'model', 'exec'))",
            "model.py": "if __name__ == '__main__': tf.nn.gelu(1)",
        },
    ),
    "a file that python 2's exec runs": (
        "absent",
        {"train.py": "exec open('model.py').read()", "model.py": "import absent"},
    ),
    "python 2 that python 3 gives to exec": (
        "syntax",
        {"train.py": "exec(open('model.py').read())\nprint(f'{1}')", "model.py": "print 1"},
    ),
    "an alias from a star import": (
        "tf.nn.gelu",
        {"train.py": "from ops import *\ntf.nn.gelu(1)", "ops.py": "import tensorflow as tf"},
    ),
    "a package that is not installed": ("absent", {"train.py": "import model", "model.py": "import absent"}),
    "a module in a folder that is not on the path": (
        "helper",
        {"train.py": "import helper", "lib/helper.py": ""},
    ),
    "a package that is first optional": (
        "absent",
        {
            "train.py": "try: import model\nexcept ImportError: pass\nimport model",
            "model.py": "import absent",
        },
    ),
    "a module that was never compiled": (
        "boxes.overlap",
        {"train.py": "from boxes.overlap import f", "boxes/__init__.py": "", "boxes/overlap.pyx": ""},
    ),
    "a name that a library has lost": (
        "scipy.signal.cwt",
        {"train.py": "from scipy import signal\nsignal.cwt([1], 1, [1])"},
    ),
    "a module that a library has lost": ("scipy.weave", {"train.py": "from scipy.weave import inline"}),
    "python 2's name beside python 3's syntax": ("xrange", {"train.py": "print(f'{xrange(3)}')"}),
    "broken syntax in an import": ("syntax", {"train.py": "import model", "model.py": "def f(:"}),
}


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_check(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        result = CliRunner().invoke(app, ["check", "--json", *(arguments or ["train.py"])])
        findings = json.loads(result.stdout)["findings"]
        return result.exit_code, [each for each in findings if each["verdict"] not in ("note", "shimmed")]

    return write_and_check


def status_of_run():
    command = [sys.executable, "-m", "evergraph", "run", "train.py"]
    return subprocess.run(command, capture_output=True, check=False).returncode


@pytest.mark.parametrize("case", RUNS)
def test_a_program_that_runs_passes(check, case):
    assert check(RUNS[case]) == (0, [])
    assert status_of_run() == 0


@pytest.mark.parametrize("case", FAILS)
def test_a_program_that_stops_fails_with_the_cause(check, case):
    name, files = FAILS[case]
    status, failures = check(files)
    assert (status, [each["name"] for each in failures]) == (1, [name])
    assert status_of_run() == 1


def test_a_finding_names_the_imported_file_as_the_user_would(check):
    (failure,) = check(FAILS["an imported file"][1])[1]
    assert (failure["file"], failure["line"]) == ("model.py", 2)


def test_the_python_can_be_chosen(check):
    assert check({"train.py": "print 1"}, "--python", "3", "train.py")[0] == 1
    assert check({"train.py": "print(unicode(1))"})[0] == 1
    assert check({}, "--python", "2", "train.py")[0] == 0


def test_a_folder_of_python_2_is_not_broken(check):
    assert check({"a.py": "print 1", "b.py": "import cPickle, absent\nxrange(1)"}, ".") == (0, [])


def test_endings_may_be_in_capitals(check):
    cells = [{"cell_type": "code", "source": "import tensorflow\ntensorflow.no"}]
    files = {"A.PY": "import tensorflow\ntensorflow.no", "B.IPYNB": json.dumps({"cells": cells})}
    assert [each["file"] for each in check(files, ".")[1]] == ["A.PY", "B.IPYNB"]
    assert check({}, "B.IPYNB")[1][0]["cell"] == 1


def test_no_file_of_the_project_is_imported_to_ask_for_a_name(check, tmp_path):
    mark = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {"train.py": "import wave, scipy.weave, this\nwave.nothing", "json.py": mark, "wave.py": mark}
    assert [each["name"] for each in check(files)[1]] == ["scipy.weave"]
    assert not (tmp_path / "ran").exists()


def test_a_stored_graph_that_import_refuses_is_refused(check, tmp_path):
    graph_def = tf.identity(tf.constant(1), name="out").graph.as_graph_def()
    graph_def.node[1].input[0] = "gone"
    tf.train.write_graph(graph_def, tmp_path, "frozen.pb", as_text=False)
    status, (failure,) = check({}, "frozen.pb")
    assert status == 1 and "gone" in failure["problem"]
    with pytest.raises(ValueError, match="gone"):
        tf.import_graph_def(graph_def)


def test_a_readme_that_allows_the_last_release_is_no_finding(check, tmp_path):
    check({"train.py": "import tensorflow", "README.md": "Needs TensorFlow 1.2+"})
    assert "nothing to report" in CliRunner().invoke(app, ["check", "train.py"]).stdout


@pytest.mark.parametrize(
    ("cells", "undefined"),
    [
        (["size = 1", "print(size, CuDNNLSTM)"], [("CuDNNLSTM", 2)]),
        (["print(size)", "size = 1"], [("size", 1)]),
        (["def show(): print(size)", "size = 1", "show()"], []),
        (["def show(): print(size)", "show()"], [("size", 1)]),
        (["files = !ls", "%time size = 1", "%%capture said\npass", "files, size, said, _, _2, Out"], []),
        (["%pylab inline", "plot(1)"], []),
        (["%run setup.py", "size"], []),
        (["from math import *", "pi"], []),
        (["from math import *", "pi, size"], [("size", 2)]),
        (["from numpy import *", "NaN, asscalar"], []),
    ],
)
def test_a_notebooks_cells_define_names_in_their_order(check, cells, undefined):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": code} for code in cells]})
    failures = check({"train.ipynb": notebook}, "train.ipynb")[1]
    assert [(each["name"], each["cell"]) for each in failures] == undefined


@pytest.mark.parametrize(
    ("call", "is_wrong"),
    [
        ("tf.nn.bias_add(x)", True),
        ("tf.nn.l2_loss(x, 'loss', 2)", True),
        ("tf.nn.bias_add(*x)", False),
        ("tf.contrib.slim.conv2d(x)", False),
        ("tf.image.resize_images(x, 4, 5, 0, False)", False),
    ],
)
def test_a_call_with_too_few_or_too_many_arguments_is_broken(check, call, is_wrong):
    status, failures = check({"train.py": f"import tensorflow as tf\nx = 1\n{call}"})
    assert (status, ["is called wrongly" in each["problem"] for each in failures]) == (
        is_wrong,
        [True] * is_wrong,
    )
