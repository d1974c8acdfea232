"""`tf.contrib.learn.preprocessing`."""

from evergraph.contrib.learn import vocabulary as categorical_vocabulary, vocabulary as text
from evergraph.contrib.learn.vocabulary import CategoricalVocabulary, VocabularyProcessor, tokenizer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
