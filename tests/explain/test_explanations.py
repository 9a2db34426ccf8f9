import numpy as np
import pytest
from calculator import comes_out_right
from hypothesis import given, settings
from hypothesis import strategies as st
from setups import MIXES, conventions, problems

import backprop_lab as bl
from backprop_lab.explain.explanation import Cell
from backprop_lab.explain.quantities import by_name

NOTATIONS = ["raizada", "moon", "nielsen"]


@pytest.mark.parametrize(("activation", "output", "loss"), MIXES)
@settings(max_examples=5)
@given(
    draw=st.data(),
    options=conventions(),
    alpha=st.sampled_from([0, 0.7]),
    batch=st.sampled_from([None, 1, 8]),
    decimals=st.sampled_from([None, 9]),
)
def test_the_terms_and_the_numpy_line_both_give_the_cell_in_each_notation(
    activation, output, loss, draw, options, alpha, batch, decimals
):
    sizes, data = draw.draw(problems(output))
    options |= {"activation": activation, "output": output, "loss": loss, "hidden": sizes[1:-1]}
    lab = bl.Lab(data, eta=0.01, alpha=alpha, batch_size=batch, decimals=decimals, **options)
    lab.advance(2)
    rng = np.random.default_rng(0)
    for notation in NOTATIONS:
        lab.notation = notation
        working, variables = lab.snapshot.working, lab.variables
        for name in by_name(working):
            matrix = variables[name]
            row, column = (int(rng.integers(n)) for n in matrix.shape)
            found = lab.explain(name, row, column)
            assert found.value == matrix[row, column] and comes_out_right(found), found
            assert sum(term.value for term in found.terms) == pytest.approx(found.value, abs=1e-12)
            assert len(found.terms) <= 9 and all(map(working.holds, led_to(found)))
            if found.code:
                exec(found.code, others := {k: v for k, v in variables.items() if k != name})
                assert others[name] == pytest.approx(matrix, abs=1e-12), found.code
            is_smooth = not options["l1"] and "relu" not in activation + output
            if found.cell.kind == "gradient" and found.nudged is not None and is_smooth:
                assert found.nudged == pytest.approx(found.value, rel=1e-4, abs=1e-7)


def led_to(found):
    return [part.cell for term in found.terms for part in term.parts if getattr(part, "cell", None)]


def test_a_slope_near_zero_gets_the_digits_that_it_needs():
    lab = bl.Lab(bl.Dataset([[1]], [[0]]), weights=[[[11.253], [0]]])
    (term,) = lab.explain("slope_out").terms
    assert f"{term.text} = {term.value_text}" == "0.99998703 × (1 − 0.99998703) = 1.297e−5"


def test_moons_and_nielsens_matrices_are_the_ones_that_their_readers_would_work_out():
    """Each by its author's own equations."""
    lab = bl.Lab(hidden=3, eta=0.5, alpha=0)
    x, y, (W1, W2) = lab.data.patterns.T, lab.data.targets.T, lab.network.to_moon()
    a1 = 1 / (1 + np.exp(-(W1[:, 1:] @ x + W1[:, :1])))
    a2 = 1 / (1 + np.exp(-(W2[:, 1:] @ a1 + W2[:, :1])))
    delta2 = (a2 - y) * a2 * (1 - a2)
    delta1 = (W2[:, 1:].T @ delta2) * a1 * (1 - a1)
    Y1, db1 = np.vstack([np.ones(4), x]), delta1.sum(axis=1, keepdims=True)
    theirs = {
        "moon": {
            "W1": W1,
            "Y2": a1,
            "e": y - a2,
            "delta1": delta1,
            "deltaW1": -0.5 * delta1 @ Y1.T,
        },
        "nielsen": {"W2": W2[:, 1:], "a2": a2, "delta1": delta1, "dW1": delta1 @ x.T, "db1": db1},
    }
    for notation, matrices in theirs.items():
        lab.notation = notation
        for name, matrix in matrices.items():
            assert lab.variables[name] == pytest.approx(matrix), name
    assert lab.explain("new_W1").formula == "W_ji ← W_ji − η ∂L/∂W_ji"
    assert lab.explain("z1").code == "z1 = W1 @ a0 + b1"


def test_raizadas_names_keep_his_layout_under_any_notation():
    lab = bl.Lab(notation="moon")
    lab.set_weight("w1", 0, 1, 7)
    lab.set_weight("W1", "h1", "bias", 9)
    assert lab.network.weights[0][0, 1] == 7 and lab.network.weights[0][2, 0] == 9


def test_a_weight_change_shows_each_pattern_and_the_momentum_apart():
    lab = bl.Lab()
    lab.advance(3)
    found = lab.explain("dw2", "h1", "y1")
    assert [t.label for t in found.terms] == [
        *(f"pattern {a} {b}" for a in "01" for b in "01"),
        "momentum",
    ]
    assert found.terms[-1].value == 0.8 * lab.step.dw2_last[0, 0]
    assert "<sub>pj</sub>" in found._repr_html_()


def test_a_long_sum_says_what_it_leaves_out():
    assert (
        bl.Lab("circle", batch_size=None).explain("dw1").terms[-2].label
        == "246 other patterns, added up"
    )


def test_sources_lead_back_to_the_inputs():
    working, reached = bl.Lab(hidden=(2, 2)).snapshot.working, set()
    waiting = [Cell("delta", 0, 1, 0)]
    while waiting:
        reached.add(cell := waiting.pop())
        waiting += [source for source in working.explain(cell).sources if source not in reached]
    assert {Cell("sending", 0, 1, 1), Cell("target", 2, 1, 0)} <= reached


@pytest.mark.parametrize("address", [("dw9", 0, 0), ("dw1", 3, 0), ("dw1", "x7", 0)])
def test_a_cell_that_is_not_there_is_refused(address):
    with pytest.raises(ValueError, match=r"Choose from|from 0 to 2"):
        bl.Lab().explain(*address)


def test_the_working_calls_each_matrix_what_a_step_does():
    lab = bl.Lab(hidden=(3, 2))
    lab.advance(2)
    for name, matrix in lab.step.matrices.items():
        assert lab.explain(name).value == matrix[0, 0]
