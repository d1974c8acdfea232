"""`help` shows the real signature of the most used names, and what each argument means."""

import functools
import inspect
import re

import pytest
import tensorflow as tf

NAMES = """
Session placeholder global_variables_initializer reduce_mean reshape concat train.AdamOptimizer
variable_scope matmul reduce_sum Variable train.Saver nn.relu get_variable cast shape transpose constant
summary.FileWriter summary.scalar nn.softmax square zeros trainable_variables expand_dims name_scope
gradients nn.conv2d argmax constant_initializer sqrt nn.dropout stack summary.merge_all log ones exp
set_random_seed get_collection maximum device random_uniform squeeze equal nn.sigmoid abs split
summary.histogram reduce_max gather random_normal control_dependencies sigmoid clip_by_value
global_variables minimum ones_like nn.bias_add multiply nn.embedding_lookup assign Graph where zeros_like
clip_by_global_norm add_n tanh range tile group one_hot train.get_checkpoint_state nn.l2_loss
get_variable_scope nn.sigmoid_cross_entropy_with_logits train.latest_checkpoint cond
train.GradientDescentOptimizer stop_gradient app.run slice layers.dense convert_to_tensor to_float
get_default_graph nn.softmax_cross_entropy_with_logits pow nn.max_pool
nn.sparse_softmax_cross_entropy_with_logits train.RMSPropOptimizer add identity zeros_initializer
truncated_normal_initializer pad nn.moments nn.tanh random_normal_initializer train.exponential_decay
truncated_normal summary.image less contrib.layers.xavier_initializer nn.dynamic_rnn unstack div
"""


@pytest.mark.parametrize("name", NAMES.split())
def test_every_argument_is_explained(name):
    function = functools.reduce(getattr, name.split("."), tf)
    parameters, text = inspect.signature(function).parameters, inspect.getdoc(function)
    assert text and "args" not in parameters
    words = set(re.findall(r"\w+", text)) | {"name", "_sentinel", "unknown"}
    assert [each for each in parameters if each not in words] == []
