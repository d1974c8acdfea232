import json
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from evergraph.inspection.requirements import packages, requirements_of
from tests.libraries import REQUIREMENTS

CODE = "import keras, tensorflow as tf, numpy, os\nfrom sklearn import svm\nimport rare_thing\n"
PINS = "tensorflow-gpu==1.4.0\nKeras==2.1.2\nnumpy==1.13.3  # old\nrare.thing==0.3\nenum34==1.1.6\n"


@pytest.fixture
def printed(command):
    def of(files, path="."):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        lines = command(f"requirements {path}").stdout.splitlines()
        return [line for line in lines if line[0] != "#"], " ".join(line for line in lines if line[0] == "#")

    return of


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.txt", PINS),
        ("REQUIREMENTS.txt", PINS.replace("\n", "\r\n").encode("utf-16")),
        (
            "docs/pip-requirements.txt",
            "Keras == 2.1.2 \\\n  --hash=sha256:00\nrare_thing[all]>=1".encode("utf-8-sig"),
        ),
        ("requirements/gpu.txt", "# caf\xe9\nPython 3.6\n- keras (2.1.2)\nrare-thing   0.3".encode("latin1")),
        ("environment.yml", "dependencies:\n- conda-forge::keras=2.1.2=py36_0\n- pip:\n  - rare-thing==0.3"),
        ("Pipfile", '[packages]\nkeras = {version = "==2.1.2"}\nrare-thing = "*"'),
        (
            "setup.py",
            "print 'x'\nOLD = ['keras<=2.1.2']\nexit()\nsetup(install_requires=OLD + ['rare_thing'])",
        ),
    ],
)
def test_pins_that_matter_stay_and_the_others_are_lifted(printed, name, content):
    lines, comments = printed({"train.py": CODE, name: content})

    assert lines == ["keras==2.1.2", "numpy", "rare-thing", "scikit-learn"]
    assert "tensorflow" not in comments


@pytest.mark.parametrize(
    "listed",
    [
        "",
        "rare-thing=0.3=py36_0",
        "--extra-index-url http://localhost/simple\nrare-thing",
        "-e git+http://localhost/x.git#egg=rare_thing",
        "rare-thing @ file:///tmp/build",
    ],
)
def test_no_package_is_guessed_from_an_import(printed, listed):
    lines, comments = printed({"train.py": "import rare_thing", "requirements.txt": listed})

    assert lines == [] and "does not know which package that is. Add the right one: rare_thing" in comments
    assert "localhost" not in comments


def test_python_2_notebooks_and_the_projects_own_modules(printed):
    cells = [{"cell_type": "code", "source": ["%matplotlib inline\n", "import cv2, helpers, tree"]}]
    lines, comments = printed(
        {
            "old.py": "import cPickle, sunau, librosa\nprint 'x'\ntry:\n  import tqdm\nexcept: pass",
            "lib/helpers.py": "import baselines, tensorflow_addons\nfrom PIL import Image",
            "lib/tree.py": "from . import pandas",
            "Demo.IPYNB": json.dumps({"cells": cells}),
            "env/pyvenv.cfg": "",
            "env/lib/other.py": "import flask",
            "requirements.txt": "opencv-contrib-python==3.4.2.17\nxlrd\npytz\nbaselines",
        }
    )

    assert lines == [
        "librosa",
        "opencv-contrib-python<5",
        "pillow",
        "resampy",
        "standard-sunau; python_version >= '3.13'",
        "xlrd",
    ]
    for note in ("baselines,", "tensorflow_addons", "do without: tqdm", "not imported: pytz"):
        assert note in comments


def test_ipython_stays_in_the_series_that_has_its_old_modules(printed):
    assert printed({"debug.py": "from IPython.utils import py3compat"})[0] == ["ipython<9"]


def test_a_script_needs_only_what_it_reaches(printed):
    files = {"train.py": "import net", "net.py": "import yaml", "serve.py": "import flask"}

    assert printed(files, "train.py")[0] == ["pyyaml"]


@pytest.mark.parametrize(
    ("code", "listed", "expected"),
    [
        ("import keras", "", "keras==2.2.4"),
        ("import keras", "keras>=2.0", "keras==2.2.4"),
        ("import keras", "keras==2.0.2", "keras==2.0.8"),
        ("import keras", "keras==2.4.3", "keras==2.3.1"),
        ("from keras.layers import Merge", "", "keras==2.1.6"),
        ("from keras.layers.core import Merge", "", "keras==1.2.2"),
        ("import keras.layers as L\nL.Merge([])", "", "keras==2.1.6"),
        ("from keras.layers.core import *\nMerge([])", "", "keras==1.2.2"),
        ("from keras.layers.core import *\nfrom keras.layers import *\nMerge([])", "", "keras==2.1.6"),
        ("from keras.layers import *\nclass Merge: pass\nMerge()", "", "keras==2.2.4"),
        ("from keras.layers import merge\nmerge([], mode='sum')", "", "keras==2.1.6"),
        ("from keras.layers import merge\nmerge.add([])", "", "keras==2.2.4"),
        ("from keras.layers.recurrent import _time_distributed_dense", "", "keras==2.0.8"),
        ("try: from keras import initializations\nexcept ImportError: pass", "", "keras==2.2.4"),
        (
            "from keras import initializations, layers\nlayers.Add()\nlayers.Dense(units=1)",
            "",
            "keras==2.2.4",
        ),
        ("from keras.layers import CuDNNLSTM", "keras==2.1.2", "keras==2.1.2"),
        ("import keras\nkeras.metrics.AUC()", "", "keras==2.3.1"),
        ("from keras.optimizers import Adam\nAdam(learning_rate=1)", "", "keras==2.3.1"),
        ("import keras\nlog.history['val_accuracy']", "", "keras==2.3.1"),
        ("import keras\nlog.history['val_accuracy']\nStop(monitor='val_acc')", "", "keras==2.3.1"),
        ("import keras\nlog.history['val_acc']\nStop(monitor='val_accuracy')", "", "keras==2.2.4"),
        ("import keras\nStop(monitor='val_accuracy')", "", "keras==2.3.1"),
        (
            "import keras\npath = out + '-{epoch:02d}-{accuracy:.2f}'\nModelCheckpoint(path)",
            "",
            "keras==2.3.1",
        ),
        ("import keras\nModelCheckpoint('{val_acc}.h5')", "keras==2.3.1", "keras==2.2.4"),
        ("import keras\nModelCheckpoint('{accuracy}.h5'.format(accuracy=1))", "", "keras==2.2.4"),
        ("import keras\npast = log.history\npast['accuracy']", "", "keras==2.3.1"),
        ("import keras\ndef on_epoch_end(self, epoch, logs): logs.get('accuracy')", "", "keras==2.3.1"),
        ("import keras\ndef accuracy(a, b): pass\nlog.history['val_accuracy']", "", "keras==2.2.4"),
        ("import keras\nm.compile(metrics=['acc'])\nlog.history['acc']", "keras==2.3.1", "keras==2.3.1"),
        ("import gym", "gym[atari]==0.21.0", "gym==0.17.3"),
        ("import networkx", "networkx==1.10", "networkx==1.11"),
        ("import networkx", "networkx<2", "networkx==1.11"),
        ("import networkx", "networkx==2.2", "networkx"),
        ("import gym", "gym==0.26.0", "gym==0.26.2"),
    ],
)
def test_the_nearest_release_that_runs_is_chosen(printed, code, listed, expected):
    lines, comments = printed({"train.py": code, "requirements.txt": listed})

    assert (lines or [comments.partition("--no-deps ")[2]]) == [expected]


@pytest.mark.parametrize("code", ["plot_model(model)", "import graphviz", "import pydotplus", "import numpy"])
def test_a_project_that_draws_is_told_to_install_graphviz(printed, code):
    assert ("apt-get install graphviz" in printed({"train.py": code})[1]) == ("numpy" not in code)


@pytest.mark.parametrize(
    ("module", "listed", "expected"),
    [
        ("quaternion", "numpy-quaternion==2020.5", ["numpy-quaternion"]),
        ("chess", "python-chess", ["python-chess"]),
        ("usb.core", "PyUSB", ["pyusb"]),
        ("quaternion", "", []),
        ("quaternion", "quaternion-tools", []),
    ],
)
def test_a_listed_package_may_differ_from_its_import_by_an_affix(printed, module, listed, expected):
    assert printed({"train.py": f"import {module}", "requirements.txt": listed})[0] == expected


def test_keras_1_draws_models_with_the_fork_of_pydot(printed):
    assert printed({"train.py": "from keras.utils.visualize_util import plot"})[0] == ["pydot-ng"]


@pytest.mark.parametrize(
    ("code", "listed", "is_early"),
    [
        ("tl.layers.DeConv2d(net, 8, out_size=(4, 4))", "", True),
        ("tl.layers.DeConv2d(net, 8)", "tensorlayer==1.6.4", True),
        ("tl.layers.DeConv2d(net, 8)", "", False),
    ],
)
def test_tensorlayer_is_early_where_the_project_needs_that(printed, code, listed, is_early):
    lines, comments = printed({"train.py": f"import tensorlayer as tl\n{code}", "requirements.txt": listed})

    assert ("tensorlayer==1.7.4" in lines, "tensorlayer==1.11.1" in comments) == (is_early, not is_early)


def test_a_library_whose_own_needs_cannot_be_met_is_installed_without_them(printed):
    lines, comments = printed({"train.py": "import sonnet"})

    assert lines == ["cloudpickle", "contextlib2", "decorator", "gast==0.2.2", "semantic-version", "wrapt"]
    assert "pip install --no-deps dm-sonnet==1.36 tensorflow-probability==0.8.0" in comments


def test_the_projects_text_never_becomes_an_option(printed):
    lines, comments = printed(
        {
            "train.py": "import numpy, keras",
            "x\n--pre\n.py": "(",
            "requirements.txt": "--pre\nnumpy --config-settings=a=b\nkeras===--pre\n-r /etc/hosts\nhttp://localhost/a.zip",
            "environment.yml": "{",
            "Pipfile": '[packages]\n"--pre" = "*"',
        }
    )

    assert [Requirement(line).name for line in lines] == ["keras", "numpy"]
    assert "Could not be read: environment.yml, x?--pre?.py" in comments


def test_each_old_library_is_at_the_release_that_is_tested():
    tested = "".join(path.read_text() for path in REQUIREMENTS.glob("*.txt")).lower().replace("_", "-")
    for name in packages.OLD.keys() - {"gin-config", "gym"}:
        assert f"{name}=={packages.OLD[name].releases.split()[0]}\n" in tested


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("table.read_parquet('a')", ["pyarrow"]),
        ("table.read_excel('a')\ntable.to_hdf('b', 'c')", ["openpyxl", "tables", "xlrd"]),
        ("BeautifulSoup(page, features='lxml')\nprint('html5lib')", ["lxml"]),
        ("plot_model(model)", ["pydot"]),
        ("from tqdm import tqdm_notebook as tqdm", ["ipywidgets", "tqdm"]),
        ("from tqdm.notebook import trange", ["ipywidgets", "tqdm"]),
        ("import tqdm\ntqdm.tqdm_notebook(rows)", ["ipywidgets", "tqdm"]),
        ("def plot_model(model): pass\nplot_model(model)", []),
    ],
)
def test_a_package_that_a_called_function_loads_is_needed(printed, code, expected):
    assert printed({"train.py": code})[0] == expected


def test_add_ons_bring_what_they_need_and_an_own_model_of_that_name_brings_nothing(printed):
    lines, comments = printed(
        {
            "train.py": "import keras_contrib.layers, nrrd, efficientnet\nfrom bert import tokenization",
            "nets/efficientnet.py": "",
        }
    )

    assert lines == ["bert-tensorflow==1.0.1", "keras==2.2.4", "pynrrd"]
    assert "pip install git+https://github.com/keras-team/keras-contrib.git" in comments


def test_packages_whose_last_release_does_not_install_get_one_that_does(printed):
    files = {
        "train.py": "import midi, fix_yahoo_finance, pydensecrf",
        "requirements.txt": "python-midi==0.2.4",
    }
    lines, comments = printed(files)

    assert lines == ["fix-yahoo-finance<0.1.31"]
    assert "pip install git+https://github.com/vishnubob/python-midi.git@v1.0.0" in comments
    assert "pip install git+https://github.com/lucasb-eyer/pydensecrf.git" in comments


def test_a_package_that_may_not_build_cannot_stop_the_others(printed):
    lines, comments = printed({"train.py": "import mujoco_py, tqdm", "requirements.txt": "mujoco-py==0.5.7"})

    assert lines == ["tqdm"] and comments.endswith("with a command of its own: mujoco-py")


@pytest.mark.parametrize(
    ("name", "text", "is_listed"),
    [
        ("README.md", "Setup:\r\n\r\n    $ sudo pip3 install -U numpy \\\r\n  oddity==1.0\r\n", True),
        ("README.md", "Setup:\rpip install oddity\r", True),
        ("README.md", "Run `pip install oddity` first.", True),
        ("Dockerfile", "RUN apt-get update && pip install --no-cache-dir 'oddity>=1'", True),
        ("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": "!pip install -q oddity"}]}), True),
        ("README.md", "You can pip install numpy and copy oddity here.", False),
        ("setup.sh", "pip install -i https://example.invalid oddity", False),
        ("setup.sh", "pip install -e oddity", False),
    ],
)
def test_a_pip_command_of_the_project_names_an_imports_package(tmp_path, name, text, is_listed):
    (tmp_path / "train.py").write_text("import oddity")
    (tmp_path / name).write_bytes(text.encode())
    assert ("oddity" in requirements_of(tmp_path)) == is_listed


@pytest.mark.parametrize(
    ("code", "expected", "said"),
    [
        ("import oddity", ["oddity"], ""),
        ("if ask():\n    import oddity, tqdm", ["tqdm"], "only some options import it"),
        ("import rospy", [], "comes with ROS: rospy"),
        ("from scikits.audiolab import wavread\nfrom google.colab import drive", ["soundfile"], ""),
    ],
)
def test_what_may_stop_pip_is_listed_only_where_the_script_needs_it(printed, code, expected, said):
    lines, comments = printed({"train.py": code, "requirements.txt": "oddity\nrospy"}, "train.py")
    assert lines == expected and said in comments and "does not know" not in comments
