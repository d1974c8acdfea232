"""`tf.train`."""

from evergraph.formats.protos.example_pb2 import BytesList
from evergraph.formats.protos.example_pb2 import Example
from evergraph.formats.protos.example_pb2 import Feature
from evergraph.formats.protos.example_pb2 import FeatureList
from evergraph.formats.protos.example_pb2 import FeatureLists
from evergraph.formats.protos.example_pb2 import Features
from evergraph.formats.protos.example_pb2 import FloatList
from evergraph.formats.protos.example_pb2 import Int64List
from evergraph.formats.protos.example_pb2 import SequenceExample
from evergraph.variables import assert_global_step
from evergraph.variables import create_global_step
from evergraph.variables import get_global_step
from evergraph.variables import get_or_create_global_step
from evergraph.variables import global_step
