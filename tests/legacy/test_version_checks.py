"""Programs that refuse an early release by comparing versions as text."""

import ast
from types import SimpleNamespace

import pytest

from evergraph.legacy.shims import version_checks
from tests.legacy.test_shims import run


@pytest.mark.parametrize(
    ("code", "goes_on"),
    [
        ("least = '1.4.0-dev20171024'\nif tf.__version__ < least: raise AssertionError", True),
        ("assert tf.VERSION >= '1.8', 'too old'", True),
        ("assert '1.2' <= tf.__version__ < '2.0'", True),
        ("if tf.__version__ > '1.3': pass\nelse: raise AssertionError", True),
        ("assert tf.__version__ < '1.5'", True),  # as on 1.15.5
        ("assert tf.__version__ >= '2.0.0'", False),
        ("if tf.__version__ < '1.16': raise AssertionError", False),
        ("if tf.__version__ < '1.4': branch = 'old'\nassert branch == 'old'", True),
    ],
)
def test_a_release_is_refused_only_if_both_text_and_numbers_say_so(code, goes_on):
    program = compile(version_checks.rewritten(ast.parse(code)), "old.py", "exec")
    names = {"tf": SimpleNamespace(__version__="1.15.5", VERSION="1.15.5")}
    try:
        exec(program, names)
    except AssertionError:
        assert not goes_on
    else:
        assert goes_on


@pytest.mark.parametrize(
    ("option", "said"), [("--python=2", "on\n"), ("--python=3", "on\n"), ("--no-shims", "")]
)
def test_it_is_a_shim_for_both_pythons(tmp_path, option, said):
    code = """
        import sys
        class tf: __version__ = "1.15.5"
        if tf.__version__ < "1.4":
            sys.exit("too old")
        print("on")
        """
    done = run(tmp_path, code, "-m", "evergraph", "run", option)
    assert done.stdout == said, done.stderr
