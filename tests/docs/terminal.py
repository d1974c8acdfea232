"""Running command lines as a reader would type them, in a folder that can be thrown away."""

import os
import runpy
import shlex
import string
import sys
import tempfile
from pathlib import Path

from tests.chance import environment_of_a_child
from tests.docs.pages import ROOT
from tests.processes import PROCESSES

BIN = Path(sys.executable).parent
PATIENCE = 240


def _become(line, folder, environment, logs):
    """A Python command runs in this fork, which has evergraph loaded. The shell gets any other."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, log in enumerate(logs, 1):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), descriptor)
    program, *words = shlex.split(string.Template(line).safe_substitute(environment))
    if program in ("evergraph", "pytest"):
        program, words = "python", ["-m", program, *words]
    if program != "python":
        os.execvp("bash", ["bash", "-ec", line])
    # The folder's own `tests` package must be found, not the checkout's.
    sys.path[:] = [folder, *(entry for entry in sys.path if Path(entry) != ROOT)]
    for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
        del sys.modules[name]
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        runpy.run_path(os.path.abspath(words[0]), run_name="__main__")


class Terminal:
    def __init__(self, folder, logs):
        self.folder, self._logs, self._started = folder, logs, []
        # A surrounding `make test` must not pass its own variables on.
        self.environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        self.environment |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}

    def start(self, line):
        """Start a command. Returns its process, and the files that get its output and its errors."""
        logs = [Path(tempfile.mkdtemp(dir=self._logs), "log") for _ in range(2)]
        for log in logs:
            log.touch()
        environment = environment_of_a_child(self.environment)
        process = PROCESSES.Process(target=_become, args=(line, str(self.folder), environment, logs))
        process.start()
        self._started.append(process)
        return process, *logs

    def run(self, line, status=0):
        """What a command prints."""
        process, output, errors = self.start(line)
        process.join(PATIENCE)
        printed = output.read_text("utf-8")
        assert process.exitcode == status, f"{line}\n{printed}{errors.read_text('utf-8')}"
        return printed

    def close(self):
        for process in self._started:
            process.kill()
