"""The graphs of tf.contrib.cudnn_rnn. 1.15.5 cannot run them on a CPU: tests/contrib checks their numbers."""

import inspect

import tensorflow as tf
from probe import data, names, raises
from tensorflow.contrib import cudnn_rnn
from tensorflow.contrib.cudnn_rnn.python.layers import cudnn_rnn as layers
from tensorflow.contrib.cudnn_rnn.python.ops import cudnn_rnn_ops

KINDS = ("CudnnLSTM", "CudnnGRU", "CudnnRNNTanh", "CudnnRNNRelu")


def show_cudnn_ops():
    for op in tf.get_default_graph().get_operations():
        if op.type.startswith("Cudnn"):
            attrs = [(name, op.get_attr(name)) for name in sorted(op.node_def.attr) if name not in ("T", "S")]
            print(op.name, op.type, len(op.inputs), attrs, [str(tensor.shape) for tensor in op.outputs[:5]])


def case_cudnn_modules_import_without_a_gpu():
    print(cudnn_rnn_ops.CUDNN_RNN_UNIDIRECTION, cudnn_rnn_ops.CUDNN_RNN_BIDIRECTION)
    print(layers.CudnnLSTM.__name__, layers.CudnnGRU.__name__)
    print([name for name in dir(cudnn_rnn) if name.startswith("Cudnn")])
    for module in (layers, cudnn_rnn_ops):
        print([(name, getattr(module, name)) for name in dir(module) if name.startswith("CUDNN")])
    for name in dir(cudnn_rnn_ops):
        if name.startswith("cudnn_"):
            print(name, list(inspect.signature(getattr(cudnn_rnn_ops, name)).parameters))


def case_cudnn_gru_builds_its_graph():
    layer = cudnn_rnn.CudnnGRU(1, 4)
    outputs, state = layer(tf.constant(data(5, 2, 3)))
    print(outputs.shape.as_list(), [part.shape.as_list() for part in state])
    print(names(tf.trainable_variables()))


def case_layers_have_their_variables_keys_and_seeds():
    for kind in KINDS:
        for direction in ("unidirectional", "bidirectional"):
            with tf.Graph().as_default(), tf.variable_scope("model"):
                tf.set_random_seed(3)
                layer = getattr(cudnn_rnn, kind)(2, 4, direction=direction, dropout=0.25)
                outputs, state = layer(tf.placeholder(tf.float32, [None, None, 3]))
                print(tf.random_uniform([]).op.inputs[0].op.inputs[0].op.get_attr("seed2"))
                print(outputs.name, outputs.shape, [str(part.shape) for part in state], layer.state_shape(7))
                print(names(layer.variables), layer.kernel.shape, layer.saveable.name)
                print(names(layer.saveable.specs), layer.canonical_weight_shapes)
                print(layer.canonical_bias_shapes, layer.rnn_mode, layer.input_size, layer.num_dirs)
                tf.gradients(outputs, layer.trainable_variables)
                show_cudnn_ops()


def case_scopes_share_a_layer_and_its_saveable():
    x = tf.zeros([5, 2, 3])
    for reuse in (False, True):
        with tf.variable_scope("model", reuse=reuse):
            layer = cudnn_rnn.CudnnLSTM(1, 4, name="encoder")
            layer(x)
            print(names(layer.trainable_variables), layer.saveable is None)
    layer = cudnn_rnn.CudnnLSTM(1, 4)
    layer.build([5, 2, 3])
    print(names(tf.global_variables()))
    print([names(saveable.specs) for saveable in tf.get_collection(tf.GraphKeys.SAVEABLE_OBJECTS)])
    tf.train.Saver()
    print(tf.get_static_value(tf.get_default_graph().get_tensor_by_name("save/SaveV2/tensor_names:0")).tolist())


def case_functions_choose_the_version_of_each_op():
    x, h, c = (tf.placeholder(tf.float32, shape) for shape in ([5, 2, 3], [1, 2, 2], [1, 2, 4]))
    params = tf.placeholder(tf.float32, [None])
    results = [
        cudnn_rnn_ops.cudnn_lstm(x, h, c, params, True, num_proj=2),
        cudnn_rnn_ops.cudnn_gru(x, h, params, True, sequence_lengths=[5, 1]),
        cudnn_rnn_ops.cudnn_rnn_tanh(x, h, params, True, time_major=False),
        cudnn_rnn_ops.cudnn_rnn_relu(x, h, params, True, "auto_select", seed=4),
        cudnn_rnn_ops.CudnnGRU(1, 2, 3)(x, input_h=h, params=params, is_training=True),
        tf.raw_ops.CudnnRNNV2(input=x, input_h=c, input_c=c, params=params),
    ]
    for result in results:
        print(len(result), [str(grad.shape) for grad in tf.gradients(result[0], [x, params])])
    for num_proj in (None, 2):
        model = cudnn_rnn_ops.CudnnLSTM(2, 4, 3, num_proj=num_proj)
        print(model.params_size().shape, model.canonical_to_params(*model.params_to_canonical(params)).shape)
    show_cudnn_ops()


def case_mistakes():
    x = tf.zeros([5, 2, 3])
    raises("direction", lambda: cudnn_rnn.CudnnGRU(1, 4, direction="both"), "Invalid direction")
    raises("input mode", lambda: cudnn_rnn.CudnnGRU(1, 4, "skip"), "Invalid input_mode")
    raises("dtype", lambda: cudnn_rnn.CudnnGRU(1, 4, dtype=tf.int32), "Only support")
    raises("rank", lambda: cudnn_rnn.CudnnGRU(1, 4)(x[0]), "3 dims")
    raises("depth", lambda: cudnn_rnn.CudnnGRU(1, 4)(tf.placeholder(tf.float32, [5, 2, None])))
    raises("unbuilt", lambda: cudnn_rnn.CudnnGRU(1, 4).input_size)
    raises("unbuilt shapes", lambda: cudnn_rnn.CudnnGRU(1, 4).canonical_weight_shapes)
    raises("list", lambda: cudnn_rnn.CudnnGRU(1, 4)(x, initial_state=[x]), "expecting tuple")
    raises("inference", lambda: tf.gradients(cudnn_rnn.CudnnGRU(1, 4)(x, training=False)[0], x), "is_training")
