"""What the panels say, as plain data. tests/browser sees it drawn."""

import json

import numpy as np
import pytest
from viewing import described, inside, sent

import backprop_lab as bl
from backprop_lab.data.problems.catalogue import PROBLEMS
from backprop_lab.engine.formatting import number
from backprop_lab.engine.network import WeightPosition
from backprop_lab.experiment.course import PictureOptions
from backprop_lab.experiment.studies import StudyOptions
from backprop_lab.explain.explanation import Cell
from backprop_lab.ui.inside.error_surface import ErrorSurfaceChart
from backprop_lab.ui.inside.hidden_units import hidden_space, images, units
from backprop_lab.ui.inside.over_time import GradientsChart, TracesChart
from backprop_lab.ui.many_runs import study_charts
from backprop_lab.ui.shared.chart import round_ticks
from backprop_lab.ui.shared.view_state import MatrixLayout
from backprop_lab.ui.shell.message_bar import MessageBar, narrate
from backprop_lab.ui.try_it.score_panels import confusion, outputs
from backprop_lab.ui.watch import training_controls
from backprop_lab.ui.watch.decision_boundary import fitted_curve, surface
from backprop_lab.ui.watch.error_curve import ErrorChart
from backprop_lab.ui.watch.network_diagram import network
from backprop_lab.ui.work_it_out.explanation_panel import explanation
from backprop_lab.ui.work_it_out.matrix_panel import matrices


def trained(name="xor", epochs=20, **settings):
    lab = bl.Lab(name, **settings)
    lab.advance(epochs)
    return lab


def labels(chart):
    return [key["label"] for key in chart.caption["legend"]]


ALL = {"page": "Work it out", "matrix_layout": MatrixLayout.ALL}


def items_of(state):
    return [i for band in state["bands"] for eq in band["equations"] for i in eq if "kind" in i]


def tables(lab, **view):
    """Each matrix on show by its name: how it is described, and its numbers as they are written."""
    state, found = described(matrices, lab, **view or ALL), {}
    for item in items_of(state):
        shape = len(item["rows"]), len(item["columns"])
        values = np.frombuffer(state["numbers"], count=np.prod(shape), offset=8 * item["offset"])
        found[item["name"]] = (
            item,
            values.reshape(shape).T if item["turned"] else values.reshape(shape),
        )
    return found


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_problems_matrices_diagram_and_curves_hold_its_own_numbers(name):
    lab = trained(name, 3, notation="raizada", measure="sse")
    shown, step = tables(lab), lab.step
    for matrix, values in step.matrices.items():
        assert np.array_equal(shown[matrix][1], values[: len(shown[matrix][1])]), matrix

    for matrix, (_, corner) in tables(lab, page="Watch").items():
        rows, columns = corner.shape
        assert np.array_equal(corner, lab.variables[matrix][:rows, :columns]), matrix

    diagram = described(network, lab).state
    layers, values = diagram["layers"], np.frombuffer(diagram["values"])
    drawn = [each[0, : len(layer["names"])] for each, layer in zip(step.activations, layers)]
    assert np.array_equal(values, np.concatenate(drawn))
    linked = [w.ravel() for w, layer in zip(step.weights, layers[1:]) if layer["has_links"]]
    assert np.array_equal(np.frombuffer(diagram["weights"]), np.concatenate([[], *linked]))

    chart = described(ErrorChart(), lab)
    curve, patterns = chart.marks["curve"], len(lab.data) if lab.data.test else 1
    assert curve.y * patterns == pytest.approx([*lab.sse, lab.network.sse(lab.data)])
    assert curve.x[-1] == 3 and chart.y.high >= curve.y.max()
    if lab.data.test:
        assert chart.marks["held out"].y * len(lab.data.test) == pytest.approx(lab.test_sse)


@pytest.mark.parametrize("optimizer", ["momentum", "rmsprop", "adam"])
@pytest.mark.parametrize("biases", ["learn", "none"])
@pytest.mark.parametrize("notation", ["raizada", "moon", "nielsen"])
def test_each_number_on_show_is_the_cell_that_a_click_on_it_would_choose(
    notation, biases, optimizer
):
    lab = trained(hidden=3, notation=notation, biases=biases, optimizer=optimizer, eta=0.05)
    for name, (item, values) in tables(lab).items():
        assert np.array_equal(values, eval(name, lab.variables))
        for (i, j), value in np.ndenumerate(values.T if item["turned"] else values):
            cell = Cell(item["kind"], item["layer"], item["rows"][i], item["columns"][j])
            assert lab.snapshot.working.value(cell) == value
        assert biases == "learn" or "bias" not in str(
            [item["row_labels"], item["column_labels"], name]
        )


def test_the_curve_and_the_status_show_the_loss_in_use_and_switch_to_sse_or_accuracy():
    lab, chart = trained("iris", 10, weight_decay=0.01), ErrorChart()
    net, data, test = lab.network, lab.data, lab.data.test

    def cross_entropy(part):
        return -np.sum(part.targets * np.log(net.predict(part.patterns)))

    loss = cross_entropy(data) + 11 * 0.005 * sum(np.sum(w**2) for w in net.weights)
    expected = {
        "auto": (f"Cross-entropy + penalty {loss:.4f}", loss / 105, cross_entropy(test) / 45),
        "sse": (f"SSE {net.sse(data):.4f}", net.sse(data) / 105, net.sse(test) / 45),
        "accuracy": (
            f"Accuracy {net.accuracy(data):.1%}",
            100 * net.accuracy(data),
            100 * net.accuracy(test),
        ),
    }
    for measure, (status, *ends) in expected.items():
        lab.measure = measure
        marks = described(chart, lab).marks
        assert described(training_controls.status, lab)["text"] == f"Epoch 10 · {status}"
        assert [marks["curve"].y[-1], marks["held out"].y[-1]] == pytest.approx(ends)


def test_runs_under_two_losses_share_a_chart_only_as_sse():
    lab = trained()
    lab.loss = "cross_entropy"
    lab.advance(20)
    chart = described(ErrorChart(), lab)
    assert chart.caption["title"] == "Cross-entropy" and "other 0" not in chart.marks
    assert labels(chart) == ["now: cross-entropy", "SSE"]  # the ghost can still be gone back to
    lab.pin()
    lab.loss = "sse"
    lab.advance(20)
    lab.pin()
    lab.loss = "cross_entropy"
    chart = described(ErrorChart(), lab)
    assert "SSE" in chart.caption["title"]
    assert np.array_equal(chart.marks["other 0"].y, lab.pins[0].sse.values)


def test_a_long_batch_sends_the_page_with_the_chosen_pattern():
    lab = bl.Lab("digits", batch_size=None)
    inside(lab).show_pattern(7)
    item, values = tables(lab)["out_act"]
    assert (item["rows"], item["shape"]) == ([5, 6, 7, 8, 9], "1348×10")
    assert np.array_equal(values, lab.step.out_act[5:10])


def test_a_walk_lights_one_result_at_a_time_and_veils_those_to_come():
    lab, lit = bl.Lab(), []
    for _ in range(9):
        lab.forward("phase")
        items = items_of(described(matrices, lab, **ALL))
        lit.append([item["name"] for item in items if item.get("lit")])
        veiled = {item["name"] for item in items if item.get("veiled")}
        assert not veiled & {name for names in lit for name in names}
        assert ("new_w1" in veiled) == (len(lit) < 9)
    assert lit == [
        *(["winp_into_hid"], ["hid_act"], ["winp_into_out"], ["out_act"], ["output_error"]),
        *(["deltas_out"], ["deltas_hid"], ["dw1", "dw2"], ["new_w1", "new_w2"]),
    ]


def test_a_lecture_that_asks_for_nielsens_gradient_shows_what_it_is_made_of():
    lab = bl.Lab(notation="nielsen")
    inside(lab).go_to(0, 7, guessing=True)
    shown = tables(lab, page="Work it out")
    assert shown["dW1"][0]["veiled"] and not shown["delta1"][0]["veiled"]
    assert shown["delta1"][1] @ shown["a0.T"][1] == pytest.approx(shown["dW1"][1])


def plane_of(state):
    """The inputs at each point of the surface, from its ticks."""
    axes = []
    for axis in state["backdrop"]["axes"]:
        at, values = zip(*((at, float(text.replace("−", "-"))) for at, text in axis["ticks"]))
        axes.append(np.polyval(np.polyfit(at, values, 1), np.linspace(0, 1, 41)))
    return np.column_stack([each.ravel() for each in np.meshgrid(*axes)])


@pytest.mark.parametrize("name", ["xor", "moons", "three-classes"])
def test_the_surface_has_equal_axes_the_networks_answers_and_the_hidden_units_lines(name):
    lab = trained(name, 450 if name == "xor" else 20, scale=True)
    state = described(surface, lab).state
    points = plane_of(state)
    assert np.ptp(points[:, 0]) == pytest.approx(np.ptp(points[:, 1]))
    assert np.array_equal(np.frombuffer(state["answers"], np.uint8), lab.network.classify(points))
    corners, w = lab.data.scaling.inputs(points[[0, 40, -41, -1]]), lab.network.weights[0]
    net_inputs = np.frombuffer(state["net_inputs"], "<f4").reshape(-1, 4).T
    assert net_inputs == pytest.approx(corners @ w[:-1] + w[-1], abs=1e-4)


def test_each_unit_shows_its_own_response_and_the_datas_own_names():
    lab = trained(epochs=600)
    tiles = np.frombuffer(described(network, lab).state["tiles"], np.int8).reshape(5, 21, 21)
    points = plane_of(described(surface, lab).state).reshape(41, 41, 2)[::-2, ::2].reshape(-1, 2)
    activities = np.hstack(lab.network.activations(points)[1:]).T.reshape(3, 21, 21)
    assert (tiles[2:] / 127 + 1) / 2 == pytest.approx(activities, abs=0.005)
    first, *_, last = described(network, bl.Lab("iris")).state["layers"]
    assert (first["own_names"][0], last["own_names"][2]) == ("sepal length", "virginica")


def test_the_narration_follows_xor_from_its_plateau_to_its_finish():
    lab, titles = bl.Lab(), []
    while not lab.outcome:
        lab.advance(3)
        titles.append(described(MessageBar(), lab)["lines"][0]["title"])
    story = list(dict.fromkeys(titles))
    assert story[:3] == ["Starting", "On a plateau", "Off the plateau"]
    assert story[-2:] == ["Fine-tuning", "Solved"]
    sizes = []
    for epoch in (225, 250):
        lab.seek(epoch)
        sizes.append(np.linalg.norm(lab.network.weights[0][:, 1]))
    growth = f"into h2 are growing: from {sizes[0]:.3g} to {sizes[1]:.3g} in size since epoch 225"
    assert growth in narrate(lab.snapshot).text


@pytest.mark.parametrize(
    ("scene", "epochs", "words"),
    [
        ("oscillating", 20, "often gone up"),
        ("saturated", 20, "and so are the weights"),
        ("hidden-space", 30, "the weights are still shifting"),
    ],
)
def test_the_narration_tells_a_flat_error_from_a_jumpy_one_and_still_weights_from_moving(
    scene, epochs, words
):
    lab = bl.Lab(**bl.scene(scene))
    lab.advance(epochs)
    assert words in narrate(lab.snapshot).text


def test_the_fitted_curve_and_the_outputs_are_the_networks():
    lab = trained("wave")
    curve = described(fitted_curve, lab).marks["curve"]
    assert np.array_equal(curve.y, lab.network.predict(curve.x).ravel())
    dots = described(outputs, lab).marks["training"]
    assert np.array_equal(dots.x, lab.data.targets.ravel())
    assert dots.y == pytest.approx(lab.network.predict(lab.data.patterns).ravel())


def test_hidden_space_has_the_activities_and_the_line_where_the_output_is_a_half():
    lab = trained(epochs=600)
    marks = described(hidden_space, lab).marks
    assert np.array_equal(
        np.column_stack([marks["patterns"].x, marks["patterns"].y]), lab.step.hid_act
    )
    line = np.column_stack([marks["boundary"].x, marks["boundary"].y])
    assert bl.Network(lab.network.weights[1:]).predict(line) == pytest.approx(0.5)


def test_each_unit_and_each_digit_gets_a_named_tile():
    assert described(units, bl.Lab(hidden=(2, 1))).state["names"] == ["h1", "h2", "h3"]
    chart = described(images, trained("digits", 1))
    wrong = sum("✗" in name for name in chart.state["names"])
    assert chart.caption["summary"] == f"{24 - wrong} of these 24 are read rightly."


def test_the_confusion_matrix_counts_the_held_out_patterns_and_says_which_accuracy_is_which():
    lab = trained("iris", 1)
    chart, test = described(confusion, lab), lab.data.test
    counts = chart.marks["counts"]
    for x, y, text in zip(counts.x, counts.y, counts.texts):
        answer, truth = (
            [name[:3] for name in test.classes].index(axis.ticks[at][:3])
            for axis, at in ((chart.x, x), (chart.y, y))
        )
        assert int(text) == np.sum(
            (lab.network.classify(test.patterns) == answer) & (test.labels == truth)
        )
    held_out, training = (lab.network.accuracy(part) for part in (test, lab.data))
    assert chart.caption["note"] == f"right: {held_out:.1%} held out, {training:.1%} training"
    assert sum(map(int, counts.texts)) == len(test)


@pytest.mark.parametrize(("name", "hidden"), [("xor", 2), ("spirals", (4, 3)), ("digits", 3)])
def test_the_error_surface_and_the_gradients_are_those_of_all_the_patterns(name, hidden):
    lab, landscape = trained(name, 3, hidden=hidden), ErrorSurfaceChart()
    assert described(landscape, lab).caption["note"] == "other weights as they are now"
    shown = landscape.shown
    values = np.linspace(-shown.reach, shown.reach, 33)
    lowest = np.unravel_index(shown.heights.argmin(), (33, 33))
    for row, column in [(0, 0), (32, 5), (7, 20), (16, 16), lowest]:
        weights = [w.copy() for w in lab.network.weights]
        for (k, i, j), value in zip(shown.chosen, (values[column], values[row])):
            weights[k][i, j] = value
        true = lab.network.with_weights(weights).sse(lab.data)
        assert shown.heights[row, column] == pytest.approx(true)
    step = next(bl.steps(lab.network, lab.data, loss=lab.loss, eta=1))
    size = np.sqrt(np.mean(step.dw1**2))
    assert described(GradientsChart(), lab).caption["summary"].startswith(f"w1: {number(size, 2)},")


def test_the_legend_names_the_rates_that_each_run_has_and_no_label_twice():
    lab = bl.Lab()
    for seed in (0, 0, 1):
        lab.seed = seed
        lab.advance(30)
        lab.reset()
    for change in ({"eta": 0.5}, {"alpha": 0.1}):
        lab.advance(10)
        lab.configure(**change)
    assert labels(described(ErrorChart(), lab))[:4] == [
        "now: η 1 → 0.5 at 10, α 0.8 → 0.1 at 20, seed 1",
        "η 1, α 0.8, seed 1",
        "η 1, α 0.8, seed 0, 30 epochs",
        "η 1, α 0.8, seed 0, 30 epochs (2)",
    ]


def test_the_chosen_number_is_explained_and_the_status_names_the_outcome():
    lab = trained(epochs=600)
    assert described(training_controls.status, lab)["text"] == "Epoch 504 · SSE 0.0099 · Solved"
    inside(lab).select(Cell("delta", 0, 1, 0))
    shown = described(explanation, lab)["found"]
    assert shown["title"] == "Delta of h1, pattern 0 1"
    assert shown["value"] == number(lab.step.deltas_hid[1, 0])


def test_the_pictures_of_the_starts_agree_with_a_sweep():
    lab = bl.Lab(max_epochs=600)
    lab.study("starts")
    swept = bl.sweep([2, 2, 1], lab.data, seed=range(100), max_epochs=600)
    solved = swept.solved.ravel()
    chart = described(study_charts.curves, lab)
    assert labels(chart)[0].startswith(f"{solved.sum()}% solved")
    assert np.array_equal(chart.marks["curves"].x[solved, -1], swept.epochs.ravel()[solved])
    assert described(study_charts.histogram, lab).marks["bars"].y.sum() == 2 * solved.sum()
    shares = described(study_charts.by_hidden_units, lab).marks["shares"].y
    assert shares[:2] == pytest.approx([0, solved.sum()])


def test_a_cancelled_study_counts_no_unfinished_run_as_a_failure():
    lab = bl.Lab()
    study = inside(lab).study("starts", StudyOptions())
    while study.solved.sum() < 20:
        inside(lab).tick(0.001)
    inside(lab).cancel("starts")
    solved = study.solved.sum()
    wanted = [f"{solved} solved", "0 not solved", f"{100 - solved} unfinished"]
    assert labels(described(study_charts.curves, lab)) == wanted and "unfinished" in repr(study)
    assert "Cancelled" in described(study_charts.histogram, lab).caption["warning"]


OTHER_PAIR = WeightPosition(1, 0, 0), WeightPosition(0, 1, 0)
OTHER_AXES = {"pictures": PictureOptions(pairs={"start-map": OTHER_PAIR})}


@pytest.mark.parametrize(
    ("kind", "panel", "change", "view"),
    [
        ("starts", study_charts.curves, lambda lab: lab.configure(goal=0.3), {}),
        ("starts", study_charts.histogram, lambda lab: lab.configure(max_epochs=50), {}),
        ("starts", study_charts.by_hidden_units, lambda lab: lab.configure(eta=2), {}),
        ("map", study_charts.rate_map, lambda lab: lab.configure(goal=0.3), {}),
        ("start-map", study_charts.start_map, lambda lab: None, OTHER_AXES),
        (
            "start-map",
            study_charts.start_map,
            lambda lab: (lab.reset(), lab.set_weight("w2", 0, 0, 3)),
            {},
        ),
    ],
)
def test_a_result_that_is_out_of_date_says_so(kind, panel, change, view):
    lab = bl.Lab(goal=1.001)
    lab.visit(lab.study(kind, max_epochs=20, compare=False), 3)
    assert not described(panel, lab).caption["warning"]
    change(lab)
    chart = described(panel, lab, **view)
    assert chart.stale and chart.caption["warning"].startswith("Out of date")


@pytest.mark.parametrize("batch_size", [None, 3])
def test_chosen_numbers_are_plotted_over_the_epochs(batch_size):
    lab = trained("encoder-8-3-8", 40, batch_size=batch_size)
    pattern, view = lab.step.batch.rows[1], lab.show("traces", "matrices")

    def press(button):
        name, *values = json.loads(json.dumps(button["request"]))
        view.answer(name, values)
        return described(TracesChart(), lab, pictures=view.viewer.view.pictures)

    view.answer("select", [["activation", 0, 1, 0]])
    chart = press(sent(view, "explanation")["buttons"][0])
    chart = press(chart.caption["controls"][0])  # the rest of the layer: Mitchell's plot
    view.answer("select", [["weight", 1, 2, 5]])
    chart = press(sent(view, "explanation")["buttons"][0])
    assert labels(chart) == [
        *(f"Activity of h{j}, pattern #{pattern + 1}" for j in (1, 2, 3)),
        "Weight h3 → y6",
    ]
    lines = chart.marks["lines"]
    for epoch in (0, 17, 40):
        lab.seek(epoch)
        hidden = lab.network.activations(lab.data.patterns)[1][pattern]
        at = lines.x.index(epoch)
        assert lines.y[:, at] == pytest.approx([*hidden, lab.network.weights[1][2, 5]])


def test_long_class_names_stay_apart():
    names = [f"{kind} tree" for kind in ("Coast live oak", "Coast redwood", "Elm", "Ash", "Yew")]
    lab = bl.Lab(bl.Dataset(np.eye(5), np.eye(5), classes=names))
    chart = described(confusion, lab)
    assert list(chart.x.ticks.values()) == list("12345")
    assert list(chart.y.ticks.values())[:3] == ["Coast live oak 1", "Coast redwood 2", "Elm 3"]


@pytest.mark.parametrize(
    ("high", "last"), [(9e3, "8,000"), (9e5, "800k"), (2.5e6, "2.5M"), (3e9, "3bn")]
)
def test_large_amounts_get_short_ticks(high, last):
    assert list(round_ticks(0, high).values())[-1] == last


def test_pictures_do_not_open_on_a_dead_unit_or_a_silent_input():
    lab = bl.Lab(activation="relu", weights=[[[-1, 1, 2], [-1, 2, 1], [-1, 0, 0]], [[1]] * 4])
    chart = described(hidden_space, lab)
    assert (chart.x.label, chart.y.label) == ("activity of h2", "activity of h3")
    assert described(ErrorSurfaceChart(), lab).x.label == "weight x1 → h2"
    digits = ErrorSurfaceChart()
    described(digits, bl.Lab("digits", hidden=4))
    assert np.ptp(digits.shown.heights, axis=0).min() > 0 < np.ptp(digits.shown.heights, 1).min()


def test_two_patterns_at_one_place_in_hidden_space_both_show():
    lab = bl.Lab(seed=11)
    lab.advance(3000)
    marks = described(hidden_space, lab).marks
    assert "1 0, 1 1" in marks["names"].texts
    assert marks["under"].colours[0] != marks["patterns"].colours[3]
