"""Everything that evergraph knows of earlier TensorFlows. `run`, `check` and the detection all read it."""

from __future__ import annotations

from collections.abc import Callable

from evergraph.legacy.tensorflow import arguments
from evergraph.legacy.tensorflow.release import Release
from evergraph.legacy.tensorflow.rows import Call, Change, Name

V0_12, V1_0, V1_1, V1_2, V1_4, V1_8 = Release(0, 12), *(Release(1, minor) for minor in (0, 1, 2, 4, 8))
V1_6, V1_12, V1_14 = Release(1, 6), Release(1, 12), Release(1, 14)

_OPS, _RNN_OPS = "tf.python.ops", "tf.contrib.rnn.python.ops"
_WRAPPERS = "EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper"
_DECODER_FUNCTIONS = """dynamic_rnn_decoder simple_decoder_fn_train simple_decoder_fn_inference
    attention_decoder_fn_train attention_decoder_fn_inference prepare_attention"""


# The generated builders of these ops began with an underscore.
_HIDDEN_OPS = {
    "array": "concat_v2 expand_dims mirror_pad mirror_pad_grad pack pad split squeeze unpack",
    "logging": "audio_summary histogram_summary image_summary merge_summary scalar_summary",
    "math": "add_n batch_mat_mul mat_mul mean mul neg select sigmoid sigmoid_grad sub tanh tanh_grad",
    "nn": """avg_pool avg_pool_grad avg_pool3d_grad bias_add elu_grad log_softmax lrn_grad max_pool
        max_pool_grad max_pool3d_grad max_pool_grad_with_argmax relu6 relu6_grad relu_grad selu_grad softmax
        softplus_grad softsign_grad softmax_cross_entropy_with_logits
        sparse_softmax_cross_entropy_with_logits top_kv2""",
}


def _moved(last: Release, old: str, new: str, names: str) -> list[Name]:
    """Names that are now in `new`, each given as `name` or `old=new`."""
    pairs = (entry.partition("=") for entry in names.split())
    return [
        Name(f"{old}.{was}", last, f"evergraph.{new}:{now or was}", f"{new}.{now or was}")
        for was, _, now in pairs
    ]


def _rewritten(last: Release, old: str, ours: str, **repairs: str) -> list[Name]:
    return [Name(f"{old}.{name}", last, f".{ours}:{name}", repair) for name, repair in repairs.items()]


def _calls(
    last: Release,
    names: str,
    repair: str,
    order: str = "",
    keywords: str = "",
    is_old: Callable[[arguments.Arguments], bool] = lambda args: False,
    is_ambiguous: bool = False,
    source: str = "",
) -> list[Call]:
    """`keywords` holds `old=new`, or `old=` for one that is dropped."""
    renamed = dict(pair.split("=") for pair in keywords.split())
    return [
        Call(name, last, repair, tuple(order.split()), renamed, is_old, is_ambiguous, source)
        for name in names.split()
    ]


def _cells(*names: str) -> str:
    return " ".join(f"{home}.{name}" for home in ("tf.nn.rnn_cell", "tf.contrib.rnn") for name in names)


NAMES = [
    *_moved(
        V0_12,
        "tf",
        "tf",
        """mul=multiply sub=subtract neg=negative pack=stack unpack=unstack inv=reciprocal concat_v2=concat
        complex_abs=abs list_diff=setdiff1d listdiff=setdiff1d""",
    ),
    *_moved(V0_12, f"{_OPS}.math_ops", "tf", "mul=multiply sub=subtract neg=negative complex_abs=abs"),
    *_moved(V0_12, f"{_OPS}.array_ops", "tf", "pack=stack unpack=unstack concat_v2=concat"),
    *_rewritten(V0_12, "tf", "math_ops", batch_matmul="tf.matmul", select="tf.where", split_v="tf.split"),
    *_rewritten(V0_12, f"{_OPS}.math_ops", "math_ops", batch_matmul="tf.matmul", select="tf.where"),
    Name(f"{_OPS}.control_flow_ops.While", V0_12, ".while_loop:while_loop", "tf.while_loop", is_older=True),
    *_rewritten(V0_12, "tf.image", "math_ops", per_image_whitening="tf.image.per_image_standardization"),
    *_moved(V0_12, "tf.TensorArray", "tf", "pack=TensorArray.stack unpack=TensorArray.unstack"),
    *_moved(V0_12, "tf.SparseTensorValue", "tf", "shape=SparseTensorValue.dense_shape"),
    *(
        row
        for home in ("tf", f"{_OPS}.logging_ops")
        for row in (
            *_rewritten(
                V0_12,
                home,
                "summaries",
                **{
                    f"{kind}_summary": f"tf.summary.{kind}"
                    for kind in ("scalar", "histogram", "image", "audio")
                },
            ),
            *_moved(V0_12, home, "tf.summary", "merge_summary=merge merge_all_summaries=merge_all"),
        )
    ),
    *_moved(V0_12, "tf.train", "tf.summary", "SummaryWriter=FileWriter SummaryWriterCache=FileWriterCache"),
    *_moved(V0_12, "tf.train", "tf.train", "SyncReplicasOptimizerV2=SyncReplicasOptimizer"),
    *(
        row
        for home in ("tf.nn", f"{_OPS}.rnn")
        for row in _moved(
            V0_12,
            home,
            "tf.nn",
            "rnn=static_rnn bidirectional_rnn=static_bidirectional_rnn "
            "state_saving_rnn=static_state_saving_rnn",
        )
    ),
    *(
        row
        for home in ("tf.nn.rnn_cell", f"{_OPS}.rnn_cell")
        for row in (
            *_moved(V0_12, home, "tf.contrib.rnn", _WRAPPERS),
            Name(f"{home}._linear", V0_12, ".linear:scoped_linear", f"{_RNN_OPS}.core_rnn_cell._linear"),
        )
    ),
    *(Name(f"{home}.seq2seq", V0_12, ".seq2seq", "tf.contrib.legacy_seq2seq") for home in ("tf.nn", _OPS)),
    *_rewritten(
        V1_0,
        "tf.contrib.seq2seq",
        "decoder_fn",
        **dict.fromkeys(_DECODER_FUNCTIONS.split(), "dynamic_decode"),
    ),
    *(
        Name(
            f"tf.contrib.seq2seq.python.ops.{module}",
            V1_0,
            ".decoder_fn",
            "tf.contrib.seq2seq.dynamic_decode",
        )
        for module in ("seq2seq", "decoder_fn", "attention_decoder_fn")
    ),
    *_rewritten(
        V1_1,
        "tf.contrib.seq2seq",
        "attention_wrapper",
        DynamicAttentionWrapper="AttentionWrapper",
        DynamicAttentionWrapperState="AttentionWrapperState",
    ),
    *_moved(V1_1, f"{_OPS}.rnn_cell_impl", "tf.nn.rnn_cell", "_RNNCell=RNNCell"),
    *_moved(V1_1, "tf.contrib.rnn", "tf.contrib", "core_rnn_cell=rnn"),
    *_moved(V1_1, _RNN_OPS, "tf", "core_rnn=nn"),
    *_moved(
        V1_1,
        f"{_RNN_OPS}.core_rnn_cell",
        "tf.contrib.rnn",
        "BasicLSTMCell BasicRNNCell DropoutWrapper GRUCell LSTMCell LSTMStateTuple MultiRNNCell",
    ),
    Name(f"{_RNN_OPS}.core_rnn_cell_impl", V1_1, ".core_rnn_cell_impl", "tf.nn.rnn_cell"),
    *(
        Name(
            f"{_OPS}.{home}._state_size_with_prefix",
            last,
            ".linear:state_size_with_prefix",
            "a list of sizes",
        )
        for home, last in (("rnn_cell", V0_12), ("rnn_cell_impl", V1_1))
    ),
    *_moved(V1_4, f"{_OPS}.rnn_cell_impl", f"{_RNN_OPS}.core_rnn_cell", "_linear _Linear"),
    Name(f"{_OPS}.rnn_cell_impl._like_rnncell", V1_8, ".cells:like_rnncell", "assert_like_rnncell"),
    *_moved(
        V1_4,
        "tf.contrib.data",
        "tf.data",
        "Dataset Iterator FixedLengthRecordDataset TextLineDataset TFRecordDataset",
    ),
    *_moved(V1_4, "tf.contrib.data.python.ops", "tf", "dataset_ops=data"),
    *_rewritten(
        V1_4,
        "tf.data.Dataset",
        "datasets",
        **{
            name: f"dataset.apply(tf.data.experimental.{name}(...))"
            for name in ("ignore_errors", "group_by_window", "dense_to_sparse_batch")
        },
    ),
    *_rewritten(V1_4, "tf.data.Iterator", "datasets", from_dataset="dataset.make_initializable_iterator()"),
    *_moved(V0_12, "tf.contrib.rnn", "tf.nn", "rnn_cell"),
    *_moved(V1_1, "tf.python.layers.base", "tf.layers", "_Layer=Layer"),
    *_moved(
        V1_1, "tf.contrib.distributions.python.ops", f"{_OPS}.distributions", "bernoulli categorical normal"
    ),
    *(
        Name(f"{home}._FlagValues", V1_4, ".flags:_FlagValues", "FlagValues")
        for home in ("tf.flags", "tf.python.platform.flags")
    ),
    *_moved(V1_4, "tf.layers", "tf.keras", "Input"),
    *_moved(V1_4, "tf.contrib.keras", "tf", "python"),
    *_moved(V1_8, "tf.python.keras", "tf", "_impl=python"),
    *(
        row
        for family, names in _HIDDEN_OPS.items()
        for home in [f"{_OPS}.gen_{family}_ops"]
        for row in _moved(V1_6, home, home, " ".join(f"_{name}={name}" for name in names.split()))
    ),
    *_moved(V1_0, f"{_OPS}.data_flow_ops", "tf", "initialize_all_tables tables_initializer"),
    *_moved(V1_12, f"{_OPS}.functional_ops", "tf", "map_fn"),
    *_moved(V1_12, f"{_OPS}.math_ops", "tf", "fft fft2d fft3d ifft ifft2d ifft3d"),
    *_moved(V1_12, f"{_OPS}.image_ops", "tf.image", "resize_image_with_pad transpose_image"),
    *_moved(V1_12, "tf.contrib", "tf", "linalg"),
    *_moved(V1_12, "tf.python.training", "tf.python.training", "checkpointable=tracking"),
    *_moved(
        V1_12,
        "tf.python.training.tracking.base",
        "tf.python.training.tracking.base",
        "CheckpointableBase=Trackable",
    ),
    *(
        Name(f"tf.python.summary.{name}", V1_1, f"{home}.{name}", f"{home}.{name}")
        for home in ["tensorboard.backend.event_processing"]
        for name in ("event_accumulator", "event_multiplexer")
    ),
]

# A method of the object `tf.flags.FLAGS`, which source code shows only by its own name.
PARSE_FLAGS = Name(
    "evergraph.platform.flags._SelfParsingFlagValues._parse_flags",
    V1_4,
    ".flags:parse_flags",
    "FLAGS(sys.argv)",
)

_AXIS_LAST, _BY_KEYWORD = "the axis last", "labels= and logits="
_REDUCTIONS = "all any logsumexp max mean min prod sum"
_NO_INPUT_SIZE = "no input_size"
_CONTRIB_LOSSES = """absolute_difference compute_weighted_loss cosine_distance hinge_loss log_loss
    mean_pairwise_squared_error mean_squared_error sigmoid_cross_entropy softmax_cross_entropy
    sparse_softmax_cross_entropy"""

CALLS = [
    *_calls(
        V0_12,
        f"tf.concat {_OPS}.array_ops.concat",
        _AXIS_LAST,
        "axis values name",
        "concat_dim=axis",
        arguments.concat_axis_first,
    ),
    *_calls(
        V0_12,
        f"tf.split {_OPS}.array_ops.split",
        _AXIS_LAST,
        "axis num_or_size_splits value name",
        "split_dim=axis num_split=num_or_size_splits",
        arguments.split_axis_first,
    ),
    *_calls(
        V0_12, "tf.sparse_split", "keywords", "axis num_split sp_input name", "", arguments.split_axis_first
    ),
    *_calls(
        V0_12,
        f"tf.reverse {_OPS}.array_ops.reverse",
        "a list of axes, not of booleans",
        "tensor axis name",
        "dims=axis",
        arguments.mask_second,
        source=".math_ops:reverse",
    ),
    *_calls(
        V0_12,
        " ".join(
            f"{home}.{kind}softmax_cross_entropy_with_logits"
            for home in ("tf.nn", f"{_OPS}.nn_ops")
            for kind in ("", "sparse_")
        ),
        _BY_KEYWORD,
        "logits labels",
        is_old=arguments.logits_first,
    ),
    *_calls(
        V0_12,
        "tf.nn.sigmoid_cross_entropy_with_logits",
        _BY_KEYWORD,
        "logits labels name",
        "targets=labels",
        arguments.logits_first,
    ),
    *_calls(
        V0_12,
        "tf.nn.weighted_cross_entropy_with_logits",
        _BY_KEYWORD,
        "logits labels pos_weight name",
        is_old=arguments.logits_first,
        is_ambiguous=True,
    ),
    *_calls(
        V0_12,
        "tf.nn.log_poisson_loss",
        "the targets first",
        "log_input targets compute_full_loss name",
        is_old=arguments.logits_first,
        is_ambiguous=True,
    ),
    *_calls(
        V0_12,
        "tf.nn.nce_loss tf.nn.sampled_softmax_loss",
        "labels= and inputs=",
        "weights biases inputs labels",
        is_old=arguments.inputs_before_labels,
    ),
    *_calls(V0_12, "tf.nn.ctc_loss", "the labels first", "inputs labels", is_old=arguments.sparse_second),
    *_calls(
        V0_12,
        "tf.image.resize_images",
        "one argument, [height, width]",
        "images new_height new_width method align_corners",
        "new_height=new_height",
        arguments.height_and_width,
        source=".math_ops:resize_images",
    ),
    *_calls(V0_12, "tf.SparseTensor tf.SparseTensorValue", "dense_shape=", keywords="shape=dense_shape"),
    *(
        row
        for kind in ("zeros", "ones")
        for row in _calls(
            V0_12,
            f"tf.{kind}_initializer",
            f"tf.{kind}",
            "shape dtype -partition_info",
            "shape=shape partition_info=",
            arguments.shape_first,
            source=f".math_ops:{kind}",
        )
    ),
    *_calls(
        V0_12,
        " ".join(f"tf.contrib.losses.{name}" for name in _CONTRIB_LOSSES.split()),
        "labels= and weights=",
        keywords="targets=labels target=labels weight=weights",
    ),
    *_calls(
        V1_0,
        "tf.contrib.legacy_seq2seq.one2many_rnn_seq2seq",
        "a cell for the encoder and a dict of cells for the decoders",
        "encoder_inputs decoder_inputs_dict enc_cell num_encoder_symbols num_decoder_symbols_dict "
        "embedding_size feed_previous dtype scope",
        "cell=enc_cell",
        arguments.count_fourth,
        source=".seq2seq:one2many_with_one_cell",
    ),
    *_calls(
        V1_1,
        _cells("BasicRNNCell", "GRUCell"),
        _NO_INPUT_SIZE,
        "num_units -input_size activation reuse",
        "input_size=",
        arguments.size_second,
    ),
    *_calls(
        V1_1,
        _cells("BasicLSTMCell"),
        _NO_INPUT_SIZE,
        "num_units forget_bias -input_size state_is_tuple activation reuse",
        "input_size=",
        arguments.size_third,
        is_ambiguous=True,
    ),
    *_calls(
        V1_1,
        _cells("LSTMCell"),
        _NO_INPUT_SIZE,
        "num_units -input_size use_peepholes cell_clip initializer num_proj proj_clip",
        "input_size=",
        arguments.size_second,
        is_ambiguous=True,
    ),
    *_calls(
        V1_2,
        "tf.contrib.seq2seq.ScheduledOutputTrainingHelper",
        "next_inputs_fn=",
        keywords="next_input_layer=next_inputs_fn",
    ),
    *_calls(
        V1_4,
        "tf.data.Dataset.map",
        "num_parallel_calls=, and then prefetch",
        "map_func num_parallel_calls output_buffer_size",
        "num_threads=num_parallel_calls output_buffer_size=output_buffer_size",
        arguments.more_than_two,
        source=".datasets:map_and_prefetch",
    ),
    *_calls(V1_4, "tf.contrib.layers.maxout", "scope=", keywords="name=scope"),
    *_calls(
        V1_12,
        " ".join(f"{_OPS}.math_ops.reduce_{kind}" for kind in _REDUCTIONS.split()),
        "axis= and keepdims=",
        keywords="reduction_indices=axis keep_dims=keepdims",
    ),
    *_calls(V1_12, "tf.contrib.rnn.NASCell", "use_bias=", keywords="use_biases=use_bias"),
    *_calls(
        Release(1, 13),
        f"tf.contrib.nn.conv1d_transpose {_OPS}.nn_ops.conv1d_transpose",
        "input=, filters= and strides=",
        keywords="value=input filter=filters stride=strides",
    ),
]

_CELL = "evergraph.layers.recurrent.cell"

CHANGES = [
    Change("tf.image.per_image_standardization", ".math_ops:standardize"),
    Change("tf.data.Dataset.__init__", ".datasets:without_arguments"),
    Change("evergraph.variables.store._default_initializer", ".variables:default_initializer"),
    Change("evergraph.training.optimizers.base.Optimizer.apply_gradients", ".variables:making_slots"),
    Change("evergraph.training.moving_averages.ExponentialMovingAverage.apply", ".variables:making_slots"),
    Change("evergraph.contrib.layers.assembly.model_variable", ".variables:layer_variable"),
    Change("evergraph.variables.variable_scope.variable_scope.__init__", ".variables:open_scope"),
    Change(f"{_CELL}.RNNCell.__setattr__", ".cells:set_attribute"),
    Change(f"{_CELL}.RNNCell.__call__", ".cells:call_cell"),
    Change(f"{_CELL}.LayerRNNCell.__call__", ".cells:call_cell"),
    Change("evergraph.layers.recurrent.wrappers.MultiRNNCell.__init__", ".cells:stack_cells"),
    Change("tf.contrib.rnn.AttentionCellWrapper.__init__", ".cells:joined_state_by_default"),
    Change("tf.contrib.seq2seq.dynamic_decode", ".attention_wrapper:dynamic_decode"),
    *(
        Change(f"tf.contrib.{name}", ".seq2seq:with_positional_loss")
        for name in (
            "seq2seq.sequence_loss",
            *(
                f"legacy_seq2seq.{each}"
                for each in ("sequence_loss", "sequence_loss_by_example", "model_with_buckets")
            ),
        )
    ),
    Change("evergraph.saving.saver.Saver._run_restore", ".checkpoints:restore"),
    Change("evergraph.platform.flags._SelfParsingFlagValues.__setattr__", ".flags:assign"),
    *(
        Change(f"tf.flags.DEFINE_{kind}", f".flags:define_{kind.removesuffix('ean')}")
        for kind in ("string", "integer", "float", "bool", "boolean")
    ),
    Change("tf.flags.mark_flag_as_required", ".flags:require"),
    Change("tf.flags.mark_flags_as_required", ".flags:require"),
    Change("tf.app.run", ".flags:run"),
]
