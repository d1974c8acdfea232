"""Odd corners of variables, scopes, getters, creators and templates."""

import functools
import threading

import numpy as np
import tensorflow as tf
from probe import names, raises, show

HALVES = tf.fixed_size_partitioner(2)


def initial(fetches):
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        return sess.run(fetches)


def enter(*args, **kwargs):
    with tf.variable_scope(*args, **kwargs) as scope:
        return scope


def outcome(label, action):
    try:
        print(label, action())
    except Exception as error:
        print(label, "raises", type(error).__name__)


def tracing_getter(label):
    def custom_getter(getter, name, *args, **kwargs):
        print(label, name, kwargs["reuse"])
        return getter(name, *args, **kwargs)

    return custom_getter


def tracing_creator(next_creator, **kwargs):
    print("creator", kwargs["name"], kwargs["dtype"], kwargs["trainable"], kwargs["collections"])
    return next_creator(**kwargs)


def case_reuse_of_every_pair_of_scopes():
    modes = (None, False, True, tf.AUTO_REUSE)
    for outer in modes:
        with tf.variable_scope("outer", reuse=outer):
            print(outer, [enter("inner", reuse=inner).reuse for inner in modes])
        captured = enter("captured", reuse=outer)
        with tf.variable_scope("elsewhere", reuse=True):
            print(outer, [enter(captured, reuse=inner).reuse for inner in modes])


def case_other_values_of_reuse():
    for reuse in (0, 1, np.True_, "yes", tf.constant(True)):
        raises("refused", lambda: tf.variable_scope("a", reuse=reuse), "reuse parameter")
    with tf.variable_scope(tf.VariableScope(None, "b")):
        print(tf.get_variable("w", [1]) is tf.get_variable("w"))


def case_a_jump_works_on_a_copy():
    captured = enter("a")
    with tf.variable_scope(captured) as inside:
        inside.reuse_variables()
        inside.set_dtype(tf.int32)
        print(inside is captured, captured.reuse, captured.dtype.name, tf.get_variable_scope() is inside)
    captured.reuse_variables()
    print(enter(captured).reuse, enter(captured, reuse=False).reuse, enter("a").reuse)
    with tf.variable_scope("b", reuse=True) as scope:
        scope._reuse = False
        print(tf.get_variable("w", []).name)


def case_one_context_object_entered_twice():
    by_name, by_default = tf.variable_scope("a"), tf.variable_scope(None, "d")
    for _ in range(2):
        for context in (by_name, by_default):
            with context as scope:
                print(scope.name, scope.original_name_scope, tf.no_op().name)


def case_the_root_scope_lists_everything():
    tf.get_variable("a/w", [])
    tf.Variable(1.0, name="v")
    print(names(tf.get_variable_scope().global_variables()), enter("b").trainable_variables())


def case_a_scope_that_is_never_left():
    tf.variable_scope("forever").__enter__()
    print(tf.get_variable("w", []).name)


def case_empty_names():
    with tf.variable_scope("a"):
        with tf.variable_scope("") as scope:
            print(
                repr(scope.name),
                repr(scope.original_name_scope),
                tf.get_variable("w", []).name,
                tf.no_op().name,
            )
        outcome("variable", lambda: tf.get_variable("", []).name)
        outcome("default", lambda: [enter(None, "").name for _ in range(2)])
        outcome("none", lambda: tf.get_variable(None, []))
    outcome("root variable", lambda: tf.get_variable("", []).name)
    outcome("root none", lambda: tf.get_variable(None, []).name)
    outcome("plain", lambda: tf.Variable(1, name="").name)
    outcome("colon", lambda: tf.get_variable("w:0", []).name)
    outcome("underscore", lambda: tf.get_variable("_w", []).name)
    outcome("case", lambda: names([tf.get_variable("K", []), tf.get_variable("k", [])]))


def case_values_choose_the_graph():
    other = tf.Graph()
    with other.as_default():
        x = tf.constant(1.0)
    with tf.variable_scope("a", values=[x]):
        print(tf.get_variable("w", []).graph is other)
    with tf.variable_op_scope([x], None, "old") as scope:
        print(scope.name, tf.get_default_graph() is other)
    print(tf.Variable(x).graph is other, tf.global_variables())
    raises("two graphs", lambda: enter("b", values=[x, tf.constant(1.0)]), "same graph")


def case_default_initializers_and_scope_dtype():
    for dtype in (tf.float16, tf.float64, tf.int8, tf.uint8, tf.int64, tf.bool, tf.string, tf.complex64):
        outcome(dtype.name, lambda: tf.get_variable(dtype.name, [1], dtype))
    show("zeros", initial(tf.global_variables("int64|bool")))
    with tf.variable_scope("a", dtype=tf.float64), tf.variable_scope("b"):
        print(tf.get_variable("w", []), tf.get_variable("c", initializer=1.0))
    for index, dtype in enumerate(("int32", np.float64, tf.as_dtype("float32_ref"))):
        outcome("spelling", lambda: tf.get_variable("s%d" % index, [], dtype))


def case_initializers_of_every_form():
    forms = {
        "class": dict(shape=[1], initializer=tf.ones_initializer),
        "function": dict(shape=[1], initializer=lambda shape, dtype, partition_info: tf.ones(shape, dtype)),
        "keywords": dict(shape=[1], initializer=lambda shape, **kwargs: np.ones(shape)),
        "too_few": dict(shape=[1], initializer=lambda shape, dtype: tf.ones(shape)),
        "no_arguments": dict(initializer=lambda: [1, 2]),
        "no_arguments_shape": dict(shape=[2], initializer=lambda: [1, 2]),
        "no_arguments_partial": dict(shape=[None], initializer=lambda: [1, 2]),
        "partial": dict(initializer=functools.partial(tf.ones, [3])),
        "other_shape": dict(shape=[1], initializer=lambda *args, **kwargs: tf.ones([5])),
        "other_dtype": dict(shape=[1], initializer=lambda *args, **kwargs: tf.ones([1], tf.int32)),
        "array": dict(initializer=np.ones(2)),
        "array_dtype": dict(initializer=np.ones(2), dtype=tf.float32),
        "int_as_float": dict(initializer=1, dtype=tf.float32),
        "value_and_shape": dict(shape=[], initializer=1.0),
        "no_shape": dict(),
        "unknown_size": dict(shape=[None, 2]),
        "unvalidated": dict(shape=[None], validate_shape=False),
        "unvalidated_known": dict(shape=[2], validate_shape=False),
        "int_shape": dict(shape=3),
        "float_shape": dict(shape=[2.0]),
        "negative": dict(shape=[-1]),
        "empty": dict(shape=[0, 2]),
        "tensor_shape": dict(shape=tf.constant([2])),
        "tensor_size": dict(shape=[tf.constant(2)]),
        "dimension": dict(shape=[tf.Dimension(2), np.int64(3)]),
    }
    for name, keywords in forms.items():
        outcome(name, lambda: tf.get_variable(name, **keywords))
    with tf.variable_scope("a", initializer=[1.0, 2.0]):
        outcome("scope value", lambda: tf.get_variable("w", dtype=tf.int32))
        outcome("scope value and shape", lambda: tf.get_variable("x", [2]))


def case_sharing_a_variable_made_from_a_value():
    with tf.variable_scope("a", reuse=tf.AUTO_REUSE):
        first = tf.get_variable("w", initializer=[1, 2])
        outcome("same call", lambda: tf.get_variable("w", initializer=[1, 2]) is first)
        outcome("with dtype", lambda: tf.get_variable("w", dtype=tf.int32, initializer=[3]) is first)
        outcome("other kind", lambda: tf.get_variable("w", dtype=tf.int32, use_resource=True) is first)


def case_shape_keyword():
    for use_resource in (False, True):
        make = functools.partial(tf.Variable, use_resource=use_resource)
        outcome("partial", lambda: make([1, 2], shape=[None]))
        outcome("unknown", lambda: make([1, 2], shape=tf.TensorShape(None)))
        outcome("wrong", lambda: make([1, 2], shape=[3]))
        outcome("unvalidated", lambda: make([1, 2], validate_shape=False))
        outcome("expected", lambda: make([1, 2], expected_shape=[5]))
        outcome("fed", lambda: make(tf.placeholder(tf.int32, [None])))
        outcome("fed with shape", lambda: make(tf.placeholder(tf.int32, [None]), shape=[2]))
        loose = make([1, 2], shape=[None])
        outcome("set_shape", lambda: (loose.set_shape([2]), loose.shape, loose.value().shape))


def case_python_protocols():
    for use_resource in (False, True):
        v = tf.Variable([1.0], use_resource=use_resource)
        outcome("bool", lambda: bool(v))
        outcome("len", lambda: len(v))
        outcome("float", lambda: float(v))
        outcome("in", lambda: (v in [v], v in {1}, v != v))
        outcome("array times", lambda: (np.ones(1, np.float32) * v).name)
        outcome("numpy", lambda: v.numpy())
        outcome(
            "ref", lambda: (v.experimental_ref() == v.experimental_ref(), v.experimental_ref().deref() is v)
        )
        outcome("sparse_read", lambda: v.sparse_read([0]).name)
        outcome("set trainable", lambda: setattr(v, "trainable", False))
        outcome("format", lambda: "{} {}".format(type(v).__name__, hasattr(v, "handle")))
        outcome("write", lambda: (v.assign([2.0]).shape, v.assign([2.0]).device, v.assign([2.0]).op.type))


def case_subclasses_are_ordinary_classes():
    class Wrapper(tf.Variable):
        def __init__(self, inner):
            self.inner = inner

        @property
        def shape(self):
            return self.inner.shape

    class Counted(type(tf.Variable(0, name="sample"))):
        def twice(self):
            return self * 2

    with tf.variable_creator_scope(tracing_creator):
        wrapper, counted = Wrapper(tf.constant([1])), Counted(4, name="counted")
    print(isinstance(wrapper, tf.Variable), wrapper.get_shape(), counted, names(tf.global_variables()))
    show("twice", initial(counted.twice()))
    for member in ("name", "dtype", "op", "trainable", "initializer"):
        outcome(member, lambda: getattr(wrapper, member))
    outcome("assign", lambda: wrapper.assign(1))
    outcome("value", wrapper.value)


def case_the_default_kind_can_be_switched():
    print(tf.resource_variables_enabled())
    tf.enable_resource_variables()
    print(tf.Variable(1, name="a"), tf.get_variable("b", []), tf.Variable(1, name="c", use_resource=False))
    print(tf.resource_variables_enabled(), tf.train.create_global_step())
    tf.disable_resource_variables()
    print(tf.Variable(1, name="d"), tf.compat.v2.Variable(1, name="e"))
    outcome("v2 collections", lambda: tf.compat.v2.Variable(1, collections=[]))
    v2 = tf.compat.v2.VariableAggregation.SUM
    print(tf.Variable(1, aggregation=v2).aggregation, v2 == tf.VariableAggregation.SUM)
    print(tf.Variable(1, aggregation=2, synchronization=2).aggregation, tf.Variable(1, trainable=0).trainable)
    print(tf.Variable(1, synchronization=tf.VariableSynchronization.ON_READ, trainable=True).trainable)


def case_nested_getters_run_inside_out():
    with tf.variable_scope("a", custom_getter=tracing_getter("outer")) as a:
        with tf.variable_scope("b", custom_getter=tracing_getter("inner")) as b:
            tf.get_variable("w", [])
            tf.get_variable("own", [], custom_getter=tracing_getter("own"))
    with tf.variable_scope(b, reuse=True, custom_getter=tracing_getter("added")):
        tf.get_variable("w")
    with tf.variable_scope("c", custom_getter=tracing_getter("left behind")), tf.variable_scope(a) as scope:
        tf.get_variable("x", [])
        scope.set_custom_getter(None)
        tf.get_variable("y", [])


def case_getter_signatures():
    def positional(getter, name, shape, dtype, initializer, **kwargs):
        return getter(name + "_p", shape, dtype, initializer, None, False, False)

    def before_constraints(
        getter, name, shape, dtype, initializer, regularizer, reuse, trainable, collections, caching_device,
        partitioner, validate_shape, use_resource, synchronization, aggregation,
    ):  # fmt: skip
        return getter(name, shape)

    def misnamed(true_getter, *args, **kwargs):
        return true_getter(*args, **kwargs)

    getters = {
        "positional": positional,
        "old": before_constraints,
        "misnamed": misnamed,
        "unknown_keyword": lambda getter, **kwargs: getter(extra=1, **kwargs),
        "twice": lambda getter, **kwargs: [getter(**kwargs), getter(**kwargs)],
        "bare_twice": lambda getter, name, **kwargs: getter(name, [2]) is getter(name),
        "forced_reuse": lambda getter, **kwargs: getter(**dict(kwargs, reuse=True)),
        "nothing": lambda getter, **kwargs: None,
        "name_scope": lambda getter, **kwargs: tf.no_op(name="inside").name,
        "text": "getter",
    }
    with tf.variable_scope("a"):
        for name, getter in getters.items():
            outcome(name, lambda: tf.get_variable(name, [1], custom_getter=getter))
    with tf.variable_scope("b", custom_getter=misnamed), tf.variable_scope("c", custom_getter=misnamed):
        outcome("misnamed but nested", lambda: tf.get_variable("w", [1]))
    print(names(tf.trainable_variables()))


def case_getter_sees_the_whole_and_creator_sees_the_parts():
    def regularizer(part):
        print("regularizer", part.name)
        return tf.reduce_sum(part)

    with tf.variable_scope("a", custom_getter=tracing_getter("getter"), partitioner=HALVES):
        with tf.variable_creator_scope(tracing_creator):
            table = tf.get_variable("t", [3, 2], regularizer=regularizer, collections=["mine"])
            tf.get_local_variable("l", [2])
            raises("old", lambda: tf.create_partitioned_variables([4], [2], tf.ones([4])), "custom getter")
    print([part._save_slice_info.spec for part in table], names(tf.get_collection("regularization_losses")))


def case_initializers_learn_where_their_part_lies():
    def offsets(shape, dtype, partition_info):
        info = partition_info
        print(
            shape,
            info
            and (info.full_shape, info.var_offset, info.single_offset(shape), info.single_slice_dim(shape)),
        )
        return tf.zeros(shape, dtype)

    tf.get_variable("whole", [2], initializer=offsets)
    tf.get_variable("t", [2, 5], initializer=offsets, partitioner=tf.fixed_size_partitioner(3, axis=1))


def case_partitioners_that_go_wrong():
    answers = {"zero": [0, 1], "short": [2], "many": [5, 1], "number": 2, "tuple": (2, 1), "one": [1, 1]}
    for name, answer in answers.items():
        outcome(name, lambda: names(tf.get_variable(name, [4, 2], partitioner=lambda shape, dtype: answer)))
    outcome("not callable", lambda: tf.get_variable("a", [4], partitioner=2))
    outcome("no shape", lambda: tf.get_variable("b", partitioner=HALVES))
    outcome("scalar shape", lambda: tf.get_variable("c", tf.TensorShape([]), partitioner=HALVES))
    outcome("scalar tuple", lambda: tf.get_variable("d", (), partitioner=HALVES))
    outcome("array", lambda: tf.get_variable("e", initializer=np.ones(4), partitioner=HALVES))
    outcome(
        "array and shape", lambda: list(tf.get_variable("e", [4], initializer=np.ones(4), partitioner=HALVES))
    )
    outcome("ints", lambda: tf.get_variable("f", initializer=tf.range(4), partitioner=HALVES).dtype)
    outcome("axis", lambda: tf.get_variable("g", [4], partitioner=tf.fixed_size_partitioner(2, 1)))
    outcome(
        "last axis", lambda: len(tf.get_variable("h", [1, 4], partitioner=tf.fixed_size_partitioner(2, -1)))
    )
    outcome("bytes", lambda: tf.variable_axis_size_partitioner(0))
    outcome("strings", lambda: tf.variable_axis_size_partitioner(40)(tf.TensorShape([9]), tf.string))
    outcome("min max", lambda: tf.min_max_variable_partitioner(9, 0, 20)(tf.TensorShape([7]), tf.string))
    outcome("slicing", lambda: tf.create_partitioned_variables([4], [2, 1], tf.ones_initializer()))


def case_sharing_partitioned_variables():
    table = tf.get_variable("t", [4], partitioner=HALVES)
    with tf.variable_scope("", reuse=tf.AUTO_REUSE):
        outcome("auto", lambda: tf.get_variable("t", [4], partitioner=HALVES) is table)
        outcome("auto alone", lambda: tf.get_variable("t", [4]))
        outcome("other count", lambda: tf.get_variable("t", [4], partitioner=tf.fixed_size_partitioner(4)))
        outcome("other dtype", lambda: tf.get_variable("t", [4], tf.int32, partitioner=HALVES))
        tf.get_variable("u/part_0", [2])
        outcome("half made", lambda: tf.get_variable("u", [4], partitioner=HALVES))
        tf.get_variable("u/part_1", [2])
        outcome("adopted", lambda: names(tf.get_variable("u", [4], partitioner=HALVES)))
    with tf.variable_scope("", reuse=True):
        outcome("no shape", lambda: tf.get_variable("t", partitioner=HALVES))
        raises(
            "missing",
            lambda: tf.get_variable("x", [4], partitioner=HALVES),
            "PartitionedVariable x does not exist",
        )
    for reuse in (None, True):
        print(
            names(tf.create_partitioned_variables([2, 3], [1, 2], tf.ones([2, 3]), name="old", reuse=reuse))
        )


def case_creators_unwind_and_pass_unknown_keywords_on():
    def failing(next_creator, **kwargs):
        raise KeyError("stop")

    def showing(next_creator, extra=None, **kwargs):
        print(extra, kwargs.get("aggregation"), len(kwargs))
        return next_creator(**kwargs)

    def fail():
        with tf.variable_creator_scope(failing):
            tf.get_variable("w", [])

    raises("failing", fail)
    print(tf.get_variable("w", []).name)
    with tf.variable_creator_scope(showing):
        tf.Variable(1, aggregation=None)
        with tf.variable_creator_scope(
            lambda next_creator, **kwargs: next_creator(initial_value=2, extra="e")
        ):
            print(tf.Variable(1.0, name="dropped"))
        with tf.variable_creator_scope(lambda next_creator, **kwargs: next_creator(1.0)):
            raises("positional", lambda: tf.Variable(1.0))
        with tf.variable_scope("", reuse=True):
            tf.get_variable("w")
    with tf.variable_creator_scope(lambda next_creator, **kwargs: next_creator(collections=["x"], **kwargs)):
        tf.compat.v2.Variable(1, name="v2")
    print(tf.get_collection("x"))
    with tf.variable_creator_scope(lambda next_creator, **kwargs: tf.ones([2])):
        outcome("tensor", lambda: tf.get_variable("r", [2], regularizer=tf.reduce_sum).name)


def case_templates_with_getters_and_creators():
    def model():
        return tf.get_variable("w", []), tf.get_local_variable("l", []), tf.Variable(0, trainable=False)

    late = tf.make_template("late", model, custom_getter_=tracing_getter("late"))
    early = tf.make_template("early", model, create_scope_now_=True, custom_getter_=tracing_getter("early"))
    print(early.variable_scope.name, repr(early.variable_scope.original_name_scope), early.variables)
    outer = tf.variable_scope("a", custom_getter=tracing_getter("a"))
    with tf.variable_creator_scope(tracing_creator), outer:
        for template in (late, early, late, early):
            print(names(template()))
    print(names(late.variables), names(late.non_trainable_weights), names(late.trainable_weights))
    print(late.func is model, names(late.local_variables), late.var_scope is late.variable_scope)


def case_templates_that_fail_or_recur():
    def flaky():
        calls.append(tf.get_variable_scope().reuse)
        variable = tf.get_variable("w%d" % len(calls), [])
        if len(calls) == 1:
            raise KeyError("stop")
        return variable

    calls = []
    template = tf.make_template("flaky", flaky)
    raises("first", template, "stop", "originally defined at")
    print(template.variables, template().name, calls)
    deep = tf.make_template("deep", lambda n: [tf.get_variable("w", [])] + (deep(n - 1) if n else []))
    print(names(deep(2)))
    with tf.variable_scope("a", reuse=True):
        raises(
            "first call while reusing",
            tf.make_template("t", lambda: tf.get_variable("w", [])),
            "does not exist",
        )
    root = tf.make_template("", lambda: tf.get_variable("top", []))
    print(root().name, root().name, repr(root.variable_scope_name))


def case_threads_count_default_names_apart():
    graph = tf.get_default_graph()

    def work():
        with graph.as_default(), tf.variable_scope(None, "layer") as scope:
            print(scope.name, scope.original_name_scope, scope.reuse)
            raises("same variable", lambda: tf.get_variable("w", []), "already exists")

    with tf.variable_scope(None, "layer"):
        tf.get_variable("w", [])
    tf.get_variable_scope().reuse_variables()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def case_devices():
    def by_type(op):
        return "/job:ps" if op.type in ("VariableV2", "VarHandleOp") else "/job:worker"

    for use_resource in (False, True):
        with tf.device(by_type), tf.variable_scope(None, "net", use_resource=use_resource):
            v = tf.get_variable("w", [2], regularizer=tf.nn.l2_loss)
            plain = tf.Variable(1.0)
            made = [v, v.initializer, v.initial_value, plain.initial_value, v.value(), v.read_value(), v + 1]
            made += [v.assign_add([1.0, 1.0]), tf.get_collection("regularization_losses")[-1]]
            with tf.colocate_with(v):
                made.append(tf.Variable(1.0))
        print([item.device for item in made])


def case_a_finalized_graph_still_shares():
    v = tf.get_variable("w", [])
    tf.get_default_graph().finalize()
    with tf.variable_scope("", reuse=tf.AUTO_REUSE):
        print(tf.get_variable("w") is v)
        raises("new", lambda: tf.get_variable("x", []), "finalized")


def case_global_steps():
    other = tf.Graph()
    step = tf.train.get_or_create_global_step(other)
    print(step.graph is other, tf.train.get_global_step(), step.aggregation, step.trainable)
    other.add_to_collection(tf.GraphKeys.GLOBAL_STEP, step)
    print(tf.train.get_global_step(other))
    for value in (
        3,
        tf.constant([1]),
        tf.constant(1.0),
        tf.placeholder(tf.int32),
        tf.Variable(1, use_resource=True),
    ):
        raises("assert", lambda: tf.train.assert_global_step(value))
    with tf.variable_scope("a", partitioner=HALVES, regularizer=tf.abs):
        print(tf.train.create_global_step(), names(tf.get_collection("regularization_losses")))


def case_variables_in_branches_and_loops():
    for use_resource in (False, True):
        with tf.variable_scope(None, "net", use_resource=use_resource, regularizer=tf.abs):
            taken = tf.placeholder_with_default(False, [])
            make = functools.partial(tf.get_variable, shape=[], initializer=tf.ones_initializer())
            branch = tf.cond(taken, lambda: make("yes") * 2, lambda: make("no") * 3)
            loop = tf.while_loop(lambda x: x < 4, lambda x: x + make("step"), [0.0])
            raises("value", lambda: tf.cond(taken, lambda: tf.Variable(1.0) + 0, lambda: 0.0))
            raises(
                "tensor",
                lambda: tf.while_loop(lambda x: x < 4, lambda x: x + tf.Variable(x), [0.0]),
                "lambda",
            )
        show("results", initial([branch, loop] + tf.get_collection("regularization_losses")))
    print(names(tf.global_variables()))
