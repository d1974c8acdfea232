"""A `keras` that is missing or needs TensorFlow 2, as an import and `evergraph check` report it."""

import importlib.util
import os
import sys

import pytest

from evergraph.inspection.check import check_paths, names
from tests.libraries import installed_folder

COMMAND = "python -m pip install keras==2.2.4"
LAZY_MODULES = """
class LazyModule:
    def __init__(self, name):
        self.name, self._available = name, None
tensorflow, gfile, scipy = map(LazyModule, ["tensorflow", "tensorflow.io.gfile", "scipy"])
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts an imitation of a release on the path."""

    def imitate(version):
        for path, text in {
            f"keras-{version}.dist-info/METADATA": f"Name: keras\nVersion: {version}\n",
            "keras/__init__.py": f"__version__ = {version!r}",
            "keras/src/utils/module_utils.py": LAZY_MODULES,
        }.items():
            (tmp_path / "site" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / path).write_text(text)
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)

    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    monkeypatch.delenv("KERAS_BACKEND", raising=False)
    names.judge.cache_clear()
    yield imitate
    names.judge.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] == "keras"]:
        del sys.modules[name]


@pytest.fixture
def checked(tmp_path):
    def check(source):
        (tmp_path / "train.py").write_text(source)
        return [(each.verdict, each.problem, each.repair) for each in check_paths([tmp_path / "train.py"])[0]]

    return check


def test_a_missing_keras_gives_the_command(install, checked):
    if importlib.util.find_spec("keras"):
        pytest.skip("keras is installed in this environment")
    with pytest.raises(ModuleNotFoundError, match=f"keras is not installed.*{COMMAND}"):
        import keras.layers  # noqa: F401

    ((verdict, problem, repair),) = checked("import keras\nfrom keras import layers")
    assert (verdict, problem) == ("broken", "is not installed") and repair.endswith(COMMAND)


@pytest.mark.parametrize("version", ["2.4.3", "2.15.0", "3.0.0rc1"])
def test_a_keras_for_tensorflow_2_gives_the_command(install, checked, version):
    install(version)
    with pytest.raises(ImportError, match=f"{version}, which needs TensorFlow 2.*{COMMAND}"):
        import keras  # noqa: F401

    ((verdict, problem, repair),) = checked("from keras.models import Model")
    assert verdict == "broken" and version in problem and repair.endswith(COMMAND)


@pytest.mark.parametrize("chosen_in", ["environment", "file"])
def test_keras_3_on_another_back_end_sees_no_tensorflow(install, checked, tmp_path, monkeypatch, chosen_in):
    install("3.5.0")
    if chosen_in == "file":
        (tmp_path / "keras.json").write_text('{"backend": "jax"}')
    else:
        monkeypatch.setenv("KERAS_BACKEND", "torch")

    from keras.src.utils.module_utils import gfile, scipy, tensorflow

    assert [each._available for each in (tensorflow, gfile, scipy)] == [False, False, None]
    assert checked("import keras") == []


def test_check_sees_the_back_end_that_a_program_chooses(install, checked):
    install("3.5.0")
    assert checked("import os\nos.environ['KERAS_BACKEND'] = 'torch'\nimport keras") == []


@pytest.mark.parametrize("version, count", [("2.1.6", 0), ("2.2.4", 1)])
def test_check_names_the_last_release_with_a_dropped_layer(install, checked, monkeypatch, version, count):
    monkeypatch.syspath_prepend(folder := installed_folder(f"keras-{version}"))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    expected = ("broken", "was last in Keras 2.1.6", "Use that release: python -m pip install keras==2.1.6")
    assert checked("from keras.layers import Dense, Merge") == [expected] * count


@pytest.mark.parametrize(
    "version, code, verdicts",
    [
        ("2.2.4", "keras.callbacks.ModelCheckpoint('{epoch}-{accuracy:.2f}.h5')", []),
        ("2.2.4", "keras.callbacks.EarlyStopping(monitor='val_accuracy')", ["note"]),
        ("2.3.1", "run.history['acc']", []),
        ("2.3.1", "run.history.get('acc')", ["note"]),
        ("2.2.4", "keras.optimizers.Adam(learning_rate=0.1)", []),
        ("2.3.1", "run.compile(metrics=['acc'])\nrun.history.get('acc')", []),
        ("2.3.1", "if 'acc' in run.history: run.history.get('val_acc')", []),
        ("2.3.1", "from tensorflow.keras import Model\nrun.history.get('acc')", []),
    ],
)
def test_check_knows_how_each_release_logs_accuracy(install, checked, monkeypatch, version, code, verdicts):
    monkeypatch.syspath_prepend(folder := installed_folder(f"keras-{version}"))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    found = checked(f"import keras\nrun = keras.Sequential()\n{code}")
    assert [verdict for verdict, _, _ in found] == verdicts


@pytest.mark.parametrize(
    "code, release",
    [
        ("from keras.layers.core import Merge", "--no-deps keras==1.2.2"),
        ("from keras.layers import merge\nmerge([], mode='sum')", "keras==2.1.6"),
        ("import keras\nkeras.losses.binary_crossentropy(1, 1, from_logits=True)", "keras==2.3.1"),
    ],
)
def test_check_names_the_release_that_takes_the_code(install, checked, monkeypatch, code, release):
    monkeypatch.syspath_prepend(folder := installed_folder("keras-2.2.4"))
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    ((verdict, _, repair),) = checked(code)
    assert (verdict, repair) == ("broken", f"Use that release: python -m pip install {release}")
