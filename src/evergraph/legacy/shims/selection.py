"""The functions of `sklearn.cross_validation`. Its splitter classes took other arguments than today's."""

from sklearn.model_selection import (
    cross_val_predict as cross_val_predict,
    cross_val_score as cross_val_score,
    train_test_split as train_test_split,
)
