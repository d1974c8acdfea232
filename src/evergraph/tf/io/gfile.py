"""`tf.io.gfile`."""

from evergraph.platform.gfile import GFile
from evergraph.platform.gfile import copy
from evergraph.platform.gfile import exists
from evergraph.platform.gfile import glob
from evergraph.platform.gfile import isdir
from evergraph.platform.gfile import listdir
from evergraph.platform.gfile import makedirs
from evergraph.platform.gfile import mkdir
from evergraph.platform.gfile import remove
from evergraph.platform.gfile import rename
from evergraph.platform.gfile import rmtree
from evergraph.platform.gfile import stat
from evergraph.platform.gfile import walk
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
