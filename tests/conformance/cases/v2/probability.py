"""What TensorFlow Probability leans on, besides tf.compat.v2."""

import numpy as np
import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as tf
from probe import data, names, raises, show

linalg = tf.linalg


def case_operators_read_their_variables_at_each_use():
    tf.enable_v2_behavior()
    vector, matrix = tf.Variable([1.0, 2.0], name="vector"), tf.Variable(data(2, 2), name="matrix")
    diagonal = linalg.LinearOperatorDiag(vector)
    operators = [
        diagonal,
        linalg.LinearOperatorScaledIdentity(2, vector),
        linalg.LinearOperatorFullMatrix(matrix),
        linalg.LinearOperatorLowerTriangular(matrix),
        linalg.LinearOperatorLowRankUpdate(diagonal, matrix),
        linalg.LinearOperatorHouseholder(vector),
        linalg.LinearOperatorToeplitz(vector, vector),
        linalg.LinearOperatorBlockDiag([linalg.LinearOperatorDiag(vector[:1] + 0), linalg.LinearOperatorDiag([3.0])]),
    ]
    vector.assign([3.0, 4.0])
    for operator in operators:
        with tf.GradientTape() as tape:
            y = operator.matvec(tf.constant([1.0, 2.0])) + operator.solvevec(tf.ones([2]))
        print(operator.name, isinstance(operator, tf.Module), sorted(names(operator.trainable_variables)))
        for value in (y, operator.to_dense(), *tape.gradient(y, [vector, matrix], unconnected_gradients="zero")):
            show("value", tf.convert_to_tensor(value))


def case_a_diagonal_operator_adds_few_ops():
    operator = linalg.LinearOperatorDiag(v1.placeholder(tf.float32, [3, 2]))
    operator.batch_shape_tensor(), operator.range_dimension_tensor(), operator.tensor_rank_tensor()
    operator.matvec([1.0, 2.0])
    print(names(v1.get_default_graph().get_operations()))


def case_a_concrete_function_describes_its_results():
    traced = tf.function(lambda x: {"a": x, "b": (tf.size(x), None)}).get_concrete_function(tf.TensorSpec([2, 3]))
    print(sorted(tf.nest.map_structure(str, traced.output_shapes).items()), sorted(traced.output_dtypes.items()))


def case_deserialize_keras_object():
    find = tf.keras.utils.deserialize_keras_object
    known = {"Scale": tf.initializers.Constant, "exp": np.exp}
    print(find(None), find("exp", known) is np.exp, find("exp", known, {"exp": np.log}) is np.log)
    print(find("Scale", known).value, find({"class_name": "Scale", "config": {"value": 3}}, known).value)
    raises("unknown", lambda: find("sin", known, None, "curve"), "Unknown curve")
