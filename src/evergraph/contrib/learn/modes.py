"""The modes of a model function."""


class ModeKeys:
    """Equal to those of `tf.estimator.ModeKeys`, where `INFER` is called `PREDICT`."""

    TRAIN, EVAL, INFER = "train", "eval", "infer"

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in (cls.TRAIN, cls.EVAL, cls.INFER):
            raise ValueError(f"Invalid mode {key}.")
