"""The usual tags, by which a loader chooses among a SavedModel's graphs."""

EVAL = "eval"
GPU = "gpu"
SERVING = "serve"
TPU = "tpu"
TRAINING = "train"
