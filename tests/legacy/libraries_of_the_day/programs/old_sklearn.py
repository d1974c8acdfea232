import numpy as np
import pandas as pd
from showing import show
from sklearn import cross_validation, ensemble, metrics, model_selection, neighbors, preprocessing, svm
from sklearn.base import clone
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.datasets.samples_generator import make_blobs
from sklearn.externals import joblib
from sklearn.externals.six.moves import zip
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.linear_model.base import LinearRegression
from sklearn.manifold import TSNE
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import class_weight

labels, guesses = [0, 0, 1, 1, 1, 2, 0, 2, 2, 1], [0, 1, 1, 1, 0, 2, 0, 2, 1, 1]
points = make_blobs(10, random_state=0)[0]
several = np.array([[1, 0], [1, 1], [0, 0]]), np.array([[1, 1], [1, 1], [0, 0]])

show("folds", lambda: list(cross_validation.KFold(7, n_folds=3, shuffle=True, random_state=1)))
show("strata", lambda: list(cross_validation.StratifiedKFold(labels, 3, shuffle=True, random_state=1)))
show("shuffled", lambda: list(cross_validation.ShuffleSplit(6, n_iter=2, test_size=2, random_state=1)))
show("shuffled strata", lambda: list(cross_validation.StratifiedShuffleSplit(labels, 1, 3, random_state=1)))
show(
    "scores",
    lambda: cross_validation.cross_val_score(
        LinearRegression(), points, labels, cv=cross_validation.KFold(10, 2)
    ),
)
show(
    "by place",
    lambda: [metrics.f1_score(labels, guesses, None, 1, "macro"), list(KFold(2, True, 1).split(labels))],
)
show("idle seed", lambda: list(KFold(2, random_state=1).split(labels[:4])))
show(
    "matrix",
    lambda: [metrics.confusion_matrix(labels, guesses, [1, 0]), preprocessing.normalize(points[:2], "l1", 0)],
)
show(
    "jaccard",
    lambda: [metrics.jaccard_similarity_score(labels, guesses), metrics.jaccard_similarity_score(*several)],
)
show("weights", lambda: class_weight.compute_class_weight("balanced", [0, 1, 2], labels))
show("imputer", lambda: preprocessing.Imputer(strategy="median").fit_transform([[1], [np.nan], [4]]))
show("one hot", lambda: preprocessing.OneHotEncoder(n_values=3, sparse=False).fit_transform([[0], [2]]))
show("words", lambda: CountVectorizer().fit(["one two"]).get_feature_names())
show("defaults", lambda: [clone(KMeans(2, n_jobs=1)).n_init, TSNE(n_iter=250).init, TSNE().learning_rate])
show("externals", lambda: [joblib.Parallel(1)(joblib.delayed(abs)(x) for x in [-1]), list(zip("a", "b"))])
show(
    "more by place",
    lambda: [
        metrics.fbeta_score(labels, guesses, 2, None, 1, "macro"),
        metrics.cohen_kappa_score(labels, guesses, None, "quadratic"),
        metrics.silhouette_score(points, labels, "manhattan"),
        neighbors.NearestNeighbors(2).fit(points).kneighbors(points[:1])[1],
        neighbors.kneighbors_graph(points[:3], 1, "distance"),
        neighbors.KNeighborsClassifier(3, "distance").fit(points, labels).predict(points),
        svm.SVC(2, "linear").fit(points, labels).predict(points),
        preprocessing.MultiLabelBinarizer([2, 1]).fit_transform([[1]]),
        list(model_selection.ShuffleSplit(1, 2, None, 0).split(labels)),
        list(model_selection.StratifiedShuffleSplit(1, 3, None, 0).split(labels, labels)),
        model_selection.cross_val_score(LinearRegression(), points, labels, None, "r2", 2),
        model_selection.GridSearchCV(svm.SVC(), {}, "f1").scoring,
    ],
)
show("clipped", lambda: metrics.log_loss([0, 1], [1.0, 0.5], eps=1e-3))
show(
    "old words",
    lambda: [
        SGDClassifier(loss="log", penalty="none").fit(points, labels).predict_proba(points).shape,
        DecisionTreeRegressor(criterion="mse", max_features="auto", max_depth=1)
        .fit(points, labels)
        .predict(points),
        ensemble.RandomForestClassifier(2, max_features="auto")
        .fit(points, labels)
        .estimators_[0]
        .max_features_,
        len(
            ensemble.BaggingRegressor(base_estimator=LinearRegression())
            .fit(points, labels)
            .estimators_[0]
            .coef_
        ),
        MiniBatchKMeans().n_init,
    ],
)
show(
    "matrices",
    lambda: [
        preprocessing.normalize(np.matrix(points[:2])),
        preprocessing.StandardScaler().fit(np.matrix(points)).transform(np.matrix(points[:1])),
        metrics.pairwise.cosine_similarity(np.matrix(points[:2])),
        preprocessing.MinMaxScaler(feature_range=[-1, 1]).fit_transform(points[:2]),
    ],
)

column, wide = np.array([[1.0], [3], [8]]), np.array([[0.0, 2], [4, 6]])
people = np.array([[30.0, 0, 5], [40, 2, 6], [50, 1, 7]])
named = pd.DataFrame(wide, columns=["a", "b"])


def show_scaler(scaler):
    show("broadcast", lambda: scaler().fit(column).transform(wide))
    show("other names", lambda: scaler().fit(named).transform(named[["b", "a"]]))
    show("mixed names", lambda: scaler().fit_transform(named.rename(columns={"a": 0})))
    show("a matrix", lambda: scaler().fit_transform(np.matrix(wide)))


show_scaler(preprocessing.StandardScaler)
show_scaler(preprocessing.MinMaxScaler)
show(
    "back", lambda: [preprocessing.StandardScaler().fit(column).inverse_transform(x) for x in (wide, wide[0])]
)
show("a row back", lambda: preprocessing.StandardScaler().fit(wide).inverse_transform(wide[0]))
show("some columns", lambda: preprocessing.OneHotEncoder(categorical_features=[1]).fit_transform(people))
show(
    "masked columns",
    lambda: (
        preprocessing.OneHotEncoder(categorical_features=[False, True, False], sparse=False)
        .fit(people)
        .transform(people[:1])
    ),
)
loose = {"stop_words": {"the"}, "ngram_range": [1, 2], "min_df": 0}
show("loose types", lambda: CountVectorizer(binary=1, **loose).fit_transform(["the cat cat sat", "sat"]))
show("tf-idf", lambda: TfidfVectorizer(sublinear_tf=1, **loose).fit_transform(["the cat cat sat", "sat"]))
show("no test part", lambda: model_selection.train_test_split(people, [1, 2, 3], test_size=0, random_state=1))
show("unshuffled", lambda: model_selection.train_test_split([1, 2, 3], test_size=1, shuffle=False))
show("l1", lambda: LogisticRegression(penalty="l1", C=100).fit(people, [0, 1, 1]).predict(people))
show("normalize", lambda: LinearRegression(normalize=True).fit(column, [1, 2, 4]).coef_)
show("reorder", lambda: metrics.auc([0, 1, 0.5], [0, 1, 1], reorder=True))
show("matrices", lambda: svm.SVC(kernel="linear").fit(np.matrix(wide), [0, 1]).predict(np.matrix(wide)))
