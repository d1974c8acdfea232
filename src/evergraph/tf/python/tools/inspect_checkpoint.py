"""`tensorflow.python.tools.inspect_checkpoint`."""

import re
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.diagnostics.checkpoints import parse_numpy_printoption, print_tensors_in_checkpoint_file

if __name__ == "__main__":
    from evergraph.diagnostics.checkpoints import run_inspect_checkpoint

    run_inspect_checkpoint()
else:
    __getattr__ = lazy_names(__name__)
