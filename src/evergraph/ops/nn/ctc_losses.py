"""The loss of connectionist temporal classification (Graves et al., 2006), and helpers for its labels."""

from __future__ import annotations

import itertools

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
)
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank


def check_frames(logits: np.ndarray, lengths: np.ndarray) -> None:
    """Check time-major logits against the number of frames that each sequence claims."""
    require(logits.ndim == 3, "inputs is not a 3-Tensor: {}", logits.shape)
    frames, batch, _ = logits.shape
    require(lengths.shape == (batch,), "len(sequence_length) != batch_size: {} vs {}", lengths.shape, batch)
    for index, length in enumerate(lengths.tolist()):
        require(0 <= length <= frames, "sequence_length({}) <= {} must hold, got {}", index, frames, length)


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype(np.float64) - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def _target(labels: list[int], index: int, blank: int, collapse: bool) -> list[int]:
    """One example's labels. A label of `blank` or more ends the sequence."""
    require(bool(labels), "Labels length is zero in batch {}", index)
    require(min(labels) >= 0, "All labels must be nonnegative integers, batch: {} labels: {}", index, labels)
    target = [label for label in labels if label < blank]
    require(
        target == labels[: len(target)],
        "Saw a non-null label (index >= num_classes - 1) following a null label, batch: {} num_classes: {} "
        "labels: {}. The last class is the blank, so the logits need one more class than there are labels",
        index,
        blank + 1,
        labels,
    )
    return [label for label, _ in itertools.groupby(target)] if collapse else target


def _arrivals(emissions: np.ndarray, states: np.ndarray, blank: int, merge: bool) -> np.ndarray:
    """The log probability of reaching each state at each frame, before that frame's own emission."""
    is_blank = states == blank
    stay = np.where(is_blank | merge, 0.0, -np.inf)
    skip = np.where(is_blank[:, 2:] | (merge & (states[:, 2:] == states[:, :-2])), -np.inf, 0.0)
    arrivals = np.full(emissions.shape, -np.inf)
    arrivals[:1, :, :2] = 0
    for before, emitted, now in zip(arrivals, emissions, arrivals[1:]):
        total = before + emitted
        np.add(total, stay, out=now)
        np.logaddexp(now[:, 1:], total[:, :-1], out=now[:, 1:])
        np.logaddexp(now[:, 2:], total[:, :-2] + skip, out=now[:, 2:])
    return arrivals


def _forward_backward(
    logs: np.ndarray, lengths: np.ndarray, targets: list[list[int]], merge: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each example's loss and its gradient by the logits. States are labels with blanks around them."""
    frames, batch, classes = logs.shape
    counts = np.array([2 * len(target) + 1 for target in targets])
    states = np.full((batch, counts.max()), classes - 1)
    for row, target in zip(states, targets):
        row[1 : 2 * len(target) : 2] = target
    time, example, state = np.ogrid[:frames, :batch, : states.shape[1]]
    running = time < lengths[:, None]
    emissions = np.where(running & (state < counts[:, None]), logs[time, example, states], -np.inf)

    # The backward pass is the forward pass with each example's frames and states reversed.
    mirrored_states = (counts[:, None] - 1 - state) % states.shape[1]
    mirror = (lengths[:, None] - 1 - time) % frames, example, mirrored_states
    forward = _arrivals(emissions, states, classes - 1, merge)
    backward = _arrivals(emissions[mirror], states[example, mirrored_states][0], classes - 1, merge)[mirror]
    through = forward + emissions + backward
    likelihood = np.logaddexp.reduce(through[0], axis=-1)

    shares = np.exp(through - np.where(np.isinf(likelihood), 0, likelihood)[:, None])
    cells = (time * batch + example) * classes + states
    expected = np.bincount(cells.ravel(), shares.ravel(), logs.size).reshape(logs.shape)
    return np.where(lengths > 0, -likelihood, 0), np.where(running, np.exp(logs) - expected, 0)


def _shape(op: Operation) -> list[Dims]:
    frames, batch, classes = with_rank(op.inputs[0].dims, 3)
    merge_size(with_rank(op.inputs[1].dims, 2)[0], with_rank(op.inputs[2].dims, 1)[0])
    batch = merge_size(batch, with_rank(op.inputs[3].dims, 1)[0])
    return [(batch,), (frames, batch, classes)]


def _gradient(op: Operation, grad: Tensor, _: Tensor) -> list[Tensor | None]:
    message = "Currently there is no way to take the second derivative of ctc_loss"
    slopes = ops.prevent_gradient(op.outputs[1], message)
    return [ops.expand_dims(grad, -1) * slopes, None, None, None]


@define_op("CTCLoss", shape=_shape, gradient=_gradient, effects=PURE)
def _kernel(
    logits: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    lengths: np.ndarray,
    *,
    preprocess_collapse_repeated: bool,
    ctc_merge_repeated: bool,
    ignore_longer_outputs_than_inputs: bool,
) -> tuple[np.ndarray, np.ndarray]:
    check_frames(logits, lengths)
    _, batch, classes = logits.shape
    require(logits.size > 0, "inputs must not be empty, got shape {}", logits.shape)
    owners = indices[:, 0]
    require(((owners >= 0) & (owners < batch)).all(), "labels batch index must be between 0 and {}", batch)
    targets, lengths = [], lengths.copy()
    for index in range(batch):
        labels = values[owners == index].tolist()
        targets.append(_target(labels, index, classes - 1, preprocess_collapse_repeated))
        if len(labels) > lengths[index]:
            require(
                ignore_longer_outputs_than_inputs,
                "Not enough time for target transition sequence (required: {}, available: {}) in example {}. "
                "To give it a loss of zero, pass ignore_longer_outputs_than_inputs=True",
                len(labels),
                lengths[index],
                index,
            )
            lengths[index] = 0
    loss, gradient = _forward_backward(log_probabilities(logits), lengths, targets, ctc_merge_repeated)
    return loss.astype(logits.dtype), gradient.astype(logits.dtype)


def ctc_loss(
    labels: SparseTensor,
    inputs: TensorLike = None,
    sequence_length: TensorLike = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: TensorLike = None,
) -> Tensor:
    """Minus the log probability of all alignments that spell each row of `labels`. The blank comes last."""
    if not isinstance(labels, SparseTensor):
        raise TypeError(f"Expected labels (first argument) to be a SparseTensor, got {type(labels).__name__}")
    inputs = renamed("logits", logits, "inputs", inputs)
    return apply_op(
        "CTCLoss",
        [
            inputs if time_major else ops.transpose(inputs, [1, 0, 2]),
            labels.indices,
            labels.values,
            sequence_length,
        ],
        preprocess_collapse_repeated=preprocess_collapse_repeated,
        ctc_merge_repeated=ctc_merge_repeated,
        ignore_longer_outputs_than_inputs=ignore_longer_outputs_than_inputs,
    )[0]


def ctc_loss_v2(
    labels: TensorLike,
    logits: TensorLike,
    label_length: TensorLike,
    logit_length: TensorLike,
    logits_time_major: bool = True,
    unique: TensorLike = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`ctc_loss` for sparse or padded labels and any blank, by default class 0. `unique` is a speed hint."""
    if blank_index is None and isinstance(labels, SparseTensor):
        raise ValueError("blank_index must be given when using SparseTensor labels.")
    with name_scope(name, "ctc_loss_dense", [logits]):
        logits = convert_to_tensor(logits, name="logits")
        classes = logits.shape[2].value or ops.shape(logits)[2]
        blank = (blank_index or 0) % classes
        is_last = isinstance(blank, int) and blank == classes - 1
        if not is_last:
            logits = ops.concat(
                [logits[..., :blank], logits[..., blank + 1 :], logits[..., blank : blank + 1]], 2
            )

        def renumbered(ids: TensorLike) -> Tensor:
            ids = ops.cast(convert_to_tensor(ids), dtypes.int32)
            return ids if is_last else ops.where(ids <= blank, ids, ids - 1)

        frames = ops.cast(logit_length, dtypes.int32)
        if isinstance(labels, SparseTensor):
            labels = SparseTensor(labels.indices, renumbered(labels.values), labels.dense_shape)
        else:
            padded, lengths = renumbered(labels), ops.cast(label_length, dtypes.int32)
            with control_dependencies([_assert_fit(padded, lengths, frames)]):
                labels = _sparse_labels(padded, lengths, classes - 1)
        return ctc_loss(labels, logits, frames, time_major=logits_time_major)


def _assert_fit(labels: Tensor, lengths: Tensor, frames: Tensor) -> Operation:
    """Refuse labels that no alignment spells. 1.15 gives them about 707, from its stand-in for log(0)."""
    repeats = ops.equal(labels[:, 1:], labels[:, :-1]) & ops.sequence_mask(
        lengths - 1, ops.shape(labels)[1] - 1
    )
    needed = lengths + ops.reduce_sum(ops.cast(repeats, dtypes.int32), 1)
    complaint = "Not enough time for target transition sequence. With a blank between equal labels, it needs"
    return ops.Assert(ops.reduce_all(needed <= frames), [complaint, needed, "frames, but has", frames], 100)


def _sparse_labels(labels: Tensor, lengths: Tensor, blank: TensorLike) -> SparseTensor:
    """Drop the padding. The op refuses an empty row, but takes a lone blank to mean the same."""
    width = ops.shape(labels)[1]
    labels = ops.where(ops.sequence_mask(lengths, width), labels, ops.fill(ops.shape(labels), blank))
    indices = ops.where(ops.sequence_mask(ops.maximum(lengths, 1), width))
    return SparseTensor(indices, ops.gather_nd(labels, indices), ops.shape(labels, out_type=dtypes.int64))


def _pack_left(values: Tensor, keep: Tensor, width: TensorLike) -> Tensor:
    """Move the kept entries of each row to its start, and fill up with zeros."""
    sources = ops.cast(ops.where(keep), dtypes.int32)
    columns = ops.gather_nd(ops.cumsum(ops.cast(keep, dtypes.int32), 1, exclusive=True), sources)
    places = ops.stack([sources[:, 0], columns], 1)
    packed = ops.scatter_nd(places, ops.gather_nd(values, sources), [ops.shape(values)[0], width])
    packed.set_shape([values.shape[0], None])
    return packed


def collapse_repeated(
    labels: TensorLike, seq_length: TensorLike, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Shorten each run of equal labels to one. Gives the padded labels and their new lengths."""
    with name_scope(name, "collapse_repeated_labels", [labels, seq_length]):
        labels, lengths = (
            convert_to_tensor(labels, name="labels"),
            convert_to_tensor(seq_length, name="seq_length"),
        )
        starts = ops.concat(
            [ops.ones_like(labels[:, :1], dtypes.bool), ops.not_equal(labels[:, 1:], labels[:, :-1])], 1
        )
        keep = starts & ops.sequence_mask(lengths, ops.shape(labels)[1])
        counts = ops.reduce_sum(ops.cast(keep, dtypes.int32), 1)
        return _pack_left(labels, keep, ops.reduce_max(counts)), ops.cast(counts, lengths.dtype)


def ctc_unique_labels(labels: TensorLike, name: str | None = None) -> list[Tensor]:
    """The distinct labels of each row, padded with zeros, and the position of each label among them."""
    with name_scope(name, "ctc_unique_labels", [labels]):
        labels = convert_to_tensor(labels, name="labels")

        def distinct(row: Tensor) -> list[Tensor]:
            values, positions = ops.unique(row)
            padded = ops.pad(values, [[0, ops.shape(positions)[0] - ops.shape(values)[0]]])
            return [ops.cast(padded, dtypes.int64), positions]

        return ops.map_fn(distinct, labels, dtype=[dtypes.int64, dtypes.int32])
