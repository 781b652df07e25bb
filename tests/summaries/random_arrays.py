"""Small models that put arrays of draws through NumPy. Each ends in a text, so that types count too."""

import random

DRAWS = """
np.random.randint(0, 3, 3) | np.random.randint(-1, 2, (1, 3)) | np.random.randint(1, 3, (2, 2))
np.random.randint(2, size=4) | np.random.choice([1, 2, 2], (1, 3)) | np.random.choice([0.5, 1, -2], 3)
np.random.choice([0.1, 0.7], 3) | np.random.choice([True, False], 4) | np.random.choice(4, 3, replace=False)
np.random.permutation(3) | np.random.choice([2**62, 1], 3) | np.random.choice(['a', 'bb'], 3)
(np.random.rand(3) < 0.25) | (np.random.rand(1, 3) * 2 >= 1) | (np.random.random(2) * 4).astype(int)
np.array([np.random.randint(3) for _ in range(3)]) | np.random.choice([0.0, -0.0, 1], 3)
"""
CHANGES = """
X + 1 | 2 - X | X * X | X + Y | X > Y | X == 1 | X != 0 | X == 'a' | X >= 0.5 | X // 2 | X % 2 | X / 2 | X ** 2 | 2 ** X
-X | ~X | X & Y | (X > 0) + (Y > 0) | X * 0.5 | abs(X) | np.maximum(X, Y) | np.minimum(X, 1) | np.logical_and(X, Y)
np.logical_not(X) | np.where(X > 0, X, 5) | np.where(X)[0] | np.flatnonzero(X) | np.clip(X, 0, 1) | np.isin(X, [1, 2])
X + [1, 2, 3] | X * k | X == k | np.sort(X) | np.sort(X, axis=0) | np.sort(X, axis=None) | X.cumsum()
np.cumsum(X, axis=-1) | np.diff(X) | np.unique(X) | np.unique(X, return_counts=True)[1] | np.bincount(X)
np.bincount(X, minlength=3) | X[::-1] | X[1:] | X[..., :2] | X[0] | X[X > 0] | X[Y] | X[[1, 0]] | X.T | X.ravel()
X.reshape(-1, 1) | X.flatten() | X.copy() | np.roll(X, 1) | np.flip(X) | np.asarray(X) | np.array(X) | X
np.concatenate([X, Y]) | np.append(X, 1) | np.vstack((X, Y)) | np.array([X, Y]) | X.astype(int) | X.astype(bool)
X.astype(float) | X.sum(axis=0) | X.sum(axis=-1) | X.max(axis=1) | X.any(axis=0) | X.argmin(axis=-1) | X.mean(axis=0)
np.count_nonzero(X, axis=0) | np.array([5, 6, 7])[X] | np.delete(X, 0) | X.squeeze() | np.zeros(3) | np.arange(3)
X.sum(axis=-1, keepdims=True) | X.max(keepdims=True) | np.convolve(X, [1, 2], 'valid') | np.intersect1d(X, Y + 1)
np.median(X, axis=-1) | X.prod(axis=0)
"""
STEPS = """
X[0] = 2 | X[k] += 1 | X[X > 1] = 0 | X += 1 | X *= Y | X.sort() | X[1:] = Y[:-1] | X[Y] = 1 | X[Y] += 1 | X[k] = 0.5
X[:] = k | k += X | X.fill(1) | np.random.shuffle(X) | for d in X: k += d | for d in X: X[-1] = d + 1
X = Y if k else X
"""
READS = """
X.sum() | sum(X) | np.mean(X) | X.max() | min(X) | np.argmax(X) | X.argmin() | X.any() | np.all(X) | all(X)
np.count_nonzero(X) | len(X) | X.shape | X.size | X.tolist() | list(X) | sorted(X) | len(set(X)) | X[0] | X[-1] | X[k]
X.item() | 1 in X | X | tuple(X) | bool(X) | k | np.sum([k, k]) | np.median(X) | X.prod() | (X > 1).any()
(X == 0).all() | X is Y
np.dot(X, Y) | X.dot([1, 2, 3]) | '-'.join(X)
"""


def _alternatives(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(" | ")]


def source_of(number):
    chooser = random.Random(number)

    def one_of(text, names):
        return chooser.choice(_alternatives(text)).replace("X", names[-1]).replace("Y", chooser.choice(names))

    names, lines = ["a"], ["k = np.random.randint(2)", f"a = {chooser.choice(_alternatives(DRAWS))}"]
    for name in "bcd"[: chooser.randrange(4)]:
        if chooser.random() < 0.3:
            lines.append(one_of(STEPS, chooser.sample(names, len(names))))
        else:
            lines.append(f"{name} = {one_of(CHANGES, names)}")
            names.append(name)
    lines.append(f"one, other = {one_of(READS, names)}, {one_of(READS, names[:1]) if chooser.randrange(2) else 0}")
    return "def model():\n" + "".join(f"    {line}\n" for line in (*lines, "return repr(one) + repr(other)"))
