"""`tf.gfile`."""

from evergraph.platform.gfile import Copy
from evergraph.platform.gfile import DeleteRecursively
from evergraph.platform.gfile import Exists
from evergraph.platform.gfile import FastGFile
from evergraph.platform.gfile import GFile
from evergraph.platform.gfile import Glob
from evergraph.platform.gfile import IsDirectory
from evergraph.platform.gfile import ListDirectory
from evergraph.platform.gfile import MakeDirs
from evergraph.platform.gfile import MkDir
from evergraph.platform.gfile import Open
from evergraph.platform.gfile import Remove
from evergraph.platform.gfile import Rename
from evergraph.platform.gfile import Stat
from evergraph.platform.gfile import Walk
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
