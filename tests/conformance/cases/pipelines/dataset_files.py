"""tf.data on files as people save them: line ends, byte-order marks, quotes and compression."""

import gzip
import sqlite3
import zlib
from pathlib import Path

import tensorflow as tf
from probe import raises

Dataset = tf.data.Dataset
experimental = tf.data.experimental

TEXTS = {
    "unix": b"id,name\n1,a\n2,b\n",
    "windows": b"id,name\r\n1,a\r\n2,b\r\n",
    "old mac": b"id,name\r1,a\r2,b\r",
    "no last end": b"id,name\n1,a\n2,b",
    "byte-order mark": b"\xef\xbb\xbfid,name\n1,a\n",
    "accents": "id,name\n1,caf\u00e9\n".encode() + b"2,caf\xe9\n",
    "blank lines": b"id,name\n\n1,a\n \n2,b\n\n",
    "blank windows lines": b"id,name\r\n\r\n1,a\r\n\r",
    "empty": b"",
}


def plain(value):
    if isinstance(value, dict):
        return {key: plain(value[key]) for key in sorted(value)}
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    return value if isinstance(value, bytes) else value.tolist()


def elements(dataset, limit=12):
    element, values = dataset.make_one_shot_iterator().get_next(), []
    with tf.Session() as sess:
        while len(values) < limit:
            try:
                values.append(plain(sess.run(element)))
            except tf.errors.OutOfRangeError:
                break
            except tf.errors.OpError as error:
                values.append(type(error).__name__)
    return values


def saved(content, name="file"):
    Path(name).write_bytes(content)
    return name


def case_text_lines():
    for label, content in TEXTS.items():
        print(label, elements(tf.data.TextLineDataset(saved(content))))
    print(elements(tf.data.TextLineDataset("missing"), 1))


def case_csv_line_ends():
    for label, content in TEXTS.items():
        print(
            label,
            elements(experimental.CsvDataset(saved(content), [[0], ["?"]], header=True), 6 if content else 1),
        )
    print(elements(experimental.CsvDataset(saved(b"\xef\xbb\xbf1,a\n2,b\n"), [[0], [""]])))


def case_csv_fields():
    quoted = b'"a ""b""","1"\n"x\r\ny",2\n"",\nq"r,4\n"s"t",5\nlast,6\n'
    print(elements(experimental.CsvDataset(saved(quoted), [["?"], [-1]])))
    print(elements(experimental.CsvDataset(saved(b'"a",1\n'), [[""], [0]], use_quote_delim=False)))
    print(elements(experimental.CsvDataset(saved(b'a,1\n"open,2\n'), [[""], [0]]), 2))
    numbers = b" 1 ;2.5e1;x\nNA;inf;x\n1.5;1;x\n3000000000;1;x\n1;;x\n1_0;1;x\n+4;-.5;x\n"
    options = {"field_delim": ";", "na_value": "NA", "select_cols": [0, 1]}
    print(elements(experimental.CsvDataset(saved(numbers), [[7], tf.float32], **options)))
    print(elements(experimental.CsvDataset(saved(b"1,2,3\n1\n4,5\n"), [[0], [0]])))


def columns(specs):
    """Python 3.12 changed how an OrderedDict prints."""
    return type(specs).__name__, [(name, spec.shape.as_list(), spec.dtype.name) for name, spec in specs.items()]


def case_make_csv_dataset():
    saved(b"n,big,x,word,label\n1,3000000000,0.5,a,0\n2,1,,b,1\n3,2,2,,0\n", "a.csv")
    dataset = experimental.make_csv_dataset("a.csv", 2, label_name="label", num_epochs=1, shuffle=False)
    print(columns(dataset.element_spec[0]), dataset.element_spec[1:], elements(dataset))
    dataset = experimental.make_csv_dataset("*.csv", 2, select_columns=["word", 0], shuffle_seed=1)
    print(columns(dataset.element_spec), elements(dataset, 4))
    for label in ["windows", "byte-order mark"]:
        dataset = experimental.make_csv_dataset(saved(TEXTS[label]), 2, num_epochs=1, shuffle=False)
        print(label, ascii(elements(dataset)))
    raises("unknown label", lambda: experimental.make_csv_dataset("a.csv", 2, label_name="nope"))
    raises("no file", lambda: experimental.make_csv_dataset("b.csv", 2))


def case_compressed_files():
    for kind, compress in [("GZIP", gzip.compress), ("ZLIB", zlib.compress)]:
        print(elements(tf.data.TextLineDataset(saved(compress(TEXTS["windows"])), kind)))
        print(elements(experimental.CsvDataset("file", [[0], [""]], kind, header=True)))
        saved(compress(b"HabcdFF"))
        print(elements(tf.data.FixedLengthRecordDataset("file", 2, 1, 2, compression_type=kind)))
    print(elements(tf.data.TextLineDataset(saved(b"plain text\n"), "GZIP"), 1))
    print(elements(tf.data.FixedLengthRecordDataset(saved(b"abcde"), 2), 1))


def case_examples():
    def example(n):
        message = tf.train.Example()
        message.features.feature["n"].int64_list.value.append(n)
        message.features.feature["words"].bytes_list.value.extend([b"w"] * (n % 3))
        return message.SerializeToString()

    with tf.Session() as sess:
        for part in range(2):
            records = Dataset.from_tensor_slices([example(n) for n in range(3 * part, 3 * part + 3)])
            sess.run(experimental.TFRecordWriter("%d.rec" % part).write(records))
    features = {"n": tf.FixedLenFeature([], tf.int64), "words": tf.VarLenFeature(tf.string)}
    records = tf.data.TFRecordDataset(["0.rec", "1.rec"], num_parallel_reads=2)
    print(elements(records.map(lambda record: tf.parse_single_example(record, features)).batch(4)))
    print(
        elements(records.map(lambda record: tf.parse_single_example(record, {"n": features["n"]})).batch(4))
    )
    batches = experimental.make_batched_features_dataset("*.rec", 4, features, label_key="n", shuffle_seed=2)
    print(batches, elements(batches, 2))
    print(elements(Dataset.list_files("*.rec", seed=3).repeat(4)))


def case_cache_in_a_file():
    calls = []
    source = Dataset.range(3).map(lambda n: (tf.py_func(lambda n: calls.append(n) or n, [n], tf.int64), "w"))
    print(elements(source.cache("kept").repeat(2)), len(calls))
    print(elements(source.cache("kept")), len(calls))


def case_sqlite():
    with sqlite3.connect("db") as connection:
        connection.execute("create table t as select 1 a, 'x' b, 0.5 c union select 2, null, null")
    print(
        elements(
            experimental.SqlDataset("sqlite", "db", "select * from t", (tf.int32, tf.string, tf.float64))
        )
    )
    print(elements(experimental.SqlDataset("sqlite", "db", "select * from u", (tf.int32,)), 1))
