"""`tf.gfile`, the ops on whole files, and record files."""

import os
from pathlib import Path

import tensorflow as tf
from probe import raises, show


def case_glob_patterns():
    tf.gfile.MakeDirs("d/e")
    for name in ["x", "d/.hidden", "d/a1", "d/e/a2", "d/[b]"]:
        Path(name).write_text("")
    for pattern in [
        "*",
        "x",
        "",
        "d/*",
        "d/",
        "d/[^a]",
        "*/*/a?",
        "d/**",
        "d/\\[b\\]",
        "d/../x",
        ["x", "d/a*"],
    ]:
        print(pattern, sorted(tf.io.gfile.glob(pattern)))
    raises("missing folder", lambda: tf.gfile.Glob("no/*"), "No such file or directory")


def case_errors_of_the_file_system():
    gfile = tf.io.gfile
    gfile.makedirs("d/e")
    Path("x").write_text("text")
    for label, action in [
        ("mkdir below nothing", lambda: gfile.mkdir("a/b")),
        ("mkdir over a file", lambda: gfile.mkdir("x")),
        ("makedirs below a file", lambda: gfile.makedirs("x/y")),
        ("list a file", lambda: gfile.listdir("x")),
        ("remove a folder", lambda: gfile.remove("d")),
        ("rmtree of a file", lambda: gfile.rmtree("x")),
        ("rename over", lambda: gfile.rename("x", "d")),
        ("rename nothing", lambda: gfile.rename("no", "y")),
        ("copy nothing", lambda: gfile.copy("no", "y")),
        ("copy over a folder", lambda: gfile.copy("x", "d", overwrite=True)),
        ("read a folder", lambda: gfile.GFile("d").read()),
        ("write below nothing", lambda: gfile.GFile("no/y", "a").write("a")),
        ("mode", lambda: gfile.GFile("x", "rt")),
        ("read a writer", lambda: gfile.GFile("x", "a").read()),
        ("whence", lambda: gfile.GFile("x").seek(0, 3)),
        ("scheme", lambda: gfile.exists("other://x")),
        ("None", lambda: gfile.exists(None)),
    ]:
        raises(label, action)
    print(list(gfile.walk("d", topdown=False)), list(gfile.walk("no")), sorted(os.listdir(".")))


def case_copies_keep_permissions_and_follow_links():
    for name, mode in [("private", 0o600), ("program", 0o700), ("old", 0o640), ("linked", 0o600)]:
        Path(name).write_text(name)
        os.chmod(name, mode)
    os.symlink("linked", "link")
    for source, target in [("private", "a"), ("program", "b"), ("program", "old"), ("program", "link")]:
        tf.gfile.Copy(source, target, overwrite=True)
        print(target, oct(os.stat(target).st_mode), os.path.islink(target), Path(target).read_text())
    print(Path("linked").read_text())


def case_appending_and_seeking():
    for text in ["one\r\n", "two"]:
        with tf.gfile.Open("x", "a") as file:
            print(file.tell())
            file.write(text)
    with tf.gfile.Open("x", "rb") as file:
        print(file.readline(), file.tell(), file.seek(-2, 2), file.read(), file.readline(), file.mode)


def case_file_ops():
    sess, path = tf.Session(), tf.placeholder(tf.string)
    write, read, matches = tf.write_file(path, b"\0\xff\r\n"), tf.read_file(path), tf.matching_files(path)
    print(write.type, read, matches)
    for name in ["new/folder/b", "new/folder/a"]:
        sess.run(write, {path: name})
    print(sess.run(read, {path: "new/folder/a"}))
    show("matches", sess.run(matches, {path: ["new/*/b", "new/*/?", "none*"]}))
    raises("missing", lambda: sess.run(read, {path: "absent"}), "absent; No such file or directory")
    raises("fed a list", lambda: sess.run(read, {path: ["a", "b"]}))
    raises("built on a list", lambda: tf.read_file(["a"]))


def case_record_options():
    kinds = tf.python_io.TFRecordCompressionType
    for options in [None, "GZIP", kinds.ZLIB, tf.io.TFRecordOptions(kinds.GZIP, compression_level=0)]:
        with tf.io.TFRecordWriter("r", options) as writer:
            writer.write(b"one")
            writer.write(b"")
        kind = tf.io.TFRecordOptions.get_compression_type_string(options)
        print(repr(kind), Path("r").read_bytes()[:2], list(tf.io.tf_record_iterator("r", options)))
    raises("as plain", lambda: list(tf.io.tf_record_iterator("r")), "corrupted record at 0")
    raises("as the other", lambda: list(tf.io.tf_record_iterator("r", "ZLIB")))
    raises("unknown", lambda: tf.io.TFRecordOptions("BZIP"))
    raises("closed", lambda: writer.write(b"late"))
    raises("text", lambda: tf.io.TFRecordWriter("r").write("text"))
    raises("no folder", lambda: tf.io.TFRecordWriter("no/r"))
    raises("no file", lambda: next(tf.io.tf_record_iterator("absent")))


def case_records_cut_at_every_length():
    with tf.io.TFRecordWriter("r") as writer:
        writer.write(b"ab")
        writer.write(b"c")
    content = Path("r").read_bytes()
    for size in range(len(content) + 1):
        Path("r").write_bytes(content[:size])
        raises(size, lambda: print(list(tf.io.tf_record_iterator("r"))), "truncated record")
