"""The shims of NumPy and the standard library, and the list of all shims."""

from __future__ import annotations

import sys

from evergraph.legacy.shims import vendored
from evergraph.legacy.shims.library_table import LIBRARY_SHIMS
from evergraph.legacy.shims.rows import (
    OURS,
    Kind,
    Shim,
    alike,
    module,
    moved,
    renamed_methods,
    rewritten,
    took,
)

_ABSTRACT = """Callable Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView
    MutableMapping MutableSequence MutableSet Sequence Set Sized ValuesView"""
_PRIVATE_IN_NUMPY = (
    "arraypad arraysetops function_base index_tricks polynomial shape_base twodim_base type_check"
)
_OBJECTS = "numpy.array(rows, dtype=object) for unequal rows"
_BUILTINS = "int float complex object str bool unicode=str long=int"
# Until Python 3.6, `json` took these by position.
_JSON_WRITING = "skipkeys ensure_ascii check_circular allow_nan cls indent separators default sort_keys"
_JSON_READING = "cls object_hook parse_float parse_int parse_constant object_pairs_hook"

OLD_PROTOC = Shim(
    "generated _pb2 file", OURS + "generated_protos:Loader", "written by protoc 3.19 or later", Kind.CALL
)

# `from module import *` gives old code the removed names too, and none of these, which would hide builtins.
NOT_EXPORTED = {
    "numpy": {"abs", "max", "min", "pow", "round", *(name.partition("=")[0] for name in _BUILTINS.split())},
    "scipy": set(),
}

# Where no name is missing but the behaviour has changed, a function adapts the module once it is imported.
ADAPTERS = {
    "gym": OURS + "gym:adapt",
    "multiprocessing.context": OURS + "standard:fork_by_default",
    "rl.agents.ddpg": OURS + "others:count_outputs",
    "rl.agents.dqn": OURS + "others:count_outputs",
    "numpy": OURS + "scalars:adapt",
    "numba.core.dispatcher": OURS + "numba:fall_back_on_python",
    "re": OURS + "regexes:adapt",
    "cv2": OURS + "others:name_twice",
    "h5py": OURS + "hdf5:adapt",
    "keras": OURS + "keras:adapt",
    "keras_applications": OURS + "keras:adapt_applications",
}

_NUMPY = [
    *moved("numpy", "builtins", _BUILTINS),
    *moved(
        "numpy",
        "numpy",
        """float_=float64 complex_=complex128 cfloat=complex128 longfloat=longdouble string_=bytes_
        unicode_=str_ bool8=bool_ int0=intp uint0=uintp object0=object_ NaN=nan NAN=nan Inf=inf Infinity=inf
        infty=inf PINF=inf product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round mat=asmatrix
        row_stack=vstack trapz=trapezoid rank=ndim typeDict=sctypeDict""",
    ),
    *moved("numpy", "numpy.exceptions", "AxisError ComplexWarning RankWarning VisibleDeprecationWarning"),
    *moved("numpy.lib", "numpy", "pad"),
    *(module(f"numpy.lib.{name}", "numpy") for name in _PRIVATE_IN_NUMPY.split()),
    Shim("numpy.math", "math", "math"),
    Shim("numpy.warnings", "warnings", "warnings"),
    *rewritten(
        "numpy",
        "arrays",
        asscalar="array.item()",
        asfarray="numpy.asarray(x, float)",
        cast="numpy.asarray(x, dtype)",
        in1d="numpy.isin",
        alen="len",
        msort="numpy.sort(x, axis=0)",
        NINF="-numpy.inf",
        sctypes="numpy.issubdtype",
    ),
    *rewritten(
        "numpy:ndarray",
        "arrays",
        tostring="array.tobytes()",
        ptp="numpy.ptp(array)",
        newbyteorder="array.view(array.dtype.newbyteorder())",
        itemset="array[index] = value",
    ),
    *rewritten(
        "numpy",
        "array_calls",
        Kind.CALL,
        fromstring="numpy.frombuffer",
        array="numpy.asarray(x) for copy=False, dtype=object for unequal rows, and astype to wrap integers",
        expand_dims="axis=-1 for an axis past the last",
        full="a shape of integers, and a value that fits the type",
        full_like="a value that fits the type",
        linspace="int(num)",
        loadtxt="numpy.loadtxt(...).astype(int), and no newline as a delimiter",
        reshape="numpy.reshape(array, integers)",
        set_printoptions="threshold=sys.maxsize",
    ),
    *alike("numpy", "asarray asanyarray", "array_calls:asarray", Kind.CALL, "dtype=object for unequal rows"),
    *alike("numpy", "ndim shape size", "array_calls:with_objects", Kind.CALL, "an array of dtype=object"),
    *alike(
        "numpy.random", "choice permutation", "array_calls:with_objects", Kind.CALL, "an array of objects"
    ),
    *alike("numpy", "empty ones zeros", "array_calls:with_shape", Kind.CALL, "a shape of integers"),
    *alike("numpy", "repeat tile", "array_calls:with_counts", Kind.CALL, "counts that are integers"),
    *alike("numpy.random", "rand randn", "array_calls:with_sizes", Kind.CALL, "sizes that are integers"),
    *alike("numpy", "sum", "array_calls:sum_of_generator", Kind.CALL, "the builtin sum"),
    *alike(
        "numpy",
        "stack hstack vstack dstack column_stack",
        "array_calls:with_list",
        Kind.CALL,
        "a list of arrays",
    ),
    *alike("numpy", "save savez savez_compressed", "array_calls:save", Kind.CALL, "one named array for each"),
    *alike("numpy", "meshgrid broadcast_arrays gradient", "lists:giving_list", Kind.RESULT, "list(...)"),
    *alike("numpy", "exp log power sqrt", "scalars:giving_weak_scalar", Kind.RESULT, "float(...)"),
    *rewritten("numpy", "array_calls", Kind.RESULT, unique="inverse.ravel()", delete="integer indices"),
    *rewritten("numpy", "stored", Kind.RESULT, load="allow_pickle=True, for a file that you trust"),
    *rewritten("numpy", "stored", loads="pickle.loads, for data that you trust"),
    *took("numpy", "percentile quantile nanpercentile nanquantile", renamed="interpolation=method"),
    *took("numpy", "histogram histogram2d histogramdd", renamed="normed=density"),
    *alike(
        "numpy",
        "copy delete expand_dims flip ravel reshape roll squeeze take transpose unique",
        "unequal_rows:as_first",
        Kind.CALL,
        _OBJECTS,
    ),
    *alike("numpy", "append", "unequal_rows:as_either", Kind.CALL, _OBJECTS),
    *alike(
        "numpy", "column_stack concatenate hstack stack vstack", "unequal_rows:as_parts", Kind.CALL, _OBJECTS
    ),
    *alike(
        "numpy", "array asarray", "unequal_rows:as_numbers", Kind.CALL, "numbers, or arrays, but not both"
    ),
    *alike("numpy", "logspace", "array_calls:linspace", Kind.CALL, "int(num)"),
    *alike("numpy", "nonzero where", "numpy_forms:of_scalar", Kind.CALL, "numpy.atleast_1d(x)"),
    *alike("numpy", "loadtxt", "numpy_forms:with_long_delimiter", Kind.CALL, "a delimiter of one character"),
    *rewritten("numpy.linalg", "numpy_forms", Kind.RESULT, solve="b[..., None] for a stack of vectors"),
    module("numpy.core.umath_tests", OURS + "numpy_forms", "numpy.einsum"),
    *alike("numpy:ndarray", "__int__ __float__", "array_calls:only_element", Kind.CALL, "array.item()"),
]

_STANDARD = [
    *rewritten("random", "standard", Kind.CALL, sample="random.sample(list(population), k)"),
    *alike(
        "random",
        "randint randrange" if sys.version_info >= (3, 12) else "",
        "standard:with_integers",
        Kind.CALL,
        "called with integers",
    ),
    *rewritten("random", "standard", Kind.CALL, seed="random.seed(hash(value))", shuffle="without `random`"),
    *rewritten("re", "regexes", Kind.RESULT, split="a pattern that cannot be empty"),
    *alike("re:Pattern", "split", "regexes:split_method", Kind.RESULT, "a pattern that cannot be empty"),
    *moved("re", "re", "_pattern_type=Pattern"),
    Shim("os.errno", "errno", "errno"),
    *rewritten("html.parser:HTMLParser", "standard", unescape="html.unescape"),
    *alike("pickle", "load loads", "stored:unpickle", Kind.RESULT, 'encoding="latin1"'),
    *moved("collections", "collections.abc", _ABSTRACT),
    *moved("time", "time", "clock=process_time"),
    *rewritten("fractions", "standard", gcd="math.gcd"),
    *moved("base64", "base64", "encodestring=encodebytes decodestring=decodebytes"),
    *rewritten("cgi", "standard", escape="html.escape"),
    *moved("configparser", "configparser", "SafeConfigParser=ConfigParser"),
    *renamed_methods("configparser:RawConfigParser", "readfp=read_file"),
    *renamed_methods("threading:Thread", "isAlive=is_alive"),
    *rewritten("xml.etree.ElementTree:Element", "standard", getchildren="list(element)"),
    *renamed_methods("xml.etree.ElementTree:Element", "getiterator=iter"),
    *renamed_methods("xml.etree.ElementTree:ElementTree", "getiterator=iter"),
    *renamed_methods("array:array", "tostring=tobytes fromstring=frombytes"),
    *alike("json", "dump dumps", "standard:with_float32", Kind.RESULT, "float(...)"),
    *took("json", "dump", f"obj fp {_JSON_WRITING}"),
    *took("json", "dumps", f"obj {_JSON_WRITING}"),
    *took("json", "load", f"fp {_JSON_READING}", dropped="encoding"),
    *took("json", "loads", f"s encoding {_JSON_READING}", dropped="encoding"),
    *rewritten("inspect", "standard", getargspec="inspect.getfullargspec", ArgSpec="inspect.FullArgSpec"),
    *renamed_methods(
        "unittest:TestCase",
        """assertEquals=assertEqual assertNotEquals=assertNotEqual assertAlmostEquals=assertAlmostEqual
        assertRaisesRegexp=assertRaisesRegex assertRegexpMatches=assertRegex""",
    ),
    module("pkg_resources", OURS + "packages", "importlib.metadata or importlib.resources"),
]

SHIMS = [*_NUMPY, *_STANDARD, *vendored.SHIMS, *LIBRARY_SHIMS]
