"""What is known of packages: which one an import means, and which of its releases run today."""

from __future__ import annotations

import re
from typing import NamedTuple

from packaging.utils import canonicalize_name

from evergraph.inspection.requirements.import_names import OTHER_NAMES, SAME_NAMES
from evergraph.legacy.shims import vendored

# Other names under which projects list the same thing.
ALIASES = {
    "box2d-py": "box2d",
    "opencv": "opencv-python",
    "pil": "pillow",
    "progressbar": "progressbar2",
    "pytables": "tables",
    "scikits-audiolab": "soundfile",
    "sklearn": "scikit-learn",
    "tensorflow-probability-gpu": "tensorflow-probability",
    "dm-sonnet-gpu": "dm-sonnet",
    "keras-gpu": "keras",
    "psycopg2": "psycopg2-binary",
    "pycrypto": "pycryptodome",
    "pysoundfile": "soundfile",
    "python-levenshtein": "levenshtein",
}
# All of these provide `cv2`, so only one may be installed.
OPENCV = (
    "opencv-contrib-python",
    "opencv-contrib-python-headless",
    "opencv-python-headless",
    "opencv-python",
)
# Other libraries load these, so a project needs them without importing them.
UNIMPORTED = {"box2d", "graphviz", "jupyter", "lxml", "openpyxl", "pydot", "pygame", "tables", "xlrd"}
# These draw by starting Graphviz's program, which pip cannot install.
NEED_GRAPHVIZ = {"graphviz", "pydot", "pydot-ng", "pydotplus"}
INSTALL_GRAPHVIZ = "apt-get install graphviz"

# The standard modules that Python has removed and evergraph does not bring back itself, by the version.
REMOVED_FROM_PYTHON = {
    **{name: (f"standard-{name}", "3.12") for name in ("asynchat", "asyncore")},
    **{
        name: (f"standard-{name}", "3.13")
        for name in ("aifc", "chunk", "sndhdr", "sunau", "telnetlib", "xdrlib")
    },
    "audioop": ("audioop-lts", "3.13"),
}
WITH_EVERGRAPH = {
    "cgi",
    "distutils",
    "evergraph",
    "imghdr",
    "imp",
    "pipes",
    "pkg_resources",
    "tensorflow_estimator",
}
# Packages that cannot be installed, and that a shim supplies with the help of this one.
SERVED_BY = {"google.colab": "evergraph", "scikits.audiolab": "soundfile"}
# Several packages share each of these top-level names.
NAMESPACES = {"google", "scikits"}

_TENSORFLOW = re.compile(
    r"(intel-)?tensorflow(-(gpu|cpu|base|estimator|tensorboard|macos|rocm))?|tensorboard|t[fb]-nightly.*"
)
_BUILT_ON_TENSORFLOW = re.compile(
    r".*(tensorflow|keras).*|tf.*|(stable.)?baselines|edward|kfac|magenta|horovod"
)


def package_named(module: str) -> str:
    """The package that an import means, if it is one of `KNOWN`."""
    parts = module.split(".")
    return OTHER_NAMES.get(".".join(parts[:2])) or OTHER_NAMES.get(parts[0]) or canonicalize_name(parts[0])


def is_tensorflow(package: str) -> bool:
    return bool(_TENSORFLOW.fullmatch(package.lower()))


def may_need_tensorflow(package: str) -> bool:
    return bool(_BUILT_ON_TENSORFLOW.fullmatch(package.lower()))


class Old(NamedTuple):
    """The releases that run, with the usual choice first, and what they need beside them.

    The release `bare` asks for TensorFlow or for what cannot be installed today, so pip must skip its needs.
    """

    releases: str
    needs: str = ""
    bare: str = ""


def _bare(release: str, needs: str) -> Old:
    return Old(release, needs, release)


_PROBABILITY = "cloudpickle decorator gast==0.2.2"
OLD = {
    "keras": Old(
        "2.2.4 2.3.1 2.3.0 2.2.5 2.2.3 2.1.6 2.1.5 2.1.4 2.1.3 2.1.2 2.1.1 2.1.0 2.0.9 2.0.8 1.2.2",
        "",
        "1.2.2",
    ),
    "keras-resnet": Old("0.2.0", "keras"),
    "keras-rl": Old("0.4.2", "keras"),
    "keras-metrics": Old("1.1.0", "keras"),
    "keras-self-attention": Old("0.46.0", "keras"),
    "keras-tcn": Old("2.8.3", "keras"),
    "keras-vggface": Old("0.6", "keras"),
    "keras-embed-sim": Old("0.8.0", "keras"),
    "keras-layer-normalization": Old("0.14.0", "keras"),
    "keras-multi-head": Old("0.27.0", "keras-self-attention"),
    "keras-pos-embd": Old("0.11.0", "keras"),
    "keras-position-wise-feed-forward": Old("0.6.0", "keras"),
    "keras-transformer": Old(
        "0.32.0",
        """keras-embed-sim keras-layer-normalization keras-multi-head keras-pos-embd
        keras-position-wise-feed-forward""",
    ),
    "keras-bert": Old("0.81.0", "keras-transformer"),
    "efficientnet": Old("1.0.0"),
    "image-classifiers": Old("1.0.0"),
    "segmentation-models": Old("1.0.1", "keras"),
    "bert-tensorflow": Old("1.0.1"),
    # gym 0.17.3 would hold cloudpickle at a release that cannot load an agent on today's Python.
    "stable-baselines": _bare("2.10.0", "cloudpickle gym==0.15.7 joblib matplotlib opencv-python pandas"),
    "gym": Old("0.17.3 0.26.2", "", "0.15.7"),
    "gin-config": Old("0.1.3", "", "0.1.4"),
    "deepctr": Old("0.8.0"),
    "gpflow": Old("1.5.1"),
    "tensorflow-hub": Old("0.7.0"),
    "tensorpack": Old("0.11"),
    "tf-slim": Old("1.1.0"),
    "tflearn": Old("0.3.2"),
    "trfl": Old("1.1.0", "tensorflow-probability"),
    "cleverhans": _bare("3.0.1", "joblib matplotlib"),
    "deepxde": _bare("0.8.6", "matplotlib multiprocess pandas salib==1.4.6.1 scikit-learn"),
    "dm-sonnet": _bare("1.36", "contextlib2 semantic-version tensorflow-probability wrapt"),
    "graph-nets": _bare("1.0.5", "dm-sonnet networkx"),
    "tensorflow-gan": _bare("2.0.0", "tensorflow-hub tensorflow-probability"),
    "tensorflow-probability": Old("0.8.0 0.7.0", _PROBABILITY, "0.8.0"),
    "tensorlayer": Old(
        "1.11.1 1.7.4",
        "imageio lxml matplotlib progressbar2 requests scikit-image scikit-learn tqdm wrapt",
        "1.11.1",
    ),
    "tensor2tensor": _bare(
        "1.14.1",
        """future gin-config==0.1.4 gym==0.15.7 mesh-tensorflow==0.0.5 pypng requests tensorflow-gan
        tensorflow-probability==0.7.0 tqdm""",
    ),
    "tf-agents": _bare("0.3.0", "gin-config==0.1.3 gym==0.15.7 tensorflow-probability"),
}
# The release after the limit breaks what no shim restores.
LIMITS = {
    "ipython": "<9",  # `core.inputsplitter`, `utils.py3compat` and the colour schemes
    "moviepy": "<2",  # `moviepy.editor`
    "pandas": "<3",  # chained assignment, `series[0]`, and writing to `.values`
    "pydicom": "<3",  # `read_file`
    "pypdf2": "<3",  # `PdfFileReader`
    "emoji": "<2",  # `UNICODE_EMOJI` and `get_emoji_regexp`
    "fix-yahoo-finance": "<0.1.31",  # its own installation
    "pymongo": "<4",  # `insert`, `update` and `count`
    "tweepy": "<4",  # `StreamListener` and `API.search`
    "pyglet": "<2",  # the drawing calls that environments use
    "ruamel-yaml": "<0.18",  # `load` and `dump`
    **dict.fromkeys(OPENCV, "<5"),  # cascades and HOG
}
# A project that asks for this series gets its last release, since the next has another interface.
IF_PINNED = {"networkx": "1.11"}
COMPANIONS = {
    "librosa": "resampy",  # its old default filter
    "keras-contrib": "keras",
    # These bring an OpenCV, which must keep to the limit too.
    "albumentations": "opencv-python-headless",
    "imgaug": "opencv-python",
}
# These need a compiler, a system library or an old NumPy, and one failure stops pip's whole installation.
_FRAGILE = """atari-py bcolz cupy dlib face-recognition functools32 leveldb madmom mujoco-py mxnet pkuseg
    pyaudio pygraphviz pyltp theano"""
FRAGILE = frozenset(_FRAGILE.split())
# ROS brings these. Projects list them for pip all the same.
WITH_ROS = frozenset({"cv-bridge", "rosbag", "roslib", "rospy"})
# Libraries that only their makers' repository has.
ELSEWHERE = {
    "keras-contrib": "git+https://github.com/keras-team/keras-contrib.git",
    "pydensecrf": "git+https://github.com/lucasb-eyer/pydensecrf.git",
    # PyPI's release is for Python 2 alone.
    "python-midi": "git+https://github.com/vishnubob/python-midi.git@v1.0.0",
}
# A project's folder or file with one of these names is about the library, and is no copy of it.
UNMISTAKABLE = {
    # Projects often have their own copy of these, or their own model under that name.
    *OLD.keys()
    - {"bert-tensorflow", "efficientnet", "image-classifiers", "keras-tcn", "segmentation-models"},
    "librosa",
    "matplotlib",
    "networkx",
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
    "torch",
}

KNOWN = {*SAME_NAMES, *OTHER_NAMES.values(), *OLD, *OPENCV, *ELSEWHERE, *vendored.COPIES.values()}
