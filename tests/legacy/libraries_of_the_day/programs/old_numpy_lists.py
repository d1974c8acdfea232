import io

import numpy as np
from numpy.core.umath_tests import inner1d
from showing import show

rows, steps = [[1], [2, 3], [4, 5, 6]], [[np.ones(2), 1, 0.5], [np.zeros(2), 0, 1.5]]

show("first", lambda: [np.take(rows, [2]), np.delete(rows, 0), np.roll(rows, 1), np.flip(rows, 0)])
show("shapes", lambda: [np.reshape(rows, (3, 1)), np.expand_dims(rows, 0), np.squeeze(rows), np.copy(rows)])
show("columns", lambda: [np.transpose(steps), np.ravel(steps), np.unique([[2, 3], [1], [1]])])
show("joined", lambda: [np.concatenate([rows, rows[:2]]), np.append(rows, rows[1:]), np.append([7], rows)])
show("stacked", lambda: [np.vstack(steps), np.hstack(steps), np.stack(steps), np.column_stack([rows, rows])])
show("lazily", lambda: np.vstack(np.ones(2) for _ in range(2)))
show("numbers", lambda: [np.array([np.ones(1), 2], float), np.asarray([[1, np.ones(1)]], dtype="float32")])
show("logspace", lambda: np.logspace(0, 2, 6 / 2))
show("scalars", lambda: [np.where(rows == 1), np.nonzero(np.float32(2))])
show("vectors", lambda: np.linalg.solve([np.diag([1.0, 2]), np.diag([4.0, 8])], [[1, 2], [3, 4]]))
show("a matrix", lambda: np.linalg.solve(np.diag([1.0, 2]), [[1, 2], [3, 4]]))
show("delimiter", lambda: np.loadtxt(io.StringIO("a\n1::2\n3::4\n"), delimiter="::", skiprows=1))
show("inner1d", lambda: inner1d([[1, 2], [3, 4]], [[5, 6], [7, 8]]))


def refusal(compute):
    try:
        return compute()
    except ValueError:
        return "refused"


show("unequal parts", lambda: refusal(lambda: np.vstack([[1, 2], [3]])))
show("unequal numbers", lambda: refusal(lambda: np.array([np.ones(2), 2], float)))
