"""The shims of scikit-learn."""

from __future__ import annotations

from evergraph.legacy.shims.rows import (
    OURS,
    Kind,
    alike,
    module,
    moved,
    rewritten,
    took,
)

CALL, RESULT = Kind.CALL, Kind.RESULT
_PRIVATE_IN_SKLEARN = """cluster.k_means_ datasets.base datasets.samples_generator decomposition.pca
    ensemble.forest linear_model.logistic manifold.t_sne metrics.classification metrics.ranking
    metrics.regression metrics.scorer preprocessing.data preprocessing.label svm.classes cluster.dbscan_
    cluster.hierarchical decomposition.nmf decomposition.truncated_svd ensemble.gradient_boosting
    ensemble.weight_boosting linear_model.base linear_model.ridge linear_model.stochastic_gradient
    neighbors.classification neighbors.kd_tree neural_network.multilayer_perceptron tree.export tree.tree"""
_SCALERS = ("sklearn.preprocessing:MinMaxScaler", "sklearn.preprocessing:StandardScaler")
_TEXT = "sklearn.feature_extraction.text"
_SCORES = "f1_score precision_score recall_score"
SKLEARN = [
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
            ("metrics", "mean_absolute_error mean_squared_error r2_score"),
            ("cluster:KMeans", "fit fit_predict predict"),
            ("linear_model:LinearRegression", "fit predict"),
            ("linear_model:LogisticRegression", "fit predict predict_proba"),
            ("manifold:TSNE", "fit_transform"),
            ("svm:SVC", "fit predict"),
            ("decomposition:PCA", "fit fit_transform transform"),
        )
        for shim in alike(f"sklearn.{where}", names, "sklearn:with_arrays", CALL, "numpy.asarray(matrix)")
    ),
    *(
        shim
        for scaler in _SCALERS
        for shim in alike(
            scaler, "fit fit_transform transform", "sklearn_columns:by_position", CALL, "the columns of `fit`"
        )
    ),
    *alike(_SCALERS[0], "inverse_transform", "sklearn:with_arrays", CALL, "numpy.asarray(matrix)"),
    *rewritten(_SCALERS[1], "sklearn_columns", CALL, inverse_transform="an array with the columns of `fit`"),
    *alike(f"{_TEXT}:CountVectorizer", "__init__", "sklearn:with_any_types", RESULT, "the documented types"),
    *alike(f"{_TEXT}:TfidfVectorizer", "__init__", "sklearn:with_any_types", RESULT, "the documented types"),
    *rewritten("sklearn.model_selection", "sklearn", CALL, train_test_split="a test part, and a bool"),
    *alike(
        "sklearn.linear_model:LogisticRegression", "__init__", "sklearn:with_solver_for_l1", RESULT, "solver"
    ),
    *took("sklearn.linear_model:LinearRegression", "__init__", dropped="normalize"),
    *rewritten("sklearn.metrics", "sklearn", CALL, auc="called with sorted points"),
    *moved("sklearn.utils", "sklearn.utils", "safe_indexing=_safe_indexing"),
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
    *alike(
        "sklearn.preprocessing:OneHotEncoder",
        "__init__",
        "sklearn_columns:some_columns",
        CALL,
        "ColumnTransformer",
    ),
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
