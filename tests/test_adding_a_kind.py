"""A new activation, loss or optimiser is one record, as docs/development.md says.

Each is added here from outside the package, and compared with PyTorch's own.
"""

import math
import subprocess

import numpy as np
import pytest
from calculator import comes_out_right

import backprop_lab as bl
from backprop_lab.engine import activations, losses, optimizers
from backprop_lab.engine.formulas import Formula
from backprop_lab.experiment.course import ASKABLE_QUANTITIES, sheet_for_update
from backprop_lab.explain.equations import EquationWriter, blocks_in
from backprop_lab.explain.quantities import by_name
from backprop_lab.teaching.worksheets.paper import Paper
from backprop_lab.teaching.worksheets.paper_text import formulas, rules

K = math.sqrt(2 / math.pi)


def inner(net):
    return np.tanh(K * (net + 0.044715 * net**3))


def written(template):
    """The three forms of a formula that needs only tanh, products and powers."""
    template = template.replace("T", f"tanh({K} * (N + 0.044715 * N^3))").replace("N", "{net}")
    return Formula(
        template.replace("*", "×").replace("-", "−"),
        template.replace("^", "**").replace("tanh", "np.tanh"),
        template.replace("*", ".*").replace("^", ".^"),
    )


# Two net inputs can give one output, so its derivative cannot be had from the output.
GELU = activations.Activation(
    "gelu",
    activate=lambda net: net * (1 + inner(net)) / 2,
    derivative=lambda net, output: (
        (1 + inner(net) + net * (1 - inner(net) ** 2) * K * (1 + 0.134145 * net**2)) / 2
    ),
    formula=written("N * (1 + T) / 2"),
    derivative_formula=written(f"(1 + T + N * (1 - T^2) * {K} * (1 + 0.134145 * N^2)) / 2"),
    sentence="passes its net input through GELU",
)
ABSOLUTE_ERROR = losses.Loss(
    "absolute",
    label="absolute error",
    title="absolute error",
    total=lambda net, outputs, targets, f: float(np.abs(targets - outputs).sum()),
    negative_derivative=lambda error, outputs: np.sign(error),
    formula=Formula("sign({target} − {output})", "np.sign({error})", "sign({error})"),
)
ADAGRAD = optimizers.Optimizer(
    "adagrad",
    label="AdaGrad",
    change=lambda gradient, memory, eta, alpha: (
        -eta * gradient / (np.sqrt(memory.averages[0]) + optimizers.EPSILON)
    ),
    formula=Formula(
        "{rate} × {gradient} / (√{total} + {epsilon})",
        "{rate} * {gradient} / (np.sqrt({total}) + {epsilon})",
        "{rate} * {gradient} ./ (sqrt({total}) + {epsilon})",
    ),
    sentence="Each weight moves less, the larger its gradients have been.",
    averages=(
        optimizers.RunningAverage(
            "total",
            title="sum of squares",
            note="It never shrinks.",
            update=lambda last, gradient, alpha: last + gradient**2,
            formula=Formula(
                "{last} + {gradient}²", "{last} + {gradient} ** 2", "{last} + {gradient} .^ 2"
            ),
        ),
    ),
    usual_etas=(0.3, 0.1),
)
CASES = {
    "softplus": {"activation": "softplus", "output": "softplus"},
    "activation": {"activation": "gelu"},
    "loss": {"loss": "absolute"},
    "optimizer": {"optimizer": "adagrad"},
    "all": {"activation": "gelu", "output": "softmax", "loss": "absolute", "optimizer": "adagrad"},
}
EPOCHS = 6


@pytest.fixture(params=CASES)
def lab(request, monkeypatch):
    monkeypatch.setitem(activations.ACTIVATIONS, GELU.name, GELU)
    monkeypatch.setitem(activations.HIDDEN_ACTIVATIONS, GELU.name, GELU)
    monkeypatch.setitem(losses.LOSSES, ABSOLUTE_ERROR.name, ABSOLUTE_ERROR)
    monkeypatch.setitem(optimizers.OPTIMIZERS, ADAGRAD.name, ADAGRAD)
    data = bl.Dataset([[0.3, -1], [1, 0.5], [-2, 1]], [[1, 0], [0, 1], [0, 1]])
    lab = bl.Lab(data, hidden=3, eta=0.2, alpha=0.5, weight_range=1.5, **CASES[request.param])
    lab.goal = None
    lab.advance(EPOCHS)
    return lab


def test_it_trains_as_pytorchs_own_does(lab, torch):
    functional = torch.nn.functional
    functions = {
        "gelu": lambda net: functional.gelu(net, approximate="tanh"),
        "softmax": lambda net: torch.softmax(net, dim=1),
        "softplus": functional.softplus,
        "sigmoid": torch.sigmoid,
    }
    w1, w2 = (torch.tensor(w, requires_grad=True) for w in lab.snapshot.plan.start.weights)
    optimizer = torch.optim.SGD([w1, w2], lr=0.2, momentum=0.5)
    if lab.optimizer == "adagrad":
        optimizer = torch.optim.Adagrad([w1, w2], lr=0.2, eps=1e-8)
    for _ in range(EPOCHS):
        hidden = functions[lab.activation](torch.tensor(lab.data.patterns) @ w1[:-1] + w1[-1])
        error = torch.tensor(lab.data.targets) - functions[lab.output](hidden @ w2[:-1] + w2[-1])
        optimizer.zero_grad()
        (error.abs() if lab.loss == "absolute" else error**2 / 2).sum().backward()
        optimizer.step()
    for ours, theirs in zip(lab.network.weights, (w1, w2)):
        assert ours == pytest.approx(theirs.detach().numpy(), rel=1e-9)


@pytest.mark.parametrize("notation", ["raizada", "moon", "nielsen"])
def test_every_matrix_is_explained_with_arithmetic_that_comes_out(lab, notation):
    lab.notation = notation
    working, variables = lab.snapshot.working, lab.variables
    for name in by_name(working):
        found = lab.explain(name)
        assert comes_out_right(found), found
        assert sum(term.value for term in found.terms) == pytest.approx(found.value)
        if found.code:
            exec(found.code, others := {k: v for k, v in variables.items() if k != name})
            assert others[name] == pytest.approx(variables[name]), found.code
        if found.cell.kind == "gradient":
            assert found.nudged == pytest.approx(found.value, rel=1e-4)
    for equations in EquationWriter(working).bands().values():
        for block in (block for equation in equations for block in blocks_in(equation)):
            assert working.holds(block.cell(0, 0))


def test_both_exported_scripts_repeat_the_run(lab, need, tmp_path):
    exec(lab.export("numpy"), script := {})
    assert script["w1"] == pytest.approx(lab.network.weights[0], rel=1e-9)
    assert script["predict"](lab.data.patterns) == pytest.approx(lab.network.predict(lab.data))

    path = tmp_path / "run_it.m"
    path.write_text(lab.export("matlab") + "fprintf('RESULT'); fprintf(' %.17g', w1');")
    printed = subprocess.check_output([need("octave-cli", "octave"), "--norc", path], text=True)
    weights = np.array(printed.split("RESULT")[1].split(), dtype=float)
    assert weights == pytest.approx(lab.network.weights[0].ravel(), rel=1e-9)


def test_it_survives_a_file_and_a_link_and_is_drawn(lab, tmp_path):
    lab.save(tmp_path / "run.json")
    opened = bl.Lab.load(tmp_path / "run.json")
    for each in (lab, opened):
        each.advance(1)
    assert np.array_equal(opened.network.weights[0], lab.network.weights[0])
    page = bl.app(lab.link().split("?")[1])
    page.answer("forward", [])
    assert page.viewer.view.notice == "" and page.viewer.snapshot.settings.loss == lab.loss


def test_a_worksheet_states_its_formulas(lab):
    sheet = sheet_for_update(
        lab.snapshot, "A", ASKABLE_QUANTITIES, formulas=True, personal=False, whole_batch=False
    )
    paper = Paper("Ada", sheet)
    text = " ".join([rules(paper), *formulas(paper.working, paper.steps)])
    assert ("sign(t_j − o_j)" in text) == (lab.loss == "absolute")
    assert ("its last value + gradient²" in text) == (lab.optimizer == "adagrad")
    assert ("0.044715" in text) == (lab.activation == "gelu")
