"""A pytest plugin that gives each test the same unseeded draws, in any order and on any worker."""

import os
import subprocess
import sys
import zlib

import numpy.random
import pytest

from tests.chance.sitecustomize import SEED, seed_for_a_child, seed_this_process

_DRAWS = os.environ.get("DRAWS", "0")


def environment_of_a_child(environment):
    """With a seed of its own, for draws and for the order of sets."""
    seed = seed_for_a_child()
    hashes = "random" if seed is None else str(zlib.crc32(seed.encode()))
    return {**environment, SEED: seed or "", "PYTHONHASHSEED": hashes}


def pytest_configure():
    # Too late for this process, but not for its workers.
    os.environ["PYTHONHASHSEED"] = _DRAWS


@pytest.fixture(scope="session", autouse=True)
def seeded_children():
    start = subprocess.Popen.__init__

    def start_seeded(self, args, *more, env=None, **options):
        # Other programs do not count: libraries start some once in a process.
        if str(args[0]).startswith(os.path.dirname(sys.executable)):
            env = environment_of_a_child(os.environ if env is None else env)
        start(self, args, *more, env=env, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.path.dirname(__file__), prepend=os.pathsep)
        patch.setattr(subprocess.Popen, "__init__", start_seeded)
        yield


def pytest_collectstart(collector):
    seed_this_process(f"{_DRAWS} {collector.nodeid}")


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    if fixturedef.scope != "function":
        seed_this_process(f"{_DRAWS} {fixturedef.argname}")


@pytest.fixture(autouse=True)
def same_draws(request):
    seed_this_process(f"{_DRAWS} {request.node.nodeid}")


@pytest.fixture
def real_entropy(same_draws):
    """For a test that is about unseeded draws."""
    seed_this_process(None)
