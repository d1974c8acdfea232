"""Deciding what becomes of a node that TensorFlow 2 wrote: it is plain, translated or refused."""

from __future__ import annotations

from tensorboard.compat.proto.node_def_pb2 import NodeDef

from evergraph.graph.attribute_protos import read_attribute
from evergraph.graph.signatures import Signature, later_signature_of, signature_of
from evergraph.saving.importing.translations import TRANSLATIONS

# Later attributes that change no result, whatever their value.
_HINTS = {
    *("debug_name", "allowed_devices", "validate_shape", "allow_missing_files", "metadata"),
    *("grad_a", "grad_b", "grad_x", "grad_y", "sparse_gradient"),
}


def is_unused(node: NodeDef, name: str) -> bool:
    """Whether `name` is an attribute that the op gained after 1.15, with a value that changes nothing."""
    later = later_signature_of(node.op)
    if later is None or name not in later.attrs:
        return False
    if name == "exponential_avg_factor" and "is_training" in node.attr and not node.attr["is_training"].b:
        return True
    attribute = later.attrs[name]
    return name in _HINTS or read_attribute(node.attr[name], attribute.kind) == attribute.default


def is_translated(node: NodeDef) -> bool:
    if node.op not in TRANSLATIONS:
        return False
    if (earlier := signature_of(node.op)) is None:
        return True

    def is_new(name: str) -> bool:
        if name not in earlier.attrs:
            return not is_unused(node, name)
        return node.attr[name].s.decode(errors="replace") not in (earlier.attrs[name].allowed or ())

    return any(is_new(name) for name in TRANSLATIONS[node.op].attrs if name in node.attr)


def signature_for(node: NodeDef) -> Signature | None:
    return later_signature_of(node.op) if is_translated(node) else signature_of(node.op)
