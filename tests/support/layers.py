"""Layers as a student writes them: forward gives (out, cache), and backward takes both."""

import numpy as np


def affine(x, w, b):
    return x @ w + b, (x, w)


def affine_backward(dout, cache):
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(0)


def relu(x):
    return np.maximum(x, 0), x


def relu_backward(dout, x):
    return dout * (x > 0)


def softmax(scores):
    p = np.exp(scores - scores.max(-1, keepdims=True))
    p /= p.sum(-1, keepdims=True)
    return p, p


def softmax_backward(dout, p):
    return p * (dout - (dout * p).sum(-1, keepdims=True))


def batch_norm(x, gamma, beta, options):
    options["running_mean"] = 0.9 * options["running_mean"] + 0.1 * x.mean(0)
    deviation = np.sqrt(x.var(0) + 1e-5)
    z = (x - x.mean(0)) / deviation
    return gamma * z + beta, (z, gamma, deviation)


def batch_norm_backward(dout, cache):
    z, gamma, deviation = cache
    dz = dout * gamma
    return (dz - dz.mean(0) - z * (dz * z).mean(0)) / deviation, (dout * z).sum(0), dout.sum(0)


def convolution(image, kernel):
    windows = np.lib.stride_tricks.sliding_window_view(image, kernel.shape)
    return (windows * kernel).sum((2, 3)), (image, kernel, windows)


def convolution_backward(dout, cache):
    image, kernel, windows = cache
    dimage = np.zeros_like(image)
    for i, j in np.ndindex(kernel.shape):
        dimage[i : i + dout.shape[0], j : j + dout.shape[1]] += kernel[i, j] * dout
    return dimage, np.einsum("ab,abij->ij", dout, windows)


def max_pool(x, size):
    groups = x.reshape(len(x), -1, size)
    return groups.max(2), groups == groups.max(2, keepdims=True)


def max_pool_backward(dout, is_largest):
    return (is_largest * dout[..., None]).reshape(len(dout), -1)


def embedding(indices, table):
    return table[indices], (indices, table.shape)


def embedding_backward(dout, cache):
    dtable = np.zeros(cache[1])
    np.add.at(dtable, cache[0], dout)
    return dtable


def attention(q, k, v):
    p, _ = softmax(q @ k.T / np.sqrt(q.shape[1]))
    return p @ v, (q, k, v, p)


def attention_backward(dout, cache):
    q, k, v, p = cache
    dscores = softmax_backward(dout @ v.T, p) / np.sqrt(q.shape[1])
    return dscores @ k, dscores.T @ q, p.T @ dout


def cross_entropy(logits, labels):
    p, _ = softmax(logits)
    return -np.log(p[range(len(p)), labels]).mean(), (p, labels)


def cross_entropy_backward(dout, cache):
    p, labels = cache
    return dout * (p - np.eye(p.shape[1])[labels]) / len(p)


def examples(rng, n, width):
    """Return each layer's two functions and its inputs, for n examples of an even width."""

    def normal(*shape):
        return rng.normal(size=shape)

    x, options = normal(n, width), {"running_mean": 0.0}
    return {
        "affine": (affine, affine_backward, x, normal(width, 3), normal(3)),
        "relu": (relu, relu_backward, x.round(1)),
        "softmax": (softmax, softmax_backward, x),
        "batch norm": (batch_norm, batch_norm_backward, x, normal(width), normal(width), options),
        "convolution": (convolution, convolution_backward, x, normal(2, 3)),
        "max pool": (max_pool, max_pool_backward, x.round(), 2),
        "embedding": (embedding, embedding_backward, np.array([0, 2, 0, 1, 2]), x),
        "attention": (attention, attention_backward, x, normal(5, width), normal(5, 2)),
        "cross-entropy": (cross_entropy, cross_entropy_backward, x, rng.integers(width, size=n)),
    }
