"""`tf.contrib.learn.preprocessing`."""

from evergraph.contrib.learn import vocabulary as text
from evergraph.contrib.learn import vocabulary as categorical_vocabulary
from evergraph.contrib.learn.vocabulary import CategoricalVocabulary
from evergraph.contrib.learn.vocabulary import VocabularyProcessor
from evergraph.contrib.learn.vocabulary import tokenizer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
