"""Record the inputs, outputs and attributes of TensorFlow's ops. Run it with TensorFlow 1.15.5."""

import json
import re
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

TARGET = Path(__file__).resolve().parents[1] / "src/evergraph/graph/signatures.tsv"
OUT_OF_SCOPE = re.compile(r"^_|TPU|^Xla|TensorForest|^Nccl|^Infeed|^Outfeed|Bigtable")


def plain(kind, value):
    if kind == "type":
        return tf.as_dtype(value).name
    if kind == "string":
        return value.decode()
    if kind == "shape":
        return None if value.unknown_rank else [None if d.size < 0 else d.size for d in value.dim]
    if kind == "tensor":
        return tf.make_ndarray(value).tolist()
    return value.name if kind == "func" else value


def attribute_value(kind, proto):
    fields = {"string": "s", "int": "i", "float": "f", "bool": "b"}
    if not kind.startswith("list("):
        return plain(kind, getattr(proto, fields.get(kind, kind)))
    kind = kind[5:-1]
    return [plain(kind, item) for item in getattr(proto.list, fields.get(kind, kind))]


def attribute(proto):
    facts = {"kind": proto.type}
    if proto.HasField("default_value"):
        facts["default"] = attribute_value(proto.type, proto.default_value)
    if proto.HasField("allowed_values"):
        kind = proto.type if proto.type.startswith("list(") else "list(%s)" % proto.type
        facts["allowed"] = " ".join(attribute_value(kind, proto.allowed_values))
    if proto.has_minimum:
        facts["minimum"] = proto.minimum
    return facts


def argument(proto):
    """`name: T`, `name: N*T` for N tensors, `name: *Ts` for a list of types; `&` marks a reference."""
    dtype = proto.type_attr or proto.type_list_attr or tf.as_dtype(proto.type).name
    count = proto.number_attr + "*" if proto.number_attr or proto.type_list_attr else ""
    return "%s: %s%s%s" % (proto.name, count, dtype, "&" if proto.is_ref else "")


def facts_of(op):
    return {
        "inputs": [argument(arg) for arg in op.input_arg],
        "outputs": [argument(arg) for arg in op.output_arg],
        "attrs": {attr.name: attribute(attr) for attr in op.attr},
        "stateful": op.is_stateful,
    }


def main():
    # Touching a contrib package registers its ops.
    for package in ("layers", "rnn", "seq2seq", "image", "framework"):
        getattr(tf.contrib, package)
    lines = []
    for name, op in sorted(op_def_registry.get_registered_ops().items()):
        if OUT_OF_SCOPE.search(name):
            continue
        lines.append("%s\t%s\n" % (name, json.dumps(facts_of(op))))
    TARGET.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
