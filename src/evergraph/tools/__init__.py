"""The command lines of TensorFlow's own tools, which run as `-m tensorflow.python.tools.NAME`."""
