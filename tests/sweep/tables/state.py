import numpy as np
import tensorflow as tf

from tests.sweep import DTYPE, const, given, indices, nonzero, raw, sweep

TYPES = ("float32", "float64", "float16", "int32", "int64")


def both_kinds(name, function, cases, **options):
    """Rows that call `function` with a new variable of shape [4, 3], once of each kind."""
    for use_resource in (False, True):

        def with_variable(dtype, *args, use_resource=use_resource):
            start = np.arange(-50, 70, 10).reshape(4, 3).astype(tf.as_dtype(dtype).as_numpy_dtype)
            return tf.convert_to_tensor(function(tf.Variable(start, use_resource=use_resource), *args))

        label = name + "_resource" * use_resource
        sweep(label, with_variable, [(DTYPE, *case) for case in cases], **dict({"gradients": 0}, **options))


def ints(*values):
    return given(np.array(values, np.int32))


WHOLE = [([4, 3],), ([3],)]
ROWS = [
    (ints(3, 0, 3, 3), nonzero([4, 3])),
    (given(np.array([[1], [2]], np.int64)), nonzero([2, 1, 3])),
    (const(2), nonzero([3])),
    (ints(0, 1), nonzero([])),
    (ints(4), nonzero([1, 3])),
    (ints(0, 1), nonzero([2, 2])),
]
POINTS = [
    (ints([0, 1], [3, 2], [0, 1]), [3]),
    (ints([2], [0]), [2, 3]),
    (ints([0, 3]), [1]),
    (ints([0]), [2, 3]),
]

for name in ("assign", "assign_add", "assign_sub"):
    both_kinds(name, getattr(tf, name), WHOLE, dtypes=TYPES)
for name in ("update", "add", "sub", "mul", "div", "min", "max"):
    both_kinds("scatter_" + name, getattr(tf, "scatter_" + name), ROWS, dtypes=("float32", "int32"))
for name in ("update", "add", "sub"):
    both_kinds("scatter_nd_" + name, getattr(tf, "scatter_nd_" + name), POINTS, dtypes=("float32", "int64"))
both_kinds("batch_scatter_update", tf.batch_scatter_update, [(ints([0], [2], [1], [1]), [4, 1])], ops=False)
both_kinds("slice_assign", lambda v, x: v[::-2, 1:].assign(x), [([2, 2],), ([2],)], dtypes=TYPES)
both_kinds("variable_gather", tf.gather, [(indices([2, 3], 4),), (ints(-1),)], gradients=1)
both_kinds("is_variable_initialized", tf.is_variable_initialized, [()])


def resource(shape=None):
    return tf.Variable(np.arange(12.0).reshape(4, 3), use_resource=True, shape=shape)


sweep("resource_gather_nd", lambda at: resource().gather_nd(at), [ints([0, 1], [3, 2]), ints([2], [2])])
sweep(
    "ResourceGather",
    lambda at: raw("ResourceGather", dtype=tf.float64, batch_dims=1)(resource().handle, at),
    [indices([4, 2], 3)],
    gradients=0,
)
sweep("VariableShape", lambda: raw("VariableShape")(resource([None, 3]).handle), [()], gradients=0)


def temporary(x):
    scratch = raw("TemporaryVariable", shape=[2], dtype=x.dtype)()
    total = tf.assign_add(tf.assign(scratch, x), x)
    return raw("DestroyTemporaryVariable", var_name=scratch.op.name)(total)


def destroyed(times):
    variable = resource()
    done = tf.no_op()
    for _ in range(times):
        with tf.control_dependencies([done]):
            done = raw("DestroyResourceOp", ignore_lookup_error=False)(variable.handle)
    with tf.control_dependencies([done]):
        return variable.is_initialized()


sweep("TemporaryVariable", temporary, [[2]], gradients=0)
sweep("DestroyResourceOp", destroyed, [1, 2], gradients=0)


def first_kind_of_variable(value):
    return tf.assign(raw("Variable")(shape=[2, 3], dtype=value.dtype), value) + 0


sweep("Variable", first_kind_of_variable, [[2, 3]], gradients=0)
