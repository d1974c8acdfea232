"""Vocabularies and CSV lines as people save them, and the tables made from them."""

from pathlib import Path

import tensorflow as tf
from probe import raises

VOCABULARIES = {
    "plain": b"the\ncat\n",
    "no last line end": b"the\ncat",
    "CRLF": b"the\r\ncat\r\n",
    "CR": b"the\rcat\r",
    "BOM": b"\xef\xbb\xbfthe\ncat\n",
    "accents": b"caf\xc3\xa9\ncaf\xe9\n",
    "spaces": b"the \n cat\n",
    "blank line": b"the\n\ncat\n",
    "blank last line": b"the\ncat\n\n",
    "last line of one CR": b"the\n\r",
    "repeated": b"the\nthe\n",
    "UTF-16": "the\ncat".encode("utf-16"),
    "empty": b"",
}
LINES = [
    b"1,a\r",
    b"1,a\n",
    b"1\r,a",
    b"\r\n1,a",
    b"1,\r",
    b'1,"a"\r',
    b'1,"a\r\nb"',
    b"\xef\xbb\xbf1,a",
    b"1,caf\xe9",
]


def report(label, build):
    def run():
        with tf.Graph().as_default(), tf.Session() as sess:
            fetches = build()
            sess.run(tf.tables_initializer())
            print(label, [value.tolist() for value in sess.run(fetches)])

    raises(label, run)


def both_ways(**options):
    ids = tf.contrib.lookup.index_table_from_file("words.txt", **options)
    words = tf.contrib.lookup.index_to_string_table_from_file("words.txt", **options)
    return [ids.lookup(tf.constant(["the", "cat", "caf\u00e9"])), words.lookup(tf.range(3, dtype=tf.int64))]


def case_vocabularies_as_people_save_them():
    for label, content in VOCABULARIES.items():
        Path("words.txt").write_bytes(content)
        report(label, both_ways)


def case_vocabulary_size_and_missing_file():
    report("missing", both_ways)
    Path("words.txt").write_bytes(b"the\ncat\n")
    for size in range(4):
        report(size, lambda size=size: both_ways(vocab_size=size))


def case_vocabulary_columns():
    def lookup():
        source = tf.lookup.TextFileInitializer("words.txt", tf.string, 0, tf.float32, 1, delimiter=",")
        return [tf.lookup.StaticHashTable(source, -1).lookup(tf.constant(["a", "b"]))]

    for content in [b"a,1.5,x\r\nb, 2\r\n", b"a,1\nb\n", b"word,count\na,1\n"]:
        Path("words.txt").write_bytes(content)
        report(content, lookup)


def case_tables_can_be_initialized_again_and_files_are_assets():
    Path("words.txt").write_bytes(b"the\ncat\n")
    words = tf.placeholder(tf.string, [None])
    found = [*both_ways(), tf.contrib.lookup.string_to_index(tf.constant(["b"]), words)]
    print([asset.name for asset in tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS)])
    with tf.Session() as sess:
        for mapping in (["a", "b"], ["a", "b"], ["c"]):
            raises(mapping, lambda mapping=mapping: sess.run(tf.tables_initializer(), {words: mapping}))
        print([value.tolist() for value in sess.run(found)])


def case_older_graphs_fill_tables_by_reference():
    Path("words.txt").write_bytes(b"the\ncat\n")
    graph = tf.get_default_graph()
    attrs = {
        "key_dtype": tf.AttrValue(type=tf.string.as_datatype_enum),
        "value_dtype": tf.AttrValue(type=tf.int64.as_datatype_enum),
    }
    definition = tf.GraphDef(node=[tf.constant("words.txt", name="file").op.node_def])
    definition.node.add(name="table", op="HashTable", attr=attrs)
    attrs = {"key_index": tf.AttrValue(i=-2), "value_index": tf.AttrValue(i=-1)}
    definition.node.add(name="fill", op="InitializeTableFromTextFile", input=["table", "file"], attr=attrs)
    definition.node.add(name="size", op="LookupTableSize", input=["table", "^fill"])
    tf.import_graph_def(definition)
    with tf.Session() as sess:
        print(sess.run(graph.get_tensor_by_name("import/size:0")))


def case_csv_lines_as_people_save_them():
    for line in LINES:
        report(line, lambda line=line: tf.decode_csv([line], [[0], ["none"]]))
