"""Correct networks, written as different people would, with the edits that plant bugs in them."""

from typing import NamedTuple


class Style(NamedTuple):
    words: str  # the verdict on the correct network must contain these
    source: str  # this code defines model, predict, update, x and y
    bugs: list[tuple[str, str, str, str]]  # the mistake, the first wrong array, old and new text


START = """
import math, random
import numpy as np
rng = np.random.default_rng(1)
random.seed(1)
X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
Y = np.array([[0], [1], [1], [0]])
def sig(z): return 1 / (1 + np.exp(-z))
"""

STYLES = {
    "a class with rows": Style(
        "half the squared error. The learning rate is 0.7 if that is summed over the 4 examples",
        """
class Net:
    def __init__(self):
        self.W1, self.b1 = rng.normal(size=(2, 4)), np.zeros((1, 4))
        self.W2, self.b2 = rng.normal(size=(4, 1)), np.zeros((1, 1))
        self.lr = 0.7
    def forward(self, x):
        self.z1 = x @ self.W1 + self.b1
        self.h = sig(self.z1)
        self.o = sig(self.h @ self.W2 + self.b2)
        return self.o
    def backward(self, x, y):
        err = y - self.o
        d2 = err * self.o * (1 - self.o)
        d1 = d2 @ self.W2.T * self.h * (1 - self.h)
        self.W2 += self.lr * self.h.T @ d2
        self.b2 += self.lr * d2.sum(axis=0)
        self.W1 += self.lr * x.T @ d1
        self.b1 += self.lr * d1.sum(axis=0)
model, predict, update, x, y = Net(), Net.forward, Net.backward, X, Y
""",
        [
            ("sign", "W2", "y - self.o", "self.o - y"),
            ("missing-slope", "W1", " * self.h * (1 - self.h)", ""),
            ("slope-of-wrong-argument", "W1", "self.h * (1 - self.h)", "self.z1 * (1 - self.z1)"),
            ("updated-weights", "W1", "@ self.W2.T", "@ (self.W2 + self.lr * self.h.T @ d2).T"),
            ("bias-not-learning", "b1", "self.b1 += ", "_ = "),
            ("error-not-delta", "W1", "d1 = d2 @", "d1 = err @"),
            ("mean-not-sum", "b1", "d1.sum", "d1.mean"),
            ("factor-two", "W1", "d1 = d2", "d1 = 2 * d2"),
            ("bias-summed-without-axis", "b1", "d1.sum(axis=0)", "d1.sum()"),
            ("output-delta-reused", "W1", "d2 @ self.W2.T * self.h * (1 - self.h)", "d2"),
            ("error-not-through-weights", "W1", "d2 @ self.W2.T", "err"),
            ("shape", "b1", "self.b1 += self.lr * d1.sum(axis=0)", "self.b1 = self.b1 + d1"),
            ("changes-its-arguments", "changes x", "err = y - self.o", "err = y - self.o; x *= 2"),
        ],
    ),
    "a dict with columns, returned anew": Style(
        "binary cross-entropy. The learning rate is 0.125 if that is summed over the 4 examples",
        """
model = {"W1": np.zeros((3, 2)), "b1": np.zeros((3, 1)), "W2": np.zeros((1, 3))}
def predict(p, x): return sig(p["W2"] @ np.tanh(p["W1"] @ x + p["b1"]))
def update(p, x, y):
    m, A1 = x.shape[1], np.tanh(p["W1"] @ x + p["b1"])
    dZ2 = predict(p, x) - y
    dZ1 = p["W2"].T @ dZ2 * (1 - A1**2)
    g = {"W2": dZ2 @ A1.T / m, "W1": dZ1 @ x.T / m, "b1": np.sum(dZ1, axis=1, keepdims=True) / m}
    return {k: p[k] - 0.5 * g[k] for k in p}
x, y = X.T, Y.T
""",
        [
            ("sign", "model['W2']", "p[k] - 0.5", "p[k] + 0.5"),
            ("missing-slope", "model['W1']", " * (1 - A1**2)", ""),
            ("slope-of-wrong-argument", "model['W1']", "A1**2", "np.tanh(A1)**2"),
            ("bias-summed-without-axis", "model['b1']", ", axis=1, keepdims=True", ""),
            ("mean-not-sum", "model['b1']", "keepdims=True) / m", "keepdims=True)"),
            ("error-not-through-weights", "model['W1']", 'p["W2"].T @ dZ2', "dZ2"),
            ("wrong-slope", "model['W1']", "(1 - A1**2)", "A1 * (1 - A1)"),
        ],
    ),
    "any depth, with lists of column vectors": Style(
        "summed over the 4 examples, or 3 if it is averaged.",
        """
class Net:
    def __init__(self, sizes):
        self.sizes, self.n = sizes, len(sizes)
        self.bs = [rng.normal(size=(m, 1)) for m in sizes[1:]]
        self.ws = [rng.normal(size=(m, n)) for n, m in zip(sizes, sizes[1:])]
    def acts(self, a):
        out = [a]
        for k in range(self.n - 1):
            out.append(sig(self.ws[k] @ out[-1] + self.bs[k]))
        return out
def predict(net, xs): return [net.acts(a)[-1] for a in xs]
def update(net, xs, ys):
    gw, gb = [0 * w for w in net.ws], [0 * b for b in net.bs]
    for a, t in zip(xs, ys):
        acts = net.acts(a)
        top = d = (acts[-1] - t) * acts[-1] * (1 - acts[-1])
        for k in reversed(range(net.n - 1)):
            gw[k] += d @ acts[k].T
            gb[k] += d
            if k: d = net.ws[k].T @ d * acts[k] * (1 - acts[k])
    net.ws = [w - 3.0 / len(xs) * g for w, g in zip(net.ws, gw)]
    net.bs = [b - 3.0 / len(xs) * g for b, g in zip(net.bs, gb)]
model = Net([2, 3, 3, 3])
x, y = [r.reshape(2, 1) for r in X], [np.eye(3)[:, [k % 3]] for k in range(4)]
""",
        [
            ("output-delta-reused", "ws[0]", "net.ws[k].T @ d", "net.ws[k].T @ top"),
            ("error-not-through-weights", "ws[1]", "net.ws[k].T @ d", "d"),
            ("bias-not-learning", "bs[2]", "gb[k] += d", "pass"),
            ("sign", "ws[1]", "(1 - acts[k])", "(acts[k] - 1)"),
            ("", "ws[1]", "net.ws[k].T @ d", "net.ws[k] @ d"),
            ("", "ws[2]", "gw[k] += d", "gw[k] = d"),
        ],
    ),
    "lists of lists, a stored bias input, and momentum": Style(
        "rate is 0.5. There is momentum of 0.1. It updates after each example.",
        """
class NN:
    def __init__(self):
        self.ni, self.nh = 3, 4
        self.ai, self.ah, self.ao = [1.0] * 3, [1.0] * 4, [1.0]
        self.wi = [[random.uniform(-1, 1) for _ in range(4)] for _ in range(3)]
        self.wo = [[random.uniform(-1, 1)] for _ in range(4)]
        self.ci, self.co = [[0.3] * 4 for _ in range(3)], [[0.0] for _ in range(4)]
    def run(self, row):
        self.ai[:2] = row
        for j in range(self.nh):
            self.ah[j] = math.tanh(sum(self.ai[i] * self.wi[i][j] for i in range(self.ni)))
        self.ao[0] = math.tanh(sum(self.ah[j] * self.wo[j][0] for j in range(self.nh)))
        return self.ao[:]
    def learn(self, t):
        do = (t[0] - self.ao[0]) * (1 - self.ao[0] ** 2)
        dh = [do * self.wo[j][0] * (1 - self.ah[j] ** 2) for j in range(self.nh)]
        for j in range(self.nh):
            self.co[j][0] = 0.5 * do * self.ah[j] + 0.1 * self.co[j][0]
            self.wo[j][0] += self.co[j][0]
            for i in range(self.ni):
                self.ci[i][j] = 0.5 * dh[j] * self.ai[i] + 0.1 * self.ci[i][j]
                self.wi[i][j] += self.ci[i][j]
def predict(net, rows): return [net.run(row) for row in rows]
def update(net, rows, targets):
    for row, t in zip(rows, targets):
        net.run(row)
        net.learn(t)
model, x, y = NN(), X.tolist(), Y.tolist()
""",
        [
            ("missing-slope", "wo", " * (1 - self.ao[0] ** 2)", ""),
            ("error-not-through-weights", "wi", "do * self.wo[j][0]", "do"),
            ("output-delta-reused", "wi", "0.5 * dh[j]", "0.5 * do"),
            ("bias-not-learning", "biases in wi", "in range(self.ni):\n", "in range(2):\n"),
        ],
    ),
    "a dict for each neuron, one example at a time": Style(
        "half the squared error. The learning rate is 0.3.",
        """
model = [[{"w": [random.random() for _ in range(n + 1)]} for _ in range(m)]
         for n, m in ((2, 3), (3, 2))]
def predict(net, row):
    for layer in net:
        for cell in layer:
            cell["in"] = list(row) + [1]
            cell["out"] = sig(sum(w * a for w, a in zip(cell["w"], cell["in"])))
        row = [cell["out"] for cell in layer]
    return row
def update(net, row, wanted):
    predict(net, row)
    for j, cell in enumerate(net[1]):
        cell["err"] = wanted[j] - cell["out"]
        cell["delta"] = cell["err"] * cell["out"] * (1 - cell["out"])
    for j, cell in enumerate(net[0]):
        blame = sum(up["w"][j] * up["delta"] for up in net[1])
        cell["delta"] = blame * cell["out"] * (1 - cell["out"])
    for cell in net[0] + net[1]:
        cell["w"] = [w + 0.3 * cell["delta"] * a for w, a in zip(cell["w"], cell["in"])]
x, y = [0, 0], [1, 0]
""",
        [
            ("error-not-delta", "model[0][…]['w']", 'up["delta"]', 'up["err"]'),
            ("wrong-bias-row", "model[0][…]['w']", 'up["w"][j]', 'up["w"][j + 1]'),
            ("sign", "model[1][…]['w']", "w + 0.3", "w - 0.3"),
        ],
    ),
    "a name for every weight": Style(
        "rate is 0.3. It updates after each example.",
        """
class Net:
    def __init__(s):
        s.w1 = s.w2 = s.w3 = s.w4 = s.w5 = s.w6 = 0.5
        s.b1 = s.b2 = s.b3 = 0
        s.rate = 0.15
    def up(s, r):
        h1, h2 = sig(s.w1 * r[0] + s.w2 * r[1] + s.b1), sig(s.w3 * r[0] + s.w4 * r[1] + s.b2)
        return h1, h2, sig(s.w5 * h1 + s.w6 * h2 + s.b3)
    def train(s, rows, ts):
        for r, t in zip(rows, ts):
            h1, h2, o = s.up(r)
            d = s.rate * 2 * (t - o) * o * (1 - o)
            d1, d2 = d * s.w5 * h1 * (1 - h1), d * s.w6 * h2 * (1 - h2)
            s.w5 += d * h1; s.w6 += d * h2; s.b3 += d
            s.w1 += d1 * r[0]; s.w2 += d1 * r[1]; s.b1 += d1
            s.w3 += d2 * r[0]; s.w4 += d2 * r[1]; s.b2 += d2
model, update, x, y = Net(), Net.train, X, Y.ravel()
def predict(net, rows): return np.array([net.up(r)[2] for r in rows])
""",
        [
            ("bias-not-learning", "b3", "s.b3 += d", "pass"),
            ("", "w1 to w4", "d * s.w6", "d * s.w5"),
        ],
    ),
    "one unrolled vector, with the bias first": Style(
        "or 1 if it is averaged. There is weight decay on layer 2's weights in model and layer 1's",
        """
def split(theta): return theta[:12].reshape(4, 3), theta[12:].reshape(2, 5)
def ones(a): return np.c_[np.ones(len(a)), a]
def predict(theta, x):
    T1, T2 = split(theta)
    return sig(ones(sig(ones(x) @ T1.T)) @ T2.T)
def update(theta, x, y):
    T1, T2 = split(theta)
    h, d3 = sig(ones(x) @ T1.T), predict(theta, x) - y
    d2 = (d3 @ T2)[:, 1:] * h * (1 - h)
    G1, G2 = d2.T @ ones(x), d3.T @ ones(h)
    G1[:, 1:] += 0.1 * T1[:, 1:]
    G2[:, 1:] += 0.1 * T2[:, 1:]
    return theta - np.r_[G1.ravel(), G2.ravel()] / len(x)
model, x, y = rng.normal(size=22), X, np.c_[Y, 1 - Y]
""",
        [
            ("wrong-bias-row", "weights in model", "(d3 @ T2)[:, 1:]", "(d3 @ T2)[:, :-1]"),
            ("missing-slope", "weights in model", " * h * (1 - h)", ""),
        ],
    ),
    "layer objects, in float32": Style(
        "of a softmax. The learning rate is 0.005 if that is summed over the 20 examples, or 0.1",
        """
class Dense:
    def __init__(self, n, m):
        self.W, self.b = rng.normal(size=(n, m)).astype("f4"), np.zeros(m, "f4")
    def up(self, a):
        self.a = a
        return a @ self.W + self.b
    def down(self, g):
        below = g @ self.W.T
        self.W -= np.float32(0.1) * self.a.T @ g
        self.b -= np.float32(0.1) * g.sum(axis=0)
        return below
class Relu:
    def up(self, a):
        self.on = a > 0
        return a * self.on
    def down(self, g): return g * self.on
def predict(layers, a):
    for layer in layers: a = layer.up(a)
    return a
def update(layers, x, labels):
    g = np.exp(predict(layers, x))
    g /= g.sum(axis=1, keepdims=True)
    loss = -np.log(g[range(len(g)), labels]).mean()
    g[range(len(g)), labels] -= 1
    g /= len(g)
    for layer in reversed(layers): g = layer.down(g)
    return loss
model = [Dense(5, 8), Relu(), Dense(8, 6), Relu(), Dense(6, 3)]
x, y = rng.normal(size=(20, 5)).astype("f4"), np.arange(20) % 3
""",
        [
            ("missing-slope", "model[2].W", "return g * self.on", "return g"),
            ("updated-weights", "model[2].W", "return below", "return g @ self.W.T"),
            ("bias-summed-without-axis", "model[4].b", "g.sum(axis=0)", "g.sum()"),
        ],
    ),
    "two matrices and no biases": Style(
        "half the squared error. The learning rate is 1 if",
        """
model = (rng.normal(size=(3, 4)), rng.normal(size=(4, 1)))
def predict(m, x): return sig(sig(x @ m[0]) @ m[1])
def update(m, x, y):
    l1, l2 = sig(x @ m[0]), predict(m, x)
    d2 = (y - l2) * l2 * (1 - l2)
    d1 = d2 @ m[1].T * l1 * (1 - l1)
    return m[0] + x.T @ d1, m[1] + l1.T @ d2
x, y = np.c_[X, np.ones(4)], Y
""",
        [
            ("slope-of-wrong-argument", "model[1]", "l2 * (1 - l2)", "sig(l2) * (1 - sig(l2))"),
            ("error-not-delta", "model[0]", "d1 = d2 @", "d1 = (y - l2) @"),
        ],
    ),
    "thresholds, shuffling and a linear output": Style(
        "rate is 0.05. It updates after each example.",
        """
from dataclasses import make_dataclass
Net = make_dataclass("Net", "into_hidden into_output".split(), frozen=True, slots=True)
def f(z): return 2 * sig(z) - 1
def predict(n, x):
    return np.array([np.r_[f(np.r_[r, -1] @ n.into_hidden), -1] @ n.into_output for r in x])
def update(n, x, y):
    V, W = n.into_hidden, n.into_output
    for p in np.random.permutation(len(x)):
        h = f(np.r_[x[p], -1] @ V)
        d = y[p] - np.r_[h, -1] @ W
        dh = W[:-1] @ d * (1 + h) * (1 - h) / 2
        V, W = V + 0.05 * np.outer(np.r_[x[p], -1], dh), W + 0.05 * np.outer(np.r_[h, -1], d)
    return Net(V, W)
model, x, y = Net(rng.normal(size=(3, 4)), rng.normal(size=(5, 1))), X, 100.0 * Y - 30
""",
        [
            ("wrong-bias-row", "weights in into_hidden", "W[:-1]", "W[1:]"),
            ("missing-slope", "weights in into_hidden", " * (1 + h) * (1 - h) / 2", ""),
        ],
    ),
    "its data kept in the object": Style(
        "half the squared error. The learning rate is 0.5 if",
        """
class Net:
    def __init__(self, x, y):
        self.input, self.y, self.rate = x, y, 0.25
        self.first, self.second = rng.random((3, 4)), rng.random((4, 1))
    def feed(self):
        z = self.input @ self.first
        self.h = np.where(z > 0, z, 0.01 * z)
        self.out = sig(self.h @ self.second)
        return self.out
    def back(self):
        d = 2 * (self.y - self.out) * self.out * (1 - self.out)
        dh = d @ self.second.T * np.where(self.h > 0, 1, 0.01)
        self.first += self.rate * self.input.T @ dh
        self.second += self.rate * self.h.T @ d
x, y = np.c_[X, np.ones(4)], Y
model, predict, update = Net(x, y), lambda n, x: n.feed(), lambda n, x, y: n.back()
""",
        [
            ("missing-slope", "first", " * np.where(self.h > 0, 1, 0.01)", ""),
            ("sign", "second", "self.y - self.out", "self.out - self.y"),
        ],
    ),
    "not layered at all": Style(
        "The learning rate is 0.2 if that is summed over the examples.",
        """
model = dict(A=rng.normal(size=(2, 3)), B=rng.normal(size=(3, 1)), skip=np.zeros((2, 1)))
def predict(m, x): return np.sin(x @ m["A"]) @ m["B"] + x @ m["skip"]
def update(m, x, y):
    z, e = x @ m["A"], y - predict(m, x)
    m["A"] += 0.2 * x.T @ (e @ m["B"].T * np.cos(z))
    m["B"] += 0.2 * np.sin(z).T @ e
    m["skip"] += 0.2 * x.T @ e
x, y = X, Y
""",
        [("", "model['A']", "np.cos(z)", "np.sin(z)")],
    ),
    "a value for each number, with its own gradient": Style(
        "half the squared error. The learning rate is 0.1 if",
        """
class V:
    def __init__(self, data, parents=()): self.data, self.grad, self.parents = data, 0.0, parents
    def __add__(a, b): return V(a.data + b.data, ((a, 1), (b, 1)))
    def __mul__(a, b): return V(a.data * b.data, ((a, b.data), (b, a.data)))
    def tanh(a): return V(math.tanh(a.data), ((a, 1 - math.tanh(a.data) ** 2),))
    def back(self, g):
        self.grad += g
        for parent, slope in self.parents: parent.back(g * slope)
class Unit:
    def __init__(self, n): self.w, self.b = [V(random.random()) for _ in range(n)], V(0.0)
    def net(self, xs): return sum((w * a for w, a in zip(self.w, xs)), self.b)
class Net:
    def __init__(self): self.layers, self.lr = [[Unit(2) for _ in range(3)], [Unit(3)]], 0.05
    def out(self, r):
        return self.layers[1][0].net([u.net(map(V, r)).tanh() for u in self.layers[0]])
def predict(net, rows): return [net.out(r).data for r in rows]
def update(net, rows, ts):
    numbers = [v for layer in net.layers for u in layer for v in (*u.w, u.b)]
    for v in numbers: v.grad = 0.0
    for r, t in zip(rows, ts):
        o = net.out(r)
        o.back(2 * (o.data - t))
    for v in numbers: v.data -= net.lr * v.grad
model, x, y = Net(), X.tolist(), [0, 1, 1, 0]
""",
        [
            ("", "set back to 0", "v.grad = 0.0\n    for r", "pass\n    for r"),
            ("missing-slope", "layers[0][…].w[…].data", "1 - math.tanh(a.data) ** 2", "1"),
        ],
    ),
}


def model_in_style(style, *edits):
    """Return the arguments of check_model, after replacing each (old, new) pair in the source."""
    source = STYLES[style].source
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    exec(START + source, names := {})
    return [names[name] for name in ("model", "predict", "update", "x", "y")]
