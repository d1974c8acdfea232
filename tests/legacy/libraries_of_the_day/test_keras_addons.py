import numpy as np

from tests.legacy.test_shims import run
from tests.libraries import installed_folder


def test_an_agent_learns_in_gym_and_a_resnet_predicts(tmp_path):
    folders = [str(installed_folder(name)) for name in ("keras-addons", "keras-2.2.4", "gym")]
    source = f"""
        import sys
        sys.path[:0] = {folders}
        import gym, keras, keras_resnet.models, numpy as np
        from rl.agents import DQNAgent
        from rl.memory import SequentialMemory
        model = keras.Sequential([keras.layers.Flatten(input_shape=(1, 4)), keras.layers.Dense(2)])
        memory = SequentialMemory(99, window_length=1)
        agent = DQNAgent(model, nb_actions=2, memory=memory, nb_steps_warmup=40)
        agent.compile(keras.optimizers.Adam(), metrics=["mae"])
        agent.fit(gym.make("CartPole-v0"), nb_steps=60, verbose=0)
        resnet = keras_resnet.models.ResNet2D18(keras.layers.Input((32, 32, 3)), [1], classes=2)
        print(model.get_weights()[1].any(), resnet.predict(np.ones((1, 32, 32, 3))).sum().round(3))
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "True 1.0\n", done.stderr


def test_ready_made_models_and_layers_learn_or_predict(tmp_path):
    folders = [str(installed_folder(name)) for name in ("keras-models", "keras-2.2.4", "pictures")]
    source = f"""
        import sys
        sys.path[:0] = {folders}
        import efficientnet.keras, keras, keras_bert, keras_metrics, keras_vggface, numpy as np, tcn
        import segmentation_models as sm, tensorflow as tf
        from bert import modeling, optimization
        from keras_self_attention import SeqSelfAttention

        def train(model, x, y):
            print("losses", *[np.ravel(model.train_on_batch(x, y))[0] for _ in range(3)])

        np.random.seed(0)  # Keras takes the seeds of its initializers from here.
        pictures, words = np.random.rand(2, 32, 32, 3), np.ones((2, 4))
        unet = sm.Unet("resnet18", encoder_weights=None)
        unet.compile("sgd", sm.losses.bce_jaccard_loss)
        # On smaller pictures its last batch norm has two values, and magnifies rounding.
        train(unet, np.random.RandomState(0).rand(2, 64, 64, 3), np.ones((2, 64, 64, 1)))
        classifier = efficientnet.keras.EfficientNetB0(weights=None, input_shape=(32, 32, 3))
        assert np.allclose(classifier.predict(pictures).sum(1), 1)
        faces = keras_vggface.VGGFace(include_top=False, weights=None, input_shape=(48, 48, 3))
        assert faces.predict(np.ones((1, 48, 48, 3))).shape == (1, 1, 1, 512)

        series = keras.Input((4, 1))
        attended = SeqSelfAttention()(tcn.TCN(2, dilations=[1, 2], return_sequences=True)(series))
        model = keras.Model(series, keras.layers.Dense(1)(keras.layers.Flatten()(attended)))
        model.compile("sgd", "mse", [keras_metrics.binary_recall()])
        train(model, words[..., None] / 9, np.ones(2))

        model = keras_bert.get_model(9, 4, 4, 4, 1, 2, 4, dropout_rate=0)
        model.compile("sgd", "sparse_categorical_crossentropy")
        train(model, [words] * 3, [words[..., None], words[:, :1]])
        with tf.Graph().as_default(), tf.Session() as session:
            tf.set_random_seed(1)
            encoder = modeling.BertModel(modeling.BertConfig(9, 4, 1, 2, 4), False, tf.constant([[1, 2]]))
            loss = tf.reduce_sum(encoder.get_pooled_output())
            step = optimization.create_optimizer(loss, 0.01, 9, 0, False)
            session.run(tf.global_variables_initializer())
            print("losses", *[session.run([loss, step])[0] for _ in range(3)])
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.returncode == 0, done.stderr
    losses = [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("losses ")]
    # From 1.15.5, where updates race with the gradients and BERT's step count with its rate. So it was given
    # control edges for the order in docs/order.md.
    recorded = [
        [1.444990, 1.301967, 1.174668],
        [0.775630, 0.408652, 0.206973],
        [2.418357, 2.337590, 2.279265],
        [-0.0487826, -0.373697, -1.153040],
    ]
    np.testing.assert_allclose(np.array(losses, float), recorded, rtol=2e-3)


def test_stable_baselines_trains_saves_and_loads(tmp_path):
    folders = [str(installed_folder(name)) for name in ("stable_baselines", "pictures")]
    source = f"""
        import sys
        sys.path[:0] = {folders}
        import numpy as np
        from stable_baselines import DQN, PPO2, SAC
        for agent, steps in [
            (PPO2("MlpPolicy", "CartPole-v1", n_steps=16), 32),
            (DQN("MlpPolicy", "CartPole-v1", learning_starts=35), 40),
            (SAC("MlpPolicy", "Pendulum-v0"), 104),
        ]:
            before = agent.get_parameters()
            agent.learn(steps).save({str(tmp_path / "agent")!r})
            after, loaded = agent.get_parameters(), agent.load({str(tmp_path / "agent")!r}).get_parameters()
            print([all(np.array_equal(after[key], old[key]) for key in after) for old in (before, loaded)])
    """
    done = run(tmp_path, source, "-m", "evergraph", "run")

    assert done.stdout == "[False, True]\n" * 3, done.stderr
