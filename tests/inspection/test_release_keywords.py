import ast
from pathlib import Path

import pytest

from evergraph.inspection.check import library_releases
from evergraph.inspection.check.findings import Verdict
from evergraph.inspection.requirements import requirements_of
from evergraph.inspection.requirements.releases import method_keywords
from evergraph.legacy import keras_release
from evergraph.legacy.reachable import Source


@pytest.mark.parametrize(
    ("code", "pin"),
    [
        ("from keras.utils.vis_utils import model_to_dot\nmodel_to_dot(m, dpi=72)", "keras==2.3.1"),
        ("from keras.utils.vis_utils import model_to_dot\nmodel_to_dot(m, rankdir='LR')", "keras==2.2.4"),
        ("import keras\nkeras.losses.binary_crossentropy(y, p, from_logits=True)", "keras==2.3.1"),
        ("from keras import backend as K\nK.random_normal((2,), std=1)", "keras==1.2.2"),
        ("from keras.preprocessing.text import Tokenizer\nTokenizer(nb_words=9)", "keras==2.2.4"),
        ("import keras\nmodel.fit(x, y, validation_freq=2)", "keras==2.3.1"),
        ("import keras\ndef fit(workers): pass\nown.fit(workers=2)", "keras==2.2.4"),
        ("import keras.utils, tensorflow as tf\ntf.keras.Model().fit(x, workers=2)", "keras==2.2.4"),
        ("import tensorlayer as tl\ntl.prepro.zoom(x, is_random=True)", "tensorlayer==1.7.4"),
    ],
)
def test_a_keyword_chooses_a_release_that_takes_it(tmp_path, code, pin):
    (script := tmp_path / "train.py").write_text(code)

    assert pin in " ".join(requirements_of(script)).split()


def judged(monkeypatch, installed, code):
    monkeypatch.setattr(keras_release, "installed_version", lambda: installed)
    call = ast.parse(code, mode="eval").body
    return library_releases.judge_call(ast.unparse(call.func), call)


def test_check_names_the_release_that_takes_a_keyword(monkeypatch):
    finding = judged(monkeypatch, "2.2.4", "keras.utils.plot_model(m, show_shapes=True, dpi=72)")

    assert (finding.verdict, finding.name) == (Verdict.BROKEN, "keras.utils.plot_model(dpi=)")
    assert finding.repair.endswith("keras==2.3.1")


@pytest.mark.parametrize("installed", ["2.2.5", "2.3.1"])
def test_a_release_that_may_take_the_keyword_passes(monkeypatch, installed):
    assert judged(monkeypatch, installed, "keras.utils.plot_model(m, dpi=72)") is None


def test_a_missing_function_is_not_reported_again_for_its_keywords(monkeypatch):
    assert judged(monkeypatch, "1.2.2", "keras.utils.plot_model(m, dpi=72)") is None
    assert library_releases.judge_name("keras.utils.plot_model").verdict is Verdict.BROKEN


@pytest.mark.parametrize(("installed", "is_broken"), [("2.2.4", True), ("2.3.1", False)])
def test_check_judges_the_keywords_of_a_models_methods(monkeypatch, installed, is_broken):
    monkeypatch.setattr(keras_release, "installed_version", lambda: installed)
    (keyword,) = method_keywords([Source(Path("train.py"), "model.predict(x, batch_size=2, workers=2)")])

    assert keyword.form == "keras.Model.predict(workers=)"
    assert bool(library_releases.judge_method(keyword)) == is_broken


@pytest.mark.parametrize(
    ("module", "line"), [("plotly.plotly", "plotly==3.10.0"), ("plotly.offline", "plotly")]
)
def test_plotly_is_held_back_only_for_the_modules_that_it_has_dropped(tmp_path, module, line):
    (tmp_path / "train.py").write_text(f"import {module} as py")

    assert requirements_of(tmp_path)[1:] == [line]
