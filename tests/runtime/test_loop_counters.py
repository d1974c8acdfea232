import os
import subprocess

import tensorflow as tf

BUILD = """
import sys
import tensorflow as tf

x, taken = tf.placeholder(tf.float32, [], "x"), tf.placeholder(tf.bool, [], "taken")
seen = tf.Variable(0.0, name="seen")

def slope():
    cube = tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * x), [0, 1.0])[1]
    with tf.control_dependencies([seen.assign_add(cube)]):
        return tf.gradients(cube, x)[0]

results = [tf.identity(slope(), "plain"), tf.identity(tf.cond(taken, slope, lambda: -1.0), "conditional")]
tf.train.export_meta_graph(sys.argv[1])
with tf.Session() as session:
    session.run(seen.initializer)
    values = [float(session.run(y, {x: 2, taken: side})) for y in results for side in (True, False)]
    print(values, seen.eval())
"""


def test_a_gradient_that_1_15_made_to_wait_for_its_own_loop(tf1_python, tmp_path, session):
    path = str(tmp_path / "model.meta")
    expected = subprocess.check_output(
        [tf1_python, "-c", BUILD, path], text=True, env=os.environ | {"PYTHONPATH": ""}
    )
    tf.train.import_meta_graph(path)
    session.run("seen/Assign")

    feeds = [{"x:0": 2, "taken:0": side} for side in (True, False)]
    results = [float(session.run(y, feed)) for y in ("plain:0", "conditional:0") for feed in feeds]

    assert f"{results} {session.run('seen:0')}\n" == expected == "[12.0, 12.0, 12.0, -1.0] 24.0\n"
