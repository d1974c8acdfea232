"""`tensorflow.contrib.learn.python.learn.preprocessing.text`."""

import re

import numpy as np

from evergraph.contrib.learn.vocabulary import CategoricalVocabulary, VocabularyProcessor, tokenizer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
