"""Flags, tf.app.run, logging, tf.compat and the version."""

import io
import logging
import os
import pathlib
import sys

import tensorflow as tf
from probe import raises


def case_flags_parse_when_first_read():
    tf.flags.DEFINE_integer("steps", 1, "")
    tf.app.flags.DEFINE_string(flag_name="title", default_value="none", docstring="old keywords")
    tf.flags.DEFINE_bool("fast", True, "")
    tf.flags.DEFINE_list("sizes", "1,2", "")
    flags = tf.app.flags.FLAGS
    sys.argv += ["--steps=3", "--nofast", "left"]
    flags.title = "set early"
    print(flags.is_parsed(), flags["steps"].value, "steps" in flags, isinstance(flags, tf.flags.FlagValues))
    print(flags.steps, flags.fast, flags.title, flags.sizes, flags.is_parsed(), flags is tf.flags.FLAGS)
    print(flags.flag_values_dict()["steps"], "title" in flags.__flags, flags["title"].help)
    raises("undefined", lambda: flags.absent)
    raises("twice", lambda: tf.flags.DEFINE_float("steps", 1.0, ""), "defined twice")
    delattr(flags, "steps")
    raises("after deleting", lambda: tf.flags.DEFINE_float("steps", 1.0, ""))


def case_flags_are_shared_with_absl():
    from absl import flags

    flags.DEFINE_float("rate", 0.5, "")
    sys.argv.append("--rate=2")
    raises("absl does not parse", lambda: flags.FLAGS.rate)
    print(tf.flags.FLAGS.rate, flags.FLAGS.rate)


def case_reading_a_flag_refuses_bad_arguments():
    tf.flags.DEFINE_integer("steps", 1, "")
    for argument in ["--unknown=1", "--steps=many"]:
        sys.argv[1:] = [argument]
        raises(argument, lambda: tf.flags.FLAGS.steps)


def case_app_run_passes_on_what_it_does_not_know():
    def main(argv):
        print(argv, tf.flags.FLAGS.steps)
        return 3

    tf.flags.DEFINE_integer("steps", 1, "")
    try:
        tf.app.run(main, ["program", "--steps", "5", "--unknown", "file"])
    except SystemExit as stop:
        print("exit", stop.code)


def case_app_run_demands_required_flags():
    tf.flags.DEFINE_string("data", None, "")
    tf.flags.mark_flag_as_required("data")
    raises("implicit parse", lambda: tf.flags.FLAGS.data, "--data")


def case_logging_levels_and_counted_calls():
    stream, log = io.StringIO(), tf.logging
    handler = logging.StreamHandler(stream)
    handler.setFormatter(logging.Formatter("%(levelname)s %(filename)s %(message)s"))
    tf.get_logger().addHandler(handler)
    log.set_verbosity(log.INFO)
    log.debug("> hidden")
    log.info("> step %d of %s", 1, "two")
    log.log(log.WARN, "> 100% plain")
    log.fatal("> does not exit")
    for index in range(5):
        log.log_every_n(log.INFO, "> every %d", 2, index)
        log.log_first_n(log.INFO, "> first %d", 2, index)
        log.log_if(log.ERROR, "> if %d", index == 3, index)
    lines = [line for line in stream.getvalue().splitlines() if " > " in line]
    print(lines[:3], [line.split("> ")[1] for line in lines[3:]])
    print(log.get_verbosity(), tf.get_logger() is logging.getLogger("tensorflow"))


def case_text_and_bytes():
    compat = tf.compat
    print(
        compat.as_bytes("caf\u00e9"), compat.as_bytes(bytearray(b"a")), compat.as_bytes("\u00e9", "latin-1")
    )
    print(compat.as_str(b"a"), compat.as_text("b"), compat.as_str_any(3), compat.as_str_any(b"c"))
    print(compat.path_to_str(pathlib.PurePosixPath("a/b")), compat.path_to_str(None))
    raises("number", lambda: compat.as_bytes(1), "Expected binary or unicode string")
    raises("bad bytes", lambda: compat.as_text(b"\xff"))
    print(compat.forward_compatible(2019, 8, 20), compat.forward_compatible(2019, 8, 21))
    with compat.forward_compatibility_horizon(2020, 1, 2):
        print(compat.forward_compatible(2020, 1, 1), compat.forward_compatible(2020, 1, 2))


def case_version_and_compat_imports():
    import tensorflow.compat.v1 as v1
    from tensorflow.compat.v1 import flags
    from tensorflow.compat.v1.logging import info

    v1.disable_v2_behavior()
    v1.disable_eager_execution()
    print(tf.__version__, tf.VERSION, tf.version.VERSION, v1.__version__, tf.GRAPH_DEF_VERSION)
    print(v1.Session is tf.Session, flags.FLAGS is tf.flags.FLAGS, info is tf.logging.info)
    print(v1.executing_eagerly(), v1.control_flow_v2_enabled(), v1.resource_variables_enabled())


def case_disable_v2_behavior_undoes_the_switches():
    tf.enable_v2_tensorshape()
    tf.enable_resource_variables()
    print(repr(tf.TensorShape([2])[0]), tf.resource_variables_enabled())
    tf.disable_v2_behavior()
    print(repr(tf.TensorShape([2])[0]), tf.resource_variables_enabled())


def case_data_files_sit_beside_the_caller():
    loader = tf.resource_loader
    print(loader.get_data_files_path() == os.path.dirname(__file__))
    print(loader.load_resource(loader.get_path_to_datafile("flags_and_logging.py"))[:8])
    raises("missing", lambda: loader.load_resource("absent"))
