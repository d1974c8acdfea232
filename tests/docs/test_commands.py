"""The `evergraph` commands of the pages do what the pages say."""

import doctest
import re
import shlex
import time
import urllib.request

import tensorflow as tf

from tests.docs.pages import claim, runs
from tests.docs.terminal import PATIENCE
from tests.ports import free_addresses

MODEL_SCRIPT = 'import tensorflow as tf\n\ntf.get_variable("weights", [2])\n'
# Finding the module shows that the hook is there, without the seconds of importing it.
HOOK_SCRIPT = "import sys, importlib.util as u\nprint(bool(u.find_spec('tensorflow')), sys.argv[1:])\n"
# For a command with made-up names: the real ones, what train.py holds, and something that is then printed.
FILLED_IN = {
    "evergraph run train.py ARGS": ("evergraph run train.py --fast", HOOK_SCRIPT, "True ['--fast']"),
    "evergraph run SCRIPT ARGS...": ("evergraph run train.py a b", HOOK_SCRIPT, "True ['a', 'b']"),
    "evergraph run -m MODULE": ("evergraph run -m train", HOOK_SCRIPT, "True []"),
    "evergraph exec bash train.sh": ("evergraph exec bash train.sh", HOOK_SCRIPT, "True []"),
    "evergraph exec COMMAND...": ("evergraph exec python train.py", HOOK_SCRIPT, "True []"),
    "evergraph requirements PATH": ("evergraph requirements train.py", "import yaml", "pyyaml"),
    "evergraph check train.py": ("evergraph check train.py", MODEL_SCRIPT, "Checked 1 file"),
    "evergraph check PATH...": ("evergraph check train.py", MODEL_SCRIPT, "Checked 1 file"),
    "evergraph variables train.py": ("evergraph variables train.py", MODEL_SCRIPT, "1 variable with 2"),
}
MODEL = claim("import sys\n.*", "python", "explaining.md")
GUIDE = claim("evergraph (variables|checkpoint) .+", page="explaining.md")
CLONED = claim(r"evergraph requirements \. > today\.txt|pip install -r today\.txt|evergraph run train\.py")
LINE_FOUND = "2 replicas, loss 0.0000\nweights 2.00 -1.00 0.50 3.00\n"


@runs("|".join(map(re.escape, FILLED_IN)))
def test_a_command_on_the_readers_own_files(snippet, elsewhere):
    line, script, printed = FILLED_IN[snippet.text]
    (elsewhere.folder / "train.py").write_text(script)
    (elsewhere.folder / "train.sh").write_text("python train.py\n")

    assert printed in elsewhere.run(line)


def test_three_commands_run_a_cloned_repository(elsewhere):
    (elsewhere.folder / "requirements.txt").write_text("tensorflow-gpu==1.4.0\nnumpy==1.13.3\n")
    (elsewhere.folder / "train.py").write_text("import numpy\n" + HOOK_SCRIPT)
    listing, installing, running = (command.text for command in CLONED)

    elsewhere.run(f"bash -c {shlex.quote(listing)}")

    assert "already satisfied: numpy" in elsewhere.run(f"{installing} --no-index")
    assert "True []" in elsewhere.run(running)


@runs("evergraph variables --html")
def test_the_report_as_a_page(snippet, elsewhere):
    (elsewhere.folder / "train.py").write_text(MODEL_SCRIPT)

    elsewhere.run(f"{snippet.text} page.html train.py")

    assert "weights" in (elsewhere.folder / "page.html").read_text("utf-8")


@runs(r"evergraph \w+")
def test_a_command_that_is_only_named(snippet, elsewhere):
    assert snippet.text in elsewhere.run(f"{snippet.text} --help")


@runs(r"evergraph (exec python -c .*|check examples/\S+|run examples/variables_tour\.py)")
def test_a_command_prints_what_is_shown(snippet, clone):
    printed = clone.run(snippet.text)

    assert printed and snippet.shown in printed


def test_the_guide_to_variables_and_checkpoints(elsewhere):
    (model,) = MODEL
    (elsewhere.folder / "model.py").write_text(model.text)

    for command in GUIDE:
        printed = elsewhere.run(command.text, status=int("checkpoint diff" in command.text))
        assert doctest.OutputChecker().check_output(command.shown, printed, doctest.ELLIPSIS), printed


@runs(r"evergraph (run|exec torchrun .*) examples/mirrored\.py")
def test_mirrored_replicas_find_the_line(snippet, clone):
    host, port = free_addresses(1)[0].split(":")
    clone.environment |= {"PET_MASTER_ADDR": host, "PET_MASTER_PORT": port}  # torchrun's options

    assert LINE_FOUND in clone.run(snippet.text)


@runs("tensorboard --logdir DIR")
def test_tensorboard_serves_our_summaries(snippet, elsewhere, session):
    with tf.summary.FileWriter(elsewhere.folder / "DIR") as writer:
        writer.add_summary(session.run(tf.summary.scalar("loss", 0.5)), 1)
    line = f"evergraph exec {snippet.text} --host 127.0.0.1 --port 0 --load_fast false"
    process, _, log = elsewhere.start(line)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def is_served():
        address = re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())
        return address and b'"loss"' in direct.open(address[0] + "data/plugin/scalars/tags").read()

    deadline = time.monotonic() + PATIENCE
    while not is_served():
        assert process.is_alive() and time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


@runs(r"evergraph run examples/keras_digits\.py")
def test_the_keras_example_learns(snippet, clone):
    printed = clone.run(f"{snippet.text} --epochs 4")

    assert float(re.search(r"test accuracy ([\d.]+)%", printed)[1]) > 90
