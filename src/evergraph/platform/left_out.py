"""What to do in place of the parts of TensorFlow that evergraph leaves out."""

_ROUTES = {
    "lite": "For a .tflite file, save the model here with tf.saved_model.simple_save, and give that folder "
    "to tf.lite.TFLiteConverter.from_saved_model where TensorFlow 2 is installed. For other devices, "
    "`evergraph model convert` writes ONNX."
}


def other_route(name: str) -> str:
    """Sentences to append to the error for a missing name or module, or none."""
    route = _ROUTES.get(name.rpartition(".")[2])
    return f". {route}" if route else ""
