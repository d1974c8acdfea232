"""The parts of TensorBoard that need a TensorFlow."""

import numpy as np
import tensorflow as tf
from werkzeug.test import Client

from evergraph.eager.context import eager_mode


def test_the_projector_serves_a_checkpoints_embeddings(session, tmp_path):
    from tensorboard.plugins import base_plugin
    from tensorboard.plugins.projector import projector_plugin

    values = np.arange(12, dtype=np.float32).reshape(4, 3)
    session.run(tf.Variable(values, name="words").initializer)
    tf.train.Saver().save(session, str(tmp_path / "model"))
    provider = type("NoRuns", (), {"list_runs": lambda self, *args, **kwargs: []})()
    context = base_plugin.TBContext(logdir=str(tmp_path), data_provider=provider)

    served = Client(projector_plugin.ProjectorPlugin(context).get_plugin_apps()["/tensor"])

    assert served.get("/?run=.&name=words").data == values.tobytes()


def test_hparams_are_written_for_a_run(tmp_path):
    from tensorboard.plugins.hparams import api, metadata

    with eager_mode(), tf.compat.v2.summary.create_file_writer(str(tmp_path)).as_default():
        api.hparams({api.HParam("rate", api.RealInterval(0.0, 1.0)): 0.5})

    (path,) = tmp_path.iterdir()
    (value,) = (value for event in tf.train.summary_iterator(str(path)) for value in event.summary.value)
    written = metadata.parse_session_start_info_plugin_data(value.metadata.plugin_data.content)
    assert written.hparams["rate"].number_value == 0.5
