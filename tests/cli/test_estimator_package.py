from pathlib import Path


def test_estimators_package_needs_no_installing_and_its_names_are_checked(command):
    Path("good.py").write_text("from tensorflow_estimator.python.estimator.model_fn import EstimatorSpec\n")
    Path("bad.py").write_text("from tensorflow_estimator.python.estimator.model_fn import Absent\n")
    assert "tensorflow_estimator" not in command("requirements good.py").stdout
    command("check good.py")
    assert "model_fn.Absent" in command("check bad.py", status=1).stdout
