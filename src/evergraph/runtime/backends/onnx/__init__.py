"""The back end that writes a plan as an ONNX model. docs/onnx.md describes it."""
