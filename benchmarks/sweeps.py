"""`sweep` beside JAX's `jit` of `vmap`, in float64: the same starts, rates and stopping rule."""

import jax
import jax.numpy as jnp
import numpy as np
from measure import best_times, report, seconds, sized

import backprop_lab as bl

jax.config.update("jax_enable_x64", True)

CASES = [  # problem, sizes, side of the map, seeds, epochs
    ("xor", [2, 2, 1], 64, 1, 2000),
    ("xor", [2, 2, 1], 1, 1000, 2000),
    ("parity", [3, 4, 1], 48, 1, 1500),
    ("encoder-8-3-8", [8, 3, 8], 24, 1, 1500),
    ("addition", [4, 8, 3], 8, 8, 1000),
    ("xor", [2, 2, 1], 64, 10, 2000),
]
QUICK_CASES = [("xor", [2, 2, 1], 64, 1, 5)]


def jax_sweep(data, epochs):
    def half_sse(weights):
        a = data.inputs
        for w in weights:
            a = jax.nn.sigmoid(a @ w[:-1] + w[-1])
        return 0.5 * jnp.sum((data.desired - a) ** 2)

    def one_run(weights, eta, alpha):
        def epoch(state):
            weights, last, n, _ = state
            loss, gradients = jax.value_and_grad(half_sse)(weights)
            last = [alpha * dw - eta * g for dw, g in zip(last, gradients)]
            return [w + dw for w, dw in zip(weights, last)], last, n + 1, 2 * loss

        start = weights, [0 * w for w in weights], 0, jnp.inf
        return jax.lax.while_loop(lambda s: (s[3] > 0.01) & (s[2] < epochs), epoch, start)[2]

    return jax.jit(jax.vmap(one_run))


def compare(name, sizes, side, seeds, epochs):
    data = bl.dataset(name)
    eta = np.geomspace(0.05, 10, side) if side > 1 else [1.0]
    alpha = np.linspace(0, 0.98, side) if side > 1 else [0.8]
    etas, alphas, which = (a.ravel() for a in np.meshgrid(eta, alpha, range(seeds), indexing="ij"))
    starts = [bl.Network.random(sizes, seed=seed).weights for seed in range(seeds)]
    weights = [np.stack(layer)[which] for layer in zip(*starts)]
    compiled, answers = jax_sweep(data, epochs), {}

    def ours():
        options = {"eta": eta, "alpha": alpha, "seed": range(seeds), "max_epochs": epochs}
        answers["ours"] = bl.sweep(sizes, data, **options).epochs.ravel()

    def theirs():
        answers["theirs"] = np.asarray(compiled(weights, etas, alphas))

    first, cold = seconds(theirs), seconds(ours)
    mine, later = best_times([ours, theirs], rounds=3 if len(etas) < 10_000 else 1)
    assert np.mean(answers["ours"] == answers["theirs"]) > 0.6  # the rest is chaos
    what = f"sweep {name} {'-'.join(map(str, sizes))}, {len(etas):,} runs"
    if (name, side, seeds) == ("xor", 64, 1):
        report(what, mine, "s", at_most=1)
        report(f"{what}, starting the workers too", cold, "s", at_most=1)
    detail = f"ours {mine:.2f} s, JAX {first:.2f} s"
    report(what, first / mine, "× JAX's first call", at_least=2, detail=detail)
    report(what, later / mine, "× JAX, compiled", at_least=1, detail=f"JAX {later:.2f} s")


if __name__ == "__main__":
    for case in sized(CASES, quick=QUICK_CASES):
        compare(*case)
