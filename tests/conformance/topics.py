"""Finding conformance cases, and running each in a process and a folder of its own.

A topic is a file of `case_*` functions that print; `<topic>.expected` holds what 1.15.5 printed.
"""

import ast
import contextlib
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from tests.recordings import same_text

HERE = Path(__file__).resolve().parent
DEFAULT_TOLERANCE = 1e-4
TIMEOUT_SECONDS = 120


class CaseFailed(Exception):
    """A case raised an error or was killed; the message has its last words."""


class Topic:
    def __init__(self, path):
        self.path = path
        self.name = f"{path.parent.name}/{path.stem}"
        self.recording = path.with_suffix(".expected")
        self.op_listing = path.with_suffix(".ops")
        self.cases = []
        self.tolerance = DEFAULT_TOLERANCE
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("case_"):
                self.cases.append(node.name)
            elif isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "TOLERANCE":
                self.tolerance = ast.literal_eval(node.value)

    def op_types(self):
        """The op types that the topic's cases put in their graphs on 1.15.5."""
        return set(self.op_listing.read_text().split()) if self.op_listing.exists() else set()

    def run(self, case, around=contextlib.nullcontext):
        """What the case prints. In its own process, it runs inside the block `around()`."""
        with tempfile.TemporaryDirectory() as scratch:
            out, err, folder = (Path(scratch, name) for name in ("out", "err", "work"))
            folder.mkdir()
            sys.stdout.flush()
            pid = os.fork()
            if pid == 0:
                self._be_the_child(case, around, out, err, folder)
            status = os.waitpid(pid, 0)[1]
            if os.WIFSIGNALED(status):
                raise CaseFailed("ended by " + signal.Signals(os.WTERMSIG(status)).name)
            if status:
                raise CaseFailed(err.read_text(encoding="utf-8", errors="replace")[-3000:])
            return out.read_text(encoding="utf-8")

    def _be_the_child(self, case, around, out, err, folder):
        status = 1
        try:
            sys.stdout, sys.stderr = _redirect(1, out), _redirect(2, err)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(TIMEOUT_SECONDS)
            os.chdir(folder)
            sys.argv = [self.path.name]
            sys.path.insert(0, str(HERE))
            scope = {"__name__": self.path.stem, "__file__": str(self.path)}
            with around():
                exec(compile(self.path.read_bytes(), str(self.path), "exec"), scope)
                scope[case]()
            status = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)

    def first_difference(self, got, want):
        got, want = got.splitlines(), want.splitlines()
        for a, b in zip(got, want):
            if not same_text(a, b, self.tolerance, self.tolerance / 10):
                return f"got:  {a[:600]}\nwant: {b[:600]}"
        if len(got) != len(want):
            return f"printed {len(got)} lines, want {len(want)}"
        return None


def _redirect(descriptor, path):
    os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    return open(descriptor, "w", buffering=1, encoding="utf-8", closefd=False)


def all_topics():
    return [Topic(path) for path in sorted(HERE.glob("cases/*/*.py"))]
