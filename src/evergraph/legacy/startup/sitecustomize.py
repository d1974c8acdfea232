"""Run by every Python that starts with this folder on PYTHONPATH, whatever its version."""

import importlib
import os
import sys


def _run_the_hidden_sitecustomize():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    this_module = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, this_module)


try:
    from evergraph.legacy import launch
except ImportError:
    # A command may start other Pythons, which lack evergraph and should run as they always do.
    pass
else:
    launch.prepare_this_process()
_run_the_hidden_sitecustomize()
