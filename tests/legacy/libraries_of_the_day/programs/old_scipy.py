import numpy as np
import scipy
import scipy.sparse
from scipy import interpolate, linalg, stats
from scipy.spatial import distance
from showing import show

square = np.array([[2.0, 1.0], [1.0, 3.0]])
surface = np.arange(20.0).reshape(4, 5) ** 2

show("mode", lambda: [stats.mode([1, 2, 2])[0][0], stats.mode(square, None)[1], stats.itemfreq([3, 1, 3])])
show("spline", lambda: interpolate.spline([0, 1, 2, 4, 5], [1, 0, 3, 2, 6], [-1, 0.5, 1.5, 3, 4.5, 5]))
show("linear", lambda: interpolate.interp2d(range(5), range(4), surface)([0.5, 9], 1.25))
show("cubic", lambda: interpolate.interp2d(range(5), range(4), surface, kind="cubic")([0.5, 3], [1, 2.5]))
show("distance", lambda: [distance.cosine(square[:1], square[1:]), distance.euclidean(1, 4)])
show("linalg", lambda: [linalg.eigh(square, eigvals=(1, 1))[0], linalg.solve(square, [1, 2], sym_pos=True)])
show("numpy's", lambda: [scipy.hamming(3), scipy.log10(100)])


def updated():
    matrix = scipy.sparse.dok_matrix((2, 2))
    matrix._update({(0, 1): 3.0})
    return matrix


show("fft", lambda: [scipy.fft([1, 2, 4]).real, scipy.trapz([1, 2, 4]), scipy.median([1, 2, 4])])
show("mode of text", lambda: list(scipy.stats.mode(["b", "a", "b"])))
show("sparse", lambda: [updated(), scipy.sparse.csr_matrix([[1, 2]]).H])
