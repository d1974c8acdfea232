"""`tensorflow.contrib.learn.python.learn.preprocessing.categorical_vocabulary`."""

import collections

from evergraph.contrib.learn.vocabulary import CategoricalVocabulary
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
