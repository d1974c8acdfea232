"""Random small graphs, compared with TensorFlow 1.15.5. Everything here also runs on Python 3.7."""
