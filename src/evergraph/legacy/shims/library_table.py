"""The shims of the libraries that programs used beside TensorFlow and NumPy."""

from __future__ import annotations

from evergraph.legacy.shims.librosa_table import LIBROSA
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
    *alike("scipy.spatial.distance", "cosine euclidean cityblock", "scipy:with_vectors", CALL, "vectors"),
    *moved("scipy.linalg", "scipy.linalg", "pinv2=pinv"),
    *moved("scipy.linalg", "numpy", "tril triu kron"),
    *rewritten("scipy.linalg", "scipy", CALL, solve='assume_a="pos"'),
    *took("scipy.linalg", "eigh eigvalsh", renamed="eigvals=subset_by_index", dropped="turbo"),
    *took("scipy.sparse.linalg", "bicgstab cg gmres minres", renamed="tol=rtol"),
    *rewritten("scipy.sparse:spmatrix", "scipy", A="matrix.toarray()"),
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

_UNNAMED = "called after rename_axis(None), where a column has the name of the index"
_GROUPS = "pandas.core.groupby.generic:DataFrameGroupBy"
_DATES = "pandas.core.indexes.accessors:DatetimeProperties"
_PANDAS = [
    Shim("pandas.np", "numpy", "numpy"),
    *moved("pandas", "datetime", "datetime"),
    *moved("pandas", "pandas.plotting", "scatter_matrix"),
    *moved("pandas.io.json", "pandas", "json_normalize"),
    *rewritten(
        "pandas",
        "pandas",
        value_counts="Series.value_counts",
        rolling_mean="rolling().mean()",
        rolling_std="rolling().std()",
        ewma="ewm().mean()",
    ),
    *rewritten("pandas", "pandas_columns", RESULT, concat="sort=True", read_json="sort_index(axis=1)"),
    *alike("pandas:DataFrame", "__init__", "pandas_columns:construct", RESULT, "columns="),
    *took("pandas", "concat", "objs axis join"),
    *took("pandas", "read_csv read_table", "filepath_or_buffer sep delimiter header names index_col usecols"),
    *alike("pandas", "read_csv read_table", "pandas:read_csv", CALL, "sep, on_bad_lines and squeeze()"),
    *took("pandas", "read_excel", "io sheet_name header", renamed="sheetname=sheet_name", dropped="encoding"),
    *took("pandas", "get_dummies", dtype="uint8"),
    *alike(
        "pandas.core.strings.accessor:StringMethods", "replace", "pandas:replace_text", RESULT, "regex=False"
    ),
    *(
        shim
        for owner in ("pandas", "pandas:DataFrame")
        for shim in (
            *alike(owner, "merge", "pandas_merge:grouped_by_key", RESULT, "sort_values"),
            *alike(owner, "merge", "pandas_merge:with_keys_and_index", CALL, "keys or an index, not both"),
        )
    ),
    *took("pandas:DataFrame", "drop", "self labels axis"),
    *took("pandas:DataFrame", "dropna", "self axis how"),
    *took("pandas:DataFrame", "any", "self axis"),
    *took("pandas:DataFrame", "pivot", "self index columns values"),
    *took("pandas:DataFrame", "sort_values", "self by axis ascending inplace"),
    *took("pandas:DataFrame", "drop_duplicates", "self subset keep inplace"),
    *took("pandas:DataFrame", "reset_index", "self level drop inplace"),
    *took("pandas.core.strings.accessor:StringMethods", "split rsplit", "self pat n expand"),
    *rewritten("pandas", "pandas", RESULT, set_option="the option's full name"),
    *moved("pandas.compat", "io", "BytesIO StringIO"),
    *(module(f"pandas.{name}", "pandas.plotting") for name in ("tools", "tools.plotting")),
    *rewritten("pandas:Series", "pandas", reshape="to_numpy().reshape", nonzero="to_numpy().nonzero"),
    *alike("pandas:Series", "__getitem__", "pandas:with_new_axis", CALL, "to_numpy()[:, None]"),
    *rewritten("pandas:Index", "pandas", get_values="to_numpy()"),
    *rewritten("pandas:DataFrame", "pandas", sort="sort_values", reindex_axis="reindex", from_csv="read_csv"),
    *rewritten("pandas:DataFrame", "pandas", CALL, sort_index="sort_values", to_dict='"records" in full'),
    *alike(_GROUPS, "mean median std var", "pandas:of_numbers", CALL, "numeric_only=True"),
    *alike(_GROUPS, "__getitem__", "pandas:with_listed_columns", CALL, "a list of columns"),
    *alike(_DATES, "week weekofyear", "pandas:weekofyear", Kind.METHOD, "isocalendar().week"),
    *rewritten(_DATES, "pandas", weekday_name="day_name()"),
    *renamed_methods("pandas:DataFrame", "applymap=map"),
    *took("pandas:DataFrame", "to_feather to_parquet to_stata", renamed="fname=path"),
    *alike("pandas:DataFrame", "groupby merge pivot_table sort_values", "pandas:by_column", CALL, _UNNAMED),
    *alike("pandas", "merge pivot_table", "pandas:by_column", CALL, _UNNAMED),
    *alike(
        "pandas:DataFrame", "corr cov mean median std var", "pandas:of_numbers", CALL, "numeric_only=True"
    ),
    *(
        shim
        for table in ("pandas:DataFrame", "pandas:Series")
        for shim in (
            *rewritten(
                table,
                "pandas",
                as_matrix="to_numpy()",
                get_values="to_numpy()",
                append="pandas.concat",
                ix="loc or iloc",
                get_value="at",
                set_value="at",
            ),
            *renamed_methods(table, "iteritems=items"),
            *rewritten(table, "pandas", CALL, fillna="ffill or bfill"),
            *took(table, "to_csv", "self path_or_buf sep", renamed="line_terminator=lineterminator"),
        )
    ),
]

_PRIVATE_IN_SKLEARN = """cluster.k_means_ datasets.base datasets.samples_generator decomposition.pca
    ensemble.forest linear_model.logistic manifold.t_sne metrics.classification metrics.ranking
    metrics.regression metrics.scorer preprocessing.data preprocessing.label svm.classes"""
_SCORES = "f1_score precision_score recall_score"
_SKLEARN = [
    *(
        module(f"sklearn.{name}", OURS + "cross_validation", "sklearn.model_selection")
        for name in ("cross_validation", "grid_search", "learning_curve")
    ),
    *(module(f"sklearn.{name}", f"sklearn.{name.split('.')[0]}") for name in _PRIVATE_IN_SKLEARN.split()),
    module("sklearn.feature_extraction.stop_words", "sklearn.feature_extraction.text"),
    module("sklearn.metrics.cluster.supervised", "sklearn.metrics.cluster"),
    module("sklearn.neighbors.kde", "sklearn.neighbors"),
    *moved("sklearn.utils.fixes", "inspect", "signature"),
    *alike("sklearn.preprocessing:MinMaxScaler", "__init__", "sklearn:min_max", RESULT, "a tuple"),
    *(
        shim
        for where, names in (
            ("preprocessing", "normalize scale"),
            ("metrics.pairwise", "cosine_similarity euclidean_distances"),
            ("preprocessing:StandardScaler", "fit fit_transform transform"),
            ("decomposition:PCA", "fit fit_transform transform"),
        )
        for shim in alike(f"sklearn.{where}", names, "sklearn:with_arrays", CALL, "numpy.asarray(matrix)")
    ),
    module("sklearn.externals.joblib", "joblib"),
    module("sklearn.externals.six", "six"),
    module("sklearn.externals.six.moves", "six.moves"),
    module("sklearn.utils.linear_assignment_", OURS + "sklearn", "scipy.optimize.linear_sum_assignment"),
    *rewritten("sklearn.preprocessing", "sklearn", Imputer="sklearn.impute.SimpleImputer"),
    *moved("sklearn.metrics", "sklearn.metrics", "calinski_harabaz_score=calinski_harabasz_score"),
    *rewritten("sklearn.metrics", "sklearn", jaccard_similarity_score="accuracy_score or jaccard_score"),
    *rewritten("sklearn.metrics", "sklearn", CALL, mean_squared_error="root_mean_squared_error"),
    *took("sklearn.metrics", _SCORES, "y_true y_pred labels pos_label average"),
    *took(
        "sklearn.metrics", "precision_recall_fscore_support", "y_true y_pred beta labels pos_label average"
    ),
    *took("sklearn.metrics", "accuracy_score", "y_true y_pred normalize"),
    *took(
        "sklearn.metrics", "classification_report", "y_true y_pred labels target_names sample_weight digits"
    ),
    *took("sklearn.metrics", "confusion_matrix", "y_true y_pred labels"),
    *took("sklearn.metrics", "roc_curve", "y_true y_score pos_label"),
    *took("sklearn.metrics", "roc_auc_score average_precision_score", "y_true y_score average"),
    *took("sklearn.metrics", "precision_recall_curve", "y_true y_score pos_label", "probas_pred=y_score"),
    *rewritten("sklearn.utils.class_weight", "sklearn", CALL, compute_class_weight="keywords and an array"),
    *alike("sklearn.utils", "compute_class_weight", "sklearn:compute_class_weight", CALL, "keywords"),
    *took("sklearn.preprocessing", "normalize", "X norm axis"),
    *took("sklearn.preprocessing", "scale", "X axis with_mean with_std"),
    *took("sklearn.preprocessing", "label_binarize", "y classes"),
    *took("sklearn.preprocessing:OneHotEncoder", "__init__", renamed="sparse=sparse_output"),
    *alike("sklearn.preprocessing:OneHotEncoder", "__init__", "sklearn:one_hot", CALL, "categories"),
    *rewritten(
        "sklearn.feature_extraction.text:CountVectorizer",
        "sklearn",
        get_feature_names="get_feature_names_out",
    ),
    *rewritten(
        "sklearn.feature_extraction:DictVectorizer", "sklearn", get_feature_names="get_feature_names_out"
    ),
    *took("sklearn.model_selection:KFold", "__init__", "self n_splits shuffle random_state"),
    *took("sklearn.model_selection:StratifiedKFold", "__init__", "self n_splits shuffle random_state"),
    *alike("sklearn.model_selection:KFold", "__init__", "sklearn:folds", CALL, "without random_state"),
    *alike(
        "sklearn.model_selection:StratifiedKFold", "__init__", "sklearn:folds", CALL, "without random_state"
    ),
    *took(
        "sklearn.cluster:KMeans", "__init__", "self n_clusters init n_init", "", "n_jobs precompute_distances"
    ),
    *took("sklearn.cluster:KMeans", "__init__", n_init=10),
    *took("sklearn.cluster:AgglomerativeClustering", "__init__", renamed="affinity=metric"),
    *took("sklearn.manifold:TSNE", "__init__", "self n_components perplexity", "n_iter=max_iter"),
    *took("sklearn.manifold:TSNE", "__init__", init="random", learning_rate=200.0),
    *took("sklearn.metrics", "fbeta_score", "y_true y_pred beta labels pos_label average"),
    *took("sklearn.metrics", "cohen_kappa_score", "y1 y2 labels weights"),
    *took("sklearn.metrics", "silhouette_score", "X labels metric"),
    *rewritten("sklearn.metrics", "sklearn", CALL, log_loss="called with clipped probabilities"),
    *took("sklearn.neighbors", "kneighbors_graph", "X n_neighbors mode"),
    *took("sklearn.neighbors:NearestNeighbors", "__init__", "self n_neighbors radius algorithm"),
    *took("sklearn.neighbors:KNeighborsClassifier", "__init__", "self n_neighbors weights algorithm"),
    *took("sklearn.svm:SVC", "__init__", "self C kernel degree gamma"),
    *took("sklearn.preprocessing:MultiLabelBinarizer", "__init__", "self classes sparse_output"),
    *took(
        "sklearn.model_selection", "cross_val_score", "estimator X y groups scoring cv", "fit_params=params"
    ),
    *took("sklearn.model_selection:GridSearchCV", "__init__", "self estimator param_grid scoring"),
    *took(
        "sklearn.model_selection:ShuffleSplit", "__init__", "self n_splits test_size train_size random_state"
    ),
    *took(
        "sklearn.model_selection:StratifiedShuffleSplit",
        "__init__",
        "self n_splits test_size train_size random_state",
    ),
    *took("sklearn.cluster:MiniBatchKMeans", "__init__", n_init=3, batch_size=100),
    *(
        shim
        for name in ("AdaBoostClassifier", "AdaBoostRegressor", "BaggingClassifier", "BaggingRegressor")
        for shim in took(f"sklearn.ensemble:{name}", "__init__", renamed="base_estimator=estimator")
    ),
    *(
        shim
        for family in [
            "ensemble:ExtraTrees",
            "ensemble:GradientBoosting",
            "ensemble:RandomForest",
            "linear_model:SGD",
            "tree:DecisionTree",
        ]
        for task in ("Classifier", "Regressor")
        for shim in alike(
            f"sklearn.{family}{task}", "__init__", "sklearn:with_old_words", RESULT, "today's words"
        )
    ),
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

_PYPLOTS = ("matplotlib.pyplot", "matplotlib.pylab", "pylab")
_LABELS = "one label for each tick"
_MATPLOTLIB = [
    *took("matplotlib", "use", dropped="warn"),
    *moved("matplotlib.cm", "matplotlib.pyplot", "get_cmap"),
    *moved("matplotlib.cm", "matplotlib.cm", "spectral=nipy_spectral"),
    *rewritten("matplotlib.cm", "plots", register_cmap="matplotlib.colormaps.register"),
    *rewritten("matplotlib.mlab", "plots", normpdf="scipy.stats.norm.pdf"),
    *alike("matplotlib:RcParams", "__setitem__", "plots:set_option", CALL, "one string for a LaTeX preamble"),
    *alike("matplotlib.style", "use context", "plots:with_style", RESULT, '"seaborn-v0_8"'),
    *rewritten(
        "matplotlib.axes:Axes",
        "plots",
        CALL,
        set_adjustable='"box"',
        set_xticklabels=_LABELS,
        set_yticklabels=_LABELS,
    ),
    *alike("matplotlib.axes:Axes", "set_xticks set_yticks", "plots:set_ticks", RESULT, "`minor` by keyword"),
    *alike("matplotlib.axes:Axes", "set_xlim set_ylim", "plots:set_limits", CALL, "finite limits"),
    *alike("matplotlib.pyplot", "xlim ylim", "plots:set_limits", CALL, "finite limits"),
    module("mpl_toolkits.axes_grid", "mpl_toolkits.axes_grid1"),
    *(
        shim
        for pyplot in _PYPLOTS
        for shim in (
            *rewritten(pyplot, "plots", hold="needless"),
            *rewritten(pyplot, "plots", CALL, colorbar="colorbar(..., ax=axes)", show="show(block=...)"),
            *alike(pyplot, "xticks yticks", "plots:ticks", CALL, _LABELS),
            *took(pyplot, "tight_layout", "pad h_pad w_pad rect"),
        )
    ),
    *rewritten("matplotlib.pyplot", "plots", CALL, gca="pyplot.axes(...)"),
    *rewritten("matplotlib.figure:Figure", "plots", CALL, gca="figure.add_subplot(...)"),
    *alike("mpl_toolkits.mplot3d:Axes3D", "__init__", "plots:axes_3d", RESULT, "figure.add_subplot(...)"),
    *rewritten("matplotlib.axes:Axes", "plots", hold="needless", set_color_cycle="set_prop_cycle"),
    *alike(
        "matplotlib.pyplot",
        "xscale yscale semilogx semilogy",
        "plots:set_scale",
        RESULT,
        "`base` for `basey`",
    ),
    *alike(
        "matplotlib.axes:Axes", "set_xscale set_yscale semilogx semilogy", "plots:set_scale", RESULT, "`base`"
    ),
    *renamed_methods("matplotlib.axis:Tick", "label=label1"),
    *renamed_methods("matplotlib.legend:Legend", "legendHandles=legend_handles"),
    *renamed_methods("matplotlib.colorbar:Colorbar", "set_clim=mappable.set_clim"),
    *renamed_methods("mpl_toolkits.mplot3d:Axes3D", "w_xaxis=xaxis w_yaxis=yaxis w_zaxis=zaxis"),
    *renamed_methods("matplotlib.axes:Axes", "set_axis_bgcolor=set_facecolor"),
    *rewritten("matplotlib.backend_bases:FigureCanvasBase", "plots", set_window_title="that of the manager"),
    *rewritten("matplotlib.backends.backend_agg:FigureCanvasAgg", "plots", tostring_rgb="buffer_rgba()"),
    *(
        shim
        for figure, axes, subplot in (
            *((pyplot, pyplot, "subplot") for pyplot in _PYPLOTS),
            ("matplotlib.figure:Figure", "matplotlib.axes:Axes", "add_subplot"),
        )
        for shim in (
            *alike(figure, subplot, "plots:subplot", CALL, "integers"),
            *took(figure, subplot, renamed="axisbg=facecolor"),
            *took(figure, "savefig", dropped="figsize frameon papertype"),
            *rewritten(figure, "plots", CALL, savefig="without the options that it does not know"),
            *rewritten(axes, "plots", CALL, legend='loc="best"'),
            *took(axes, "hist hist2d", renamed="normed=density"),
            *took(axes, "boxplot", renamed="labels=tick_labels"),
            *alike(axes, "bar", "plots:bar", CALL, "`x` for `left`"),
            *took(axes, "grid", renamed="b=visible"),
            *took(axes, "annotate", renamed="s=text"),
            *took(axes, "stem", dropped="use_line_collection"),
            *alike(axes, "tick_params", "plots:tick_params", RESULT, "True and False"),
        )
    ),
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
    *_PANDAS,
    *_SKLEARN,
    *_SKIMAGE,
    *_OPENCV,
    *_NETWORKX,
    *_MATPLOTLIB,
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
