"""`sklearn.cross_validation` and `grid_search`. Their splitter classes took other arguments than today's."""

import functools

from sklearn import model_selection

ParameterGrid, ParameterSampler = model_selection.ParameterGrid, model_selection.ParameterSampler
train_test_split = model_selection.train_test_split
# These made three folds by default, where today's make five.
cross_val_predict = functools.partial(model_selection.cross_val_predict, cv=3)
cross_val_score = functools.partial(model_selection.cross_val_score, cv=3)
GridSearchCV = functools.partial(model_selection.GridSearchCV, cv=3)
RandomizedSearchCV = functools.partial(model_selection.RandomizedSearchCV, cv=3)
