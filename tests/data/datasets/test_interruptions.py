"""After a timeout, Ctrl-C or a fork, an iterator goes on with nothing lost, or raises."""

import _thread
import multiprocessing
import signal
import sys
import threading

import pytest

from evergraph import tf
from evergraph.data.datasets.stages import batching
from evergraph.data.datasets.stages.prefetching import Prefetched
from tests.waiting import PATIENCE, as_soon_as, entered

Dataset = tf.data.Dataset
BRIEF = tf.RunOptions(timeout_in_ms=20)


class Turnstile:
    """A dataset of the numbers below eight, each of which waits for a permit."""

    def __init__(self):
        self.permits = threading.Semaphore(0)
        self.dataset = Dataset.from_generator(self._numbers, tf.int64, [])

    def _numbers(self):
        for number in range(8):
            assert self.permits.acquire(timeout=PATIENCE)
            yield number


def rest(session, element, limit=1000):
    found = []
    try:
        while len(found) < limit:
            found.append(session.run(element).tolist())
    except tf.errors.OutOfRangeError:
        pass
    return found


STAGES = {
    "map and batch": lambda slow: slow.map(lambda n: n + 0).batch(4),
    "zip": lambda slow: Dataset.zip((Dataset.range(8), slow)).map(lambda a, b: a * 10 + b),
    "window": lambda slow: slow.window(3, 2).flat_map(lambda window: window.batch(3)),
    "interleave": lambda slow: slow.interleave(lambda n: Dataset.range(n), 2, 2),
    "shuffle and cache": lambda slow: slow.shuffle(3, seed=1).cache().repeat(2),
    "ignore_errors": lambda slow: slow.apply(tf.data.experimental.ignore_errors()).padded_batch(3, []),
}


@pytest.mark.parametrize("ahead", [0, 1])
@pytest.mark.parametrize("name", STAGES)
def test_timeouts_lose_nothing(session, name, ahead):
    wanted = rest(session, STAGES[name](Dataset.range(8)).make_one_shot_iterator().get_next())
    turnstile, found, timeouts = Turnstile(), [], 0
    element = STAGES[name](turnstile.dataset.prefetch(ahead)).make_one_shot_iterator().get_next()
    with pytest.raises(tf.errors.OutOfRangeError):
        while True:
            try:
                found.append(session.run(element, options=BRIEF).tolist())
            except tf.errors.DeadlineExceededError:
                timeouts += 1
                turnstile.permits.release()
    assert found == wanted
    assert timeouts >= 8


def test_a_timeout_ends_an_endless_search_and_an_endless_reduction(session):
    endless = Dataset.range(3).repeat()
    nothing = endless.filter(lambda n: n > 5)
    for fetch in nothing.make_one_shot_iterator().get_next(), endless.reduce(0, lambda count, _: count + 1):
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(fetch, options=BRIEF)


@pytest.fixture
def ctrl_c_raises():
    """A shell starts its background jobs with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt_a_wait(session, fetches):
    with pytest.raises(KeyboardInterrupt):
        as_soon_as(entered(Prefetched.__next__, threading.Condition.wait), _thread.interrupt_main)
        session.run(fetches)


def test_a_timeout_and_ctrl_c_during_a_wait_lose_nothing(session, ctrl_c_raises):
    turnstile = Turnstile()
    element = turnstile.dataset.prefetch(1).make_one_shot_iterator().get_next()
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(element, options=BRIEF)
    interrupt_a_wait(session, element)
    turnstile.permits.release(8)
    assert rest(session, element) == list(range(8))


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_iterators_of_one_run_stay_aligned(session, ctrl_c_raises, in_a_loop):
    turnstile = Turnstile()
    words = Dataset.range(16).map(tf.as_string).make_one_shot_iterator()
    numbers = turnstile.dataset.prefetch(1).make_one_shot_iterator()

    def step(*_):
        first = words.get_next()
        with tf.control_dependencies([first]):
            second = words.get_next()
        with tf.control_dependencies([second]):
            return first, second, numbers.get_next()

    fetches = step()
    if in_a_loop:
        fetches = tf.while_loop(lambda *_: True, step, ("", "", tf.zeros([], tf.int64)), maximum_iterations=1)
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(fetches, options=BRIEF)
    turnstile.permits.release()
    assert tuple(session.run(fetches)) == (b"0", b"1", 0)
    interrupt_a_wait(session, fetches)
    turnstile.permits.release(7)
    assert tuple(session.run(fetches)) == (b"2", b"3", 1)


def test_ctrl_c_between_the_inputs_of_a_zip_does_not_misalign_them(session, ctrl_c_raises):
    turnstile = Turnstile()
    element = STAGES["zip"](turnstile.dataset.prefetch(1)).make_one_shot_iterator().get_next()
    turnstile.permits.release()
    assert session.run(element) == 0
    interrupt_a_wait(session, element)
    turnstile.permits.release(8)
    for _ in range(2):
        with pytest.raises(tf.errors.AbortedError, match="Initialize it again"):
            session.run(element)


def test_ctrl_c_within_an_element_is_not_taken_for_the_end(session):
    def interrupted():
        raise KeyboardInterrupt

    element = Dataset.from_generator(interrupted, tf.int32).make_one_shot_iterator().get_next()
    with pytest.raises(KeyboardInterrupt):
        session.run(element)
    with pytest.raises(tf.errors.AbortedError, match="Initialize it again"):
        session.run(element)


def test_after_ctrl_c_a_dataset_without_python_code_goes_on_where_it_was(session, monkeypatch):
    def interrupted(elements):
        raise KeyboardInterrupt

    noisy = Dataset.range(30).shuffle(30).filter(lambda _: tf.random_uniform([]) < 2).batch(3)
    element = noisy.make_one_shot_iterator().get_next()
    found = rest(session, element, 4)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batching, "attempt", lambda join, elements: interrupted(elements))
        session.run(element)
    assert sorted(n for batch in found + rest(session, element) for n in batch) == list(range(30))


def test_a_generator_that_exits_in_a_prefetching_thread_is_not_taken_for_the_end(session):
    element = Dataset.from_generator(sys.exit, tf.int32).prefetch(1).make_one_shot_iterator().get_next()
    for _ in range(2):
        with pytest.raises(tf.errors.InternalError, match="SystemExit"):
            session.run(element)


def in_a_forked_child(function):
    def send():
        try:
            theirs.send(function())
        except tf.errors.OpError as error:
            theirs.send(type(error).__name__)

    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=send)
    child.start()
    try:
        assert ours.poll(60), "the child hangs"
        return ours.recv()
    finally:
        child.kill()
        child.join()


def lines_in(folder):
    (folder / "lines.txt").write_text("".join(f"{number:999}\n" for number in range(40)))
    return (
        tf.data.TextLineDataset(str(folder / "lines.txt")).map(tf.strings.strip).map(tf.string_to_number, 2)
    )


INHERITED = {
    "prefetch": lambda folder: Dataset.range(40).shuffle(40).prefetch(2),
    "inner prefetch": lambda folder: Dataset.range(1).flat_map(lambda _: Dataset.range(40).prefetch(2)),
    "open file": lambda folder: lines_in(folder).filter(lambda n: tf.random_uniform([], seed=1) < 2),
    "cache file": lambda folder: Dataset.range(40).cache(str(folder / "kept")).repeat(2).skip(0),
    "generator": lambda folder: Dataset.from_generator(lambda: range(40), tf.int64),
}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("name", INHERITED)
def test_a_forked_child_and_its_parent_both_go_on(session, tmp_path, name):
    element = INHERITED[name](tmp_path).make_one_shot_iterator().get_next()
    first = rest(session, element, 3)
    in_child = in_a_forked_child(lambda: rest(session, element))
    assert in_child == rest(session, element)
    assert sorted((first + in_child)[:40]) == list(range(40))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("workers", [None, 2])
def test_a_forked_child_must_start_again_where_a_thread_ran_python(session, workers):
    numbers = Dataset.range(9).map(lambda n: tf.py_func(lambda n: n, [n], tf.int64), workers)
    iterator = (numbers if workers else numbers.prefetch(1)).make_initializable_iterator()
    element = iterator.get_next()
    session.run(iterator.initializer)
    assert session.run(element) == 0
    assert in_a_forked_child(lambda: rest(session, element)) == "AbortedError"
    assert in_a_forked_child(lambda: session.run(iterator.initializer) or rest(session, element)) == [
        *range(9)
    ]
    assert rest(session, element) == list(range(1, 9))
