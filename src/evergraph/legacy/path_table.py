"""TensorFlow's internal module paths, and where evergraph has what each one held.

A key lists paths under `tensorflow`, as `package: module module`. Its value lists the modules under
`evergraph` in which a name is looked for, in order, and single names as `old=module:new`. A value that
starts with `=` is one outside module, under the old path. `generated` stands for the builders of all ops,
and `*` for the module's own name.
"""

_PROTOS = "=tensorboard.compat.proto."
_OURS = "=evergraph.formats.protos."
_HELPERS = "legacy.internals"
GENERATED = "generated"

PATHS = {
    "core.framework: attr_value_pb2 function_pb2 graph_pb2 node_def_pb2 op_def_pb2 step_stats_pb2": _PROTOS
    + "*",
    "core.framework: summary_pb2 tensor_pb2 tensor_shape_pb2 types_pb2 variable_pb2 versions_pb2": _PROTOS
    + "*",
    "core.protobuf: cluster_pb2 config_pb2 meta_graph_pb2 rewriter_config_pb2 saver_pb2": _PROTOS + "*",
    "core.protobuf: trackable_object_graph_pb2": _PROTOS + "*",
    "core.util: event_pb2": _PROTOS + "*",
    "core.protobuf: control_flow_pb2 queue_runner_pb2 saved_model_pb2": _OURS + "*",
    "core.example: example_pb2 feature_pb2": _OURS + "example_pb2",
    "python.training: checkpoint_state_pb2": _OURS + "checkpoint_pb2",
    ": python": "tf",
    "python: pywrap_tensorflow": "tf.train saving.events",
    "python.client: session": "tf BaseSession=tf:Session",
    "python.client: device_lib": "runtime.devices",
    "python.client: timeline": "runtime.timeline",
    "python.eager: context": f"{_HELPERS} tf tf.debugging in_eager_mode=tf:executing_eagerly",
    "python.eager: backprop def_function function tape": "tf tf.contrib.eager",
    "python.framework: ops": f"""tf graph {_HELPERS} contrib.framework.tensors saving.collection_protos
        internal_convert_to_tensor=graph:convert_to_tensor
        internal_convert_n_to_tensor=graph:convert_n_to_tensor
        EagerTensor=eager.tensor:EagerTensor
        name_scope_v2=tf:name_scope _get_graph_from_inputs=graph:graph_of""",
    "python.framework: constant_op indexed_slices importer": f"tf {_HELPERS}",
    "python.framework: random_seed sparse_tensor tensor_spec": f"tf tf.random {_HELPERS}",
    "python.framework: device": "tf graph.devices canonical_name=graph.devices:canonical_device",
    "python.framework: dtypes": "graph.dtypes",
    "python.framework: errors errors_impl": "tf.errors",
    "python.framework: graph_util graph_util_impl": "tf.graph_util",
    "python.framework: function": "eager.typed_function",
    "python.framework: graph_io": "tf.io",
    "python.framework: meta_graph": "saving.meta_graph",
    "python.framework: smart_cond": "ops",
    "python.framework: tensor_shape": f"{_HELPERS} graph.dimension tf tf.compat",
    "python.framework: tensor_util": f"""tf {_HELPERS} constant_value=tf:get_static_value
        MakeNdarray=tf:make_ndarray""",
    "python.framework: test_util": "tf.test TensorFlowTestCase=tf.test:TestCase",
    "python.framework: versions": "tf.version",
    "python.layers: layers pooling": "tf.layers",
    "python.layers: core": "tf.layers FullyConnected=tf.layers:Dense fully_connected=tf.layers:dense",
    "python.layers: convolutional": """tf.layers Convolution1D=tf.layers:Conv1D Convolution2D=tf.layers:Conv2D
        Convolution3D=tf.layers:Conv3D convolution2d=tf.layers:conv2d deconv2d=tf.layers:conv2d_transpose""",
    "python.layers: normalization": """tf.layers BatchNorm=tf.layers:BatchNormalization
        batch_norm=tf.layers:batch_normalization""",
    "python.layers: base": f"tf.layers _to_snake_case={_HELPERS}:to_snake_case",
    "python.layers: utils": f"""tf.contrib.layers.utils ops {_HELPERS} constant_value=ops:smart_constant_value
        normalize_tuple=layers.standard.windows:per_axis
        normalize_padding=layers.standard.windows:checked_padding
        normalize_data_format=layers.standard.windows:checked_data_format""",
    "python.lib.io: file_io": """platform.gfile FileIO=tf.gfile:GFile file_exists=tf.gfile:Exists
        delete_file=tf.gfile:Remove get_matching_files=tf.gfile:Glob create_dir=tf.gfile:MkDir
        recursive_create_dir=tf.gfile:MakeDirs delete_recursively=tf.gfile:DeleteRecursively
        is_directory=tf.gfile:IsDirectory list_directory=tf.gfile:ListDirectory copy=tf.gfile:Copy
        rename=tf.gfile:Rename stat=tf.gfile:Stat walk=tf.gfile:Walk""",
    "python.lib.io: python_io tf_record": "tf.python_io",
    "python.ops: array_ops manip_ops sort_ops batch_ops standard_ops": f"""tf ops tf.linalg tf.math generated
        gather_v2=tf:gather pad_v2={_HELPERS}:pad_v2 listdiff=tf:setdiff1d""",
    "python.ops: math_ops clip_ops": "tf.math tf ops tf.linalg generated",
    "python.ops: special_math_ops histogram_ops confusion_matrix": "tf.math tf ops tf.linalg",
    "python.ops: nn nn_impl nn_ops embedding_ops ctc_ops candidate_sampling_ops": f"""tf.nn ops generated
        dropout_v2={_HELPERS}:dropout_v2 in_top_k_v2={_HELPERS}:in_top_k_v2""",
    "python.ops: rnn": f"""tf.nn ops layers.recurrent.sizes _concat={_HELPERS}:concat_sizes
        _infer_state_dtype=layers.recurrent.stepping:output_dtype
        _reverse_seq=layers.recurrent.static:_reversed_steps""",
    "python.ops: check_ops numerics": "tf.debugging tf",
    "python.ops: control_flow_ops": """ops tf ops.control_flow.contexts generated
        ControlFlowContext=ops.control_flow.contexts:Context""",
    "python.ops: control_flow_util": f"IsInWhileLoop={_HELPERS}:is_in_while_loop",
    "python.ops: nccl_ops": "tf.contrib.nccl",
    "python.profiler: model_analyzer option_builder": "tf.profiler",
    "python: debug": "diagnostics.debugger",
    "python.tools: inspect_checkpoint": "diagnostics.checkpoints",
    "python.ops: functional_ops map_fn script_ops logging_ops tensor_array_ops template": "tf",
    "python.ops: custom_gradient gradients gradients_impl gradients_util unconnected_gradients": "tf",
    "python.ops: data_flow_ops io_ops parsing_ops partitioned_variables": "tf tf.io tf.contrib.staging",
    "python.ops: bitwise_ops": "tf.bitwise",
    "python.ops: image_ops image_ops_impl": "tf.image",
    "python.ops: init_ops": f"""variables.initializers tf tf.initializers
        identity_initializer=tf.initializers:identity _assert_float_dtype={_HELPERS}:assert_float_dtype""",
    "python.ops: linalg_ops": "tf.linalg tf",
    "python.ops: lookup_ops": "tf.contrib.lookup tf.lookup tf",
    "python.ops: metrics metrics_impl": "tf.metrics layers.metrics.state",
    "python.ops: random_ops stateless_random_ops": "tf tf.random",
    "python.ops: resources": _HELPERS,
    "python.ops: rnn_cell rnn_cell_impl": f"""tf.nn.rnn_cell layers.recurrent.linear layers.recurrent.cell
        layers.recurrent.sizes _concat={_HELPERS}:concat_sizes""",
    "python.ops: sets": "tf.sets",
    "python.ops: sparse_ops": """tf tf.sparse generated sparse_cross=tf.sparse:cross sparse_eye=tf.sparse:eye
        sparse_cross_hashed=tf.sparse:cross_hashed sparse_expand_dims=tf.sparse:expand_dims""",
    "python.ops: spectral_ops": "tf.spectral",
    "python.ops: state_ops variables resource_variable_ops": f"""variables tf generated
        VariableV1=tf:Variable BaseResourceVariable=variables:ResourceVariable
        is_resource_variable={_HELPERS}:is_resource_variable""",
    "python.ops: string_ops": "tf tf.strings string_format=tf.strings:format string_length=tf.strings:length",
    "python.ops: summary_ops_v2": "tf.contrib.summary",
    "python.ops: variable_scope": """tf variables variables.store variable=tf:Variable
        _VariableStore=variables.store:VariableStore
        _get_default_variable_store=variables:default_store
        _get_unique_variable_scope=variables.scope:unique_scope_name""",
    "python.ops: weights_broadcast_ops": "layers.weighting",
    "python.ops: gen_array_ops gen_control_flow_ops gen_data_flow_ops gen_image_ops gen_io_ops": GENERATED,
    "python.ops: gen_linalg_ops gen_logging_ops gen_math_ops gen_nn_ops": GENERATED,
    "python.ops: gen_random_ops gen_sparse_ops": GENERATED,
    "python.ops: gen_resource_variable_ops gen_state_ops gen_string_ops gen_bitwise_ops": GENERATED,
    "python.training: training_ops gen_training_ops": GENERATED,
    "python.ops.distributions: bernoulli beta categorical": "tf.distributions",
    "python.ops.distributions: dirichlet distribution exponential": "tf.distributions",
    "python.ops.distributions: gamma kullback_leibler laplace": "tf.distributions",
    "python.ops.distributions: multinomial normal student_t uniform": "tf.distributions",
    "python.ops.linalg: linalg": "tf.linalg",
    "python.ops.losses: losses losses_impl util": "tf.losses",
    "python.platform: app": "tf.app",
    "python.platform: flags": "tf.flags",
    "python.platform: gfile": "tf.gfile",
    "python.platform: googletest test": "tf.test",
    "python.platform: resource_loader": "tf.resource_loader",
    "python.platform: tf_logging": "tf.logging get_logger=tf:get_logger",
    "python.saved_model: builder builder_impl loader": "tf.saved_model",
    "python.saved_model: loader_impl simple_save utils utils_impl": "tf.saved_model",
    "python.saved_model: constants main_op": "tf.saved_model.*",
    "python.saved_model: signature_constants signature_def_utils tag_constants": "tf.saved_model.*",
    "python.summary: summary": "tf.summary",
    "python.summary: summary_iterator": "tf.train",
    "python.summary.writer: writer writer_cache": "tf.summary",
    "python.tools: freeze_graph": "saving.freezing",
    "python.training: adadelta adagrad adam ftrl gradient_descent momentum rmsprop": "tf.train",
    "python.training: optimizer": f"""tf.train _var_key={_HELPERS}:var_key
        _deduplicate_indexed_slices=training.optimizers.base:summed_by_index""",
    "python.training: basic_session_run_hooks checkpoint_management checkpoint_utils coordinator": "tf.train",
    "python.training: device_setter input learning_rate_decay monitored_session queue_runner": "tf.train",
    "python.training: queue_runner_impl server_lib session_manager session_run_hook supervisor": "tf.train",
    "python.training: sync_replicas_optimizer training training_util warm_starting_util": "tf.train",
    "python.training: saver": "tf.train saving.builder",
    "python.training: evaluation": "training.evaluation",
    "python.training: moving_averages": "training.moving_averages",
    "python.training: slot_creator": "training.slots",
    "python.util: compat": "tf.compat",
    "python.util: nest": "graph.nest",
    "python.util: function_utils": "platform.arguments",
    "python.util: tf_decorator": _HELPERS,
    "python.util: deprecation": f"""contrib.framework.deprecation deprecated_endpoints={_HELPERS}:marking
        deprecated_argument_lookup=graph:renamed""",
    "python.util: tf_export": f"tf_export={_HELPERS}:marking estimator_export={_HELPERS}:marking",
    "python.util: tf_inspect": "=inspect",
    "python.util: tf_contextlib": "=contextlib",
    "python.data.ops: dataset_ops iterator_ops readers": """tf.data DatasetV1=tf.data:Dataset
        DatasetV2=tf.data:Dataset""",
    "python.data.util: nest": "graph.nest",
    "python.estimator: estimator model_fn run_config training exporter": """tf.estimator
        estimator.estimator estimator.spec _TPUEstimatorSpec=estimator.tpu:TPUEstimatorSpec""",
    "python.estimator.canned: baseline dnn dnn_linear_combined linear parsing_utils": "tf.estimator",
    "python.estimator.export: export export_output": "tf.estimator.export",
    "python.estimator.inputs: numpy_io pandas_io": "tf.estimator.inputs",
    "python.feature_column: feature_column feature_column_lib feature_column_v2": """tf.feature_column
        estimator.columns.base estimator.columns.categorical estimator.columns.composed
        estimator.columns.encoded estimator.columns.layers estimator.columns.numeric""",
    "python: keras": "tf.keras",
    "python.keras: activations backend constraints initializers": "tf.keras.*",
    "python.keras.datasets: cifar10 cifar100 fashion_mnist mnist": "tf.keras.datasets.*",
    "python.keras: datasets layers losses models regularizers utils": "tf.keras.*",
    "contrib: keras": "tf.keras",
    "contrib.crf.python.ops: crf": "tf.contrib.crf",
    "contrib.framework.python: ops": "tf.contrib.framework",
    "contrib.framework.python.ops: variables": "tf.contrib.framework",
    "contrib.framework.python.ops: audio_ops": "ops.signal",
    "python.ops: gen_audio_ops": GENERATED,
    "contrib.framework.python: framework": "tf.contrib.framework",
    "contrib.framework.python.framework: checkpoint_utils tensor_util": "tf.contrib.framework",
    "contrib.layers.python: layers": "tf.contrib.layers",
    "contrib.layers.python.layers: initializers layers": "tf.contrib.layers",
    "contrib.layers.python.layers: normalization optimizers regularizers": "tf.contrib.layers",
    "contrib.layers.python.layers: utils": "tf.contrib.layers.utils",
    "contrib.learn.python: learn": "tf.contrib.learn",
    "contrib.learn.python.learn: monitored_session": "tf.train",
    "contrib.legacy_seq2seq.python.ops: seq2seq": "tf.contrib.legacy_seq2seq contrib.legacy_seq2seq.decoders",
    "contrib.losses.python.losses: loss_ops": "tf.contrib.losses",
    "contrib.metrics.python.ops: metric_ops": "tf.contrib.metrics",
    "contrib.opt.python.training: external_optimizer weight_decay_optimizers": "tf.contrib.opt",
    "contrib.rnn.python.ops: core_rnn_cell rnn_cell": "tf.contrib.rnn layers.recurrent.linear",
    "contrib.rnn.python.ops: lstm_ops gru_ops rnn": "tf.contrib.rnn layers.recurrent.linear",
    "contrib.seq2seq.python.ops: attention_wrapper": """tf.contrib.seq2seq contrib.seq2seq.attention
        contrib.seq2seq.monotonic contrib.seq2seq.wrapper
        _maybe_mask_score=contrib.seq2seq.attention:mask_score
        _monotonic_probability_fn=contrib.seq2seq.monotonic:monotonic_probability""",
    "contrib.seq2seq.python.ops: beam_search_decoder beam_search_ops": "contrib.seq2seq.beam_search",
    "contrib.seq2seq.python.ops: basic_decoder decoder helper loss": """tf.contrib.seq2seq
        layers.recurrent.sizes _unstack_ta=contrib.seq2seq.helpers:unstacked""",
    "contrib.slim.python: slim": "tf.contrib.slim",
    "contrib.training.python.training: evaluation hparam training": "tf.contrib.training",
    "contrib.tpu.python.tpu: tpu_config tpu_estimator tpu_optimizer": "tf.contrib.tpu",
}
