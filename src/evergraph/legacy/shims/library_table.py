"""The shims of the libraries that programs used beside TensorFlow and NumPy."""

from __future__ import annotations

from evergraph.legacy.shims.librosa_table import LIBROSA
from evergraph.legacy.shims.matplotlib_table import MATPLOTLIB
from evergraph.legacy.shims.pandas_table import PANDAS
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
from evergraph.legacy.shims.sklearn_table import SKLEARN

CALL, RESULT = Kind.CALL, Kind.RESULT
_PICTURES = "PIL.Image or imageio"

_SCIPY = [
    module("scipy.misc", OURS + "pictures", _PICTURES),
    *(
        Shim(f"scipy.misc.{name}", f"{OURS}pictures:{name}", _PICTURES)
        for name in (
            "imread",
            "imsave",
            "imresize",
            "imrotate",
            "toimage",
            "fromimage",
            "bytescale",
            "imshow",
        )
    ),
    module("scipy.misc.pilutil", OURS + "pictures", _PICTURES),
    *moved("scipy", "numpy", "angle argwhere imag isinf matrix real sign sum"),
    *moved("scipy", "numpy.random", "rand randn"),
    *moved("scipy", "numpy.fft", "ifft"),
    *rewritten("scipy.ndimage", "pictures", imread=_PICTURES),
    *moved("scipy.misc", "scipy.special", "comb factorial logsumexp"),
    *moved(
        "scipy",
        "numpy",
        """absolute arange argmax argmin argsort array asarray ceil concatenate cos diag dot exp eye
        float32 float64 floor hamming hanning hstack inf interp isnan linspace maximum mean minimum nan
        newaxis ones pi random reshape shape sin std tanh transpose vstack where zeros""",
    ),
    *moved(
        "scipy",
        "numpy",
        """amax amin append around average conj convolve corrcoef cov cumsum diff double empty finfo identity
        int16 int32 int64 loadtxt median meshgrid ndarray nonzero ones_like outer prod savetxt size sort
        square squeeze tile trace trapz=trapezoid uint8 unique var zeros_like""",
    ),
    *rewritten("scipy", "scipy", CALL, fft="scipy.fft.fft"),
    *moved("scipy", "numpy.lib.scimath", "log log2 log10 sqrt"),
    *moved(
        "scipy.signal",
        "scipy.signal.windows",
        "bartlett blackman blackmanharris boxcar gaussian hamming hann hanning=hann kaiser triang tukey",
    ),
    *moved("scipy.integrate", "scipy.integrate", "trapz=trapezoid cumtrapz=cumulative_trapezoid"),
    *rewritten("scipy.integrate", "scipy", simps="scipy.integrate.simpson"),
    *rewritten("scipy.interpolate", "scipy", spline="make_interp_spline"),
    *rewritten("scipy.interpolate", "scipy", RESULT, interp2d="RectBivariateSpline"),
    *rewritten("scipy.stats", "scipy", itemfreq="numpy.unique(x, return_counts=True)"),
    *rewritten("scipy.stats", "scipy", signaltonoise="x.mean() / x.std()"),
    *rewritten("scipy.stats", "scipy", RESULT, mode="keepdims=True"),
    *alike("scipy.stats", "mode", "scipy:mode_of_text", CALL, "numpy.unique(x, return_counts=True)"),
    *alike("scipy.spatial.distance", "cosine euclidean cityblock", "scipy:with_vectors", CALL, "vectors"),
    *moved("scipy.linalg", "scipy.linalg", "pinv2=pinv"),
    *moved("scipy.linalg", "numpy", "tril triu kron"),
    *rewritten("scipy.linalg", "scipy", CALL, solve='assume_a="pos"'),
    *took("scipy.linalg", "eigh eigvalsh", renamed="eigvals=subset_by_index", dropped="turbo"),
    *took("scipy.sparse.linalg", "bicgstab cg gmres minres", renamed="tol=rtol"),
    *rewritten("scipy.sparse:spmatrix", "scipy", A="matrix.toarray()", H="matrix.conjugate().T"),
    *alike("scipy.sparse:dok_matrix", "_update", "scipy:update_entries", Kind.METHOD, "matrix[i, j] = x"),
    *(module(f"scipy.sparse.linalg.{name}", "scipy.sparse.linalg") for name in ("eigen", "eigen.arpack")),
    *(
        module(f"scipy.ndimage.{name}", "scipy.ndimage")
        for name in ("filters", "interpolation", "measurements", "morphology")
    ),
]

_PILLOW = [
    *moved("PIL", "PIL", "PILLOW_VERSION=__version__"),
    *moved("PIL.Image", "PIL.Image", "ANTIALIAS=LANCZOS LINEAR=BILINEAR CUBIC=BICUBIC fromstring=frombytes"),
    *renamed_methods("PIL.Image:Image", "tostring=tobytes"),
    *rewritten("PIL.ImageFont:FreeTypeFont", "pictures", getsize="font.getbbox()"),
    *rewritten("PIL.ImageFont:ImageFont", "pictures", getsize="font.getbbox()"),
    *alike(
        "PIL.ImageDraw:ImageDraw", "textsize multiline_textsize", "pictures:textsize", Kind.METHOD, "textbbox"
    ),
    *rewritten("PIL.ImageDraw:ImageDraw", "pictures", CALL, rectangle="the upper left corner first"),
]

_SKIMAGE = [
    *moved("skimage.color", "skimage.color", "grey2rgb=gray2rgb"),
    *alike("skimage.color", "rgb2grey", "skimage:rgb2grey", Kind.NAME, "rgb2gray"),
    *rewritten("skimage.color", "skimage", CALL, rgb2gray="rgb2gray of three channels"),
    *moved("skimage.feature", "skimage.feature", "greycomatrix=graycomatrix greycoprops=graycoprops"),
    *moved("skimage.morphology", "skimage.segmentation", "watershed"),
    *moved("skimage.util", "numpy", "pad"),
    *moved("skimage.measure", "skimage.measure", "marching_cubes_lewiner=marching_cubes"),
    *rewritten("skimage.color", "skimage", RESULT, gray2rgb="gray2rgb of a grey picture only"),
    *rewritten("skimage.measure", "skimage", CALL, label="`connectivity` for `neighbors`"),
    *moved("skimage.measure", "skimage.metrics", "compare_mse=mean_squared_error"),
    *rewritten(
        "skimage.measure",
        "skimage",
        compare_ssim="skimage.metrics.structural_similarity",
        compare_psnr="skimage.metrics.peak_signal_noise_ratio",
        compare_nrmse="skimage.metrics.normalized_root_mse",
    ),
    *rewritten("skimage.metrics", "skimage", RESULT, structural_similarity="channel_axis and data_range"),
    *rewritten("skimage.draw", "skimage", circle="skimage.draw.disk"),
    *took("skimage.io", "imread", renamed="as_grey=as_gray"),
    *rewritten("skimage.io", "skimage", RESULT, imsave="img_as_ubyte first"),
    *rewritten("skimage.transform", "skimage", CALL, resize="resize(mask.astype(float), ...)"),
    *took("skimage.feature", "hog", renamed="visualise=visualize"),
    *(
        shim
        for where, names in (
            ("feature", "hog"),
            ("filters", "gaussian"),
            ("transform", "rescale pyramid_expand pyramid_gaussian pyramid_reduce"),
        )
        for shim in alike(f"skimage.{where}", names, "skimage:with_channels", RESULT, "channel_axis")
    ),
    *took(
        "skimage.morphology",
        "binary_closing binary_dilation binary_erosion binary_opening closing dilation erosion opening",
        renamed="selem=footprint",
    ),
]

_OPENCV = [
    *moved("cv2", "cv2", "CV_AA=LINE_AA CV_LOAD_IMAGE_COLOR=IMREAD_COLOR"),
    *moved("cv2", "cv2", "CV_LOAD_IMAGE_GRAYSCALE=IMREAD_GRAYSCALE CV_LOAD_IMAGE_UNCHANGED=IMREAD_UNCHANGED"),
    *rewritten("cv2", "opencv", cv="cv2 itself", xfeatures2d="cv2.SIFT_create"),
    *rewritten("cv2", "opencv", RESULT, findContours="contours, hierarchy = cv2.findContours(...)"),
    *alike("cv2", "arrowedLine line rectangle", "opencv:between_points", RESULT, "points of integers"),
    *rewritten(
        "cv2",
        "opencv",
        RESULT,
        circle="integers",
        getRotationMatrix2D="floats",
        putText="a point of integers",
    ),
]

_NETWORKX = [
    *moved(
        "networkx", "networkx", "from_numpy_matrix=from_numpy_array OrderedGraph=Graph OrderedDiGraph=DiGraph"
    ),
    *moved("networkx", "networkx", "from_scipy_sparse_matrix=from_scipy_sparse_array"),
    *rewritten(
        "networkx",
        "networkx",
        adj_matrix="adjacency_matrix",
        to_numpy_matrix="to_numpy_array",
        to_scipy_sparse_matrix="to_scipy_sparse_array",
        connected_component_subgraphs="subgraph of each of connected_components",
    ),
    *alike(
        "networkx",
        "adjacency_matrix incidence_matrix laplacian_matrix normalized_laplacian_matrix",
        "networkx:giving_matrix",
        RESULT,
        "a sparse array",
    ),
    *renamed_methods("networkx:Graph", "node=nodes edge=adj"),
    *rewritten(
        "networkx:Graph",
        "networkx",
        nodes_iter="nodes",
        edges_iter="edges",
        neighbors_iter="neighbors",
        **{name: f"networkx.{name}" for name in ("add_path", "selfloop_edges", "number_of_selfloops")},  # type: ignore[arg-type]
    ),
    *alike("networkx", "node_link_graph", "networkx:node_link_graph", RESULT, 'edges="links"'),
    *alike("networkx.readwrite.json_graph", "node_link_graph", "networkx:node_link_graph", RESULT, "edges"),
]

_NIBABEL = [
    *rewritten(
        "nibabel.dataobj_images:DataobjImage", "nibabel", RESULT, get_data="asanyarray(image.dataobj)"
    ),
    *rewritten(
        "nibabel.spatialimages:SpatialImage",
        "nibabel",
        get_affine="affine",
        get_header="header",
        get_shape="shape",
    ),
    *alike("nibabel.nifti1:Nifti1Pair", "__init__", "nibabel:with_wide_integers", CALL, "called with dtype"),
]

_IMAGEIO = [
    *alike("imageio", "imsave imwrite", "imageio:imwrite", RESULT, "an array of bytes"),
    *alike("imageio", "mimsave mimwrite", "imageio:mimwrite", RESULT, "a duration in milliseconds"),
    *rewritten("imageio", "imageio", CALL, imread='mode="F"'),
]

_SEABORN = [
    Shim("seaborn.plt", "matplotlib.pyplot", "matplotlib.pyplot"),
    *rewritten("seaborn", "seaborn", factorplot='seaborn.catplot(kind="point")'),
    *alike(
        "seaborn",
        "barplot boxenplot boxplot catplot countplot pointplot stripplot swarmplot violinplot",
        "seaborn:by_category",
        RESULT,
        "called with `x` and `y`",
    ),
    *alike(
        "seaborn", "lineplot relplot scatterplot", "seaborn:by_relation", RESULT, "called with `x` and `y`"
    ),
    *alike("seaborn", "jointplot lmplot regplot", "seaborn:by_regression", RESULT, "called with `x` and `y`"),
    *took("seaborn", "lmplot", renamed="size=height"),
    *took("seaborn:FacetGrid", "__init__", "self data row col hue", "size=height"),
]

_VECTORS, _WORD2VEC = "gensim.models.keyedvectors:KeyedVectors", "gensim.models.word2vec:Word2Vec"
_ON_THE_MODEL = """doesnt_match most_similar most_similar_cosmul n_similarity save_word2vec_format
    similar_by_vector similar_by_word similarity wmdistance"""
_GENSIM = [
    *alike(_VECTORS, "vocab", "gensim:vocab", Kind.REFUSED, "key_to_index and get_vecattr"),
    *alike(_VECTORS, "vectors_norm", "gensim:normed", Kind.REFUSED, "get_normed_vectors()"),
    *(
        row._replace(kind=Kind.REFUSED)
        for row in renamed_methods(_VECTORS, "index2word=index_to_key index2entity=index_to_key")
    ),
    *alike(_VECTORS, "syn0norm", "gensim:normed", Kind.METHOD, "get_normed_vectors()"),
    *alike(_VECTORS, "wv", "gensim:itself", Kind.METHOD, "the vectors themselves"),
    *renamed_methods(_VECTORS, "syn0=vectors doctag_syn0=vectors vectors_docs=vectors add=add_vectors"),
    *renamed_methods(_WORD2VEC, " ".join(f"{name}=wv.{name}" for name in _ON_THE_MODEL.split())),
    *renamed_methods(_WORD2VEC, "iter=epochs syn0=wv.vectors index2word=wv.index_to_key"),
    *alike(_WORD2VEC, "vocab", "gensim:vocab_of_model", Kind.METHOD, "wv.key_to_index"),
    *alike(_WORD2VEC, "__getitem__", "gensim:vectors_of", Kind.METHOD, "model.wv[word]"),
    *alike(_WORD2VEC, "__contains__", "gensim:has_word", Kind.METHOD, "word in model.wv"),
    *took(_WORD2VEC, "build_vocab train", renamed="sentences=corpus_iterable"),
    *took("gensim.models.doc2vec:Doc2Vec", "build_vocab train", renamed="documents=corpus_iterable"),
    *took("gensim.models.doc2vec:Doc2Vec", "infer_vector", renamed="steps=epochs"),
    *moved("gensim.models.doc2vec", "gensim.models.doc2vec", "LabeledSentence=TaggedDocument"),
    *(
        shim
        for model in (_WORD2VEC, "gensim.models.doc2vec:Doc2Vec", "gensim.models.fasttext:FastText")
        for shim in took(model, "__init__", renamed="size=vector_size iter=epochs")
    ),
]

_IPYTHON = [
    *moved("IPython.core.display", "IPython.display", "clear_output display"),
    *moved("IPython.core.display", "IPython.display", "DisplayHandle publish_display_data update_display"),
    *moved("IPython.core.display", "matplotlib_inline.backend_inline", "set_matplotlib_formats"),
    *moved("IPython.display", "matplotlib_inline.backend_inline", "set_matplotlib_formats"),
    *rewritten("IPython.core.debugger", "others", Tracer="set_trace"),
    *rewritten("IPython.core.interactiveshell", "others", DummyMod="types.ModuleType"),
]

LIBRARY_SHIMS = [
    *_SCIPY,
    *_PILLOW,
    *PANDAS,
    *SKLEARN,
    *_SKIMAGE,
    *_OPENCV,
    *_NETWORKX,
    *MATPLOTLIB,
    *LIBROSA,
    *_IMAGEIO,
    *_SEABORN,
    *_GENSIM,
    *_IPYTHON,
    *moved("numba", "numba", "autojit=jit"),
    *moved("numba", "numba.experimental", "jitclass"),
    module("numba.decorators", "numba"),
    *moved("werkzeug", "werkzeug.utils", "secure_filename"),
    *moved("jinja2", "markupsafe", "Markup escape"),
    *rewritten("nltk", "nltk", RESULT, download='also "punkt_tab" and its like'),
    *_NIBABEL,
    module("scikits.audiolab", OURS + "audiolab", "soundfile"),
    module("google.colab", OURS + "colab", "your own files"),
    *(
        module(f"google.colab.{x}", f"{OURS}colab:{x}", "your own files")
        for x in ("drive", "files", "patches")
    ),
    *rewritten("yaml", "others", CALL, load="yaml.safe_load"),
    *rewritten("h5py:Dataset", "others", value="dataset[()]"),
    *renamed_methods("h5py:File", "fid=id"),
]
