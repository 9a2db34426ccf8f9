"""The built-in worked examples, and examples typed into the form, give the books' numbers."""

import numpy as np
import pytest
from runs import sample
from viewing import sent

import backprop_lab as bl
from backprop_lab.ui.own_data.worked_example import read_block

BOOKS = sample("worked-examples")


def assert_near(ours, theirs, name):
    for mine, printed in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(
            np.ravel(mine), np.ravel(printed), rtol=0, atol=BOOKS[name]["tolerance"]
        )


@pytest.mark.parametrize("name", ["han-kamber", "negnevitsky", "hagan", "bipolar"])
def test_the_first_update_gives_the_books_numbers(name):
    step = bl.Lab(name).step
    ours = {
        "net": step.net_inputs,
        "activations": step.activations[1:],
        "error": step.error,
        "deltas": step.deltas,
        "sensitivities": [-delta for delta in step.deltas],
        "new_weights": step.new_weights,
    }
    for quantity, printed in BOOKS[name]["expect"].items():
        assert_near(ours[quantity], [printed] if quantity == "error" else printed, name)


def test_mazurs_scene_gives_his_numbers_and_shows_his_loss():
    lab, book = bl.Lab(**bl.scene("by-hand"), goal=None), BOOKS["mazur"]["expect"]
    assert sent(lab.show(), "status")["text"] == "Epoch 0 · ½ SSE 0.2984"
    assert_near(lab.step.new_weights, book["new_weights"], "mazur")
    lab.advance(10_000)
    printed = [book["loss_at_start"], book["loss_after_1"], book["loss_after_9999"]]
    assert_near(lab.snapshot.timeline.losses()[[0, 1, 9999]], printed, "mazur")


def test_the_status_after_an_update_is_what_the_errors_on_show_add_up_to():
    lab = bl.Lab("mazur")
    lab.advance(1)
    assert sent(lab.show(), "status")["text"] == "Epoch 1 · SSE 0.5609"


def test_ngs_costs_are_in_the_status():
    lab = bl.Lab("flower")
    for epoch, cost in BOOKS["flower"]["expect"]["loss_after_so_many_updates"].items():
        lab.advance(int(epoch) - lab.epoch)
        status = sent(lab.show("error"), "status")["text"]
        assert status == f"Epoch {epoch} · Mean cross-entropy {cost:.6f}"


def test_a_chosen_notation_follows_the_user_and_a_books_own_does_not():
    lab = bl.Lab("hagan")
    lab.advance(2)
    lab.open("xor")
    assert lab.notation == "raizada"
    lab.advance(2)
    lab.notation = "moon"
    assert lab.epoch == 2
    lab.return_to(lab.ghosts[0])
    assert (lab.data.name, lab.notation) == ("After Hagan", "moon")


class Form:
    """Fills in the form for a worked example, and holds its texts as the page does."""

    def __init__(self, lab=None, **fields):
        self.lab = lab or bl.Lab()
        self.view = self.lab.show("error")
        form = self.view.answer("example_form", [])
        self.texts = form["empty"] | form["present"] | fields

    def paste(self, grid, text):
        corner = self.view.answer("lay_out_example", [self.texts])["grids"][grid]["keys"][0][0]
        answer = self.view.answer("paste_into_example", [self.texts, corner, text])
        self.texts |= answer.get("texts", {})
        return answer["fault"]

    def use(self):
        return self.view.answer("use_example", [self.texts])


MAZUR = {
    "raizada": [".15\t.25\n.2\t.3\n.35\t.35\n", "[[0.4, 0.5], [0.45, 0.55], [0.6, 0.6]]"],
    "moon": ["[.35 .15 .2; .35 .25 .3]", "0,6;0,4;0,45\r\n0,6;0,5;0,55"],
    "nielsen": [".15,.2\n.25,.3", "0,35\n0,35", "0,4 0,45\n0,5 0,55", "np.array([0.6, 0.6])"],
}


@pytest.mark.parametrize("notation", MAZUR)
def test_mazurs_example_can_be_pasted_as_each_notation_prints_it(notation, same):
    form = Form(layers="2-2-2", biases="fixed", notation=notation)
    for grid, text in enumerate(["0.05, 0.10", "0.01 0.99", *MAZUR[notation]]):
        assert form.paste(grid, text) == ""
    assert form.use() == {"fault": ""} and form.lab.notation == notation
    assert same(form.lab.step.new_weights, bl.Lab(**bl.scene("by-hand")).step.new_weights)


def test_a_pasted_table_brings_its_number_of_patterns_and_they_come_as_listed():
    form = Form(batch_size="1")
    assert form.paste(0, "100 − 1\n0 1\n1 0") == form.paste(1, "0 1 1") == ""
    assert form.use() == {"fault": ""}
    assert form.lab.step.patterns.tolist() == [[100, -1, 1]] and len(form.lab.data) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 2 3\n4 5 6", "2×3, but .* 3×2"), ("1 2\n3", "differ in length"), ("w 1", "“w” is not")],
)
def test_a_block_that_does_not_fit_changes_nothing(text, message):
    form = Form()
    before = dict(form.texts)
    with pytest.raises(ValueError, match=message):
        raise ValueError(form.paste(2, text))
    assert form.texts == before


@pytest.mark.parametrize(
    ("typed", "key", "message"),
    [
        (
            {"w1:bias:0": ""},
            "w1:bias:0",
            "Weights into the output, bias, to y1: this cell is empty",
        ),
        ({"x:0:1": "l"}, "x:0:1", "Inputs, #1, x2: “l” is not a number"),
        ({"layers": "3"}, "layers", "as in 3-2-1"),
        ({"layers": "3-200-1"}, "layers", "from 1 to 12"),
        ({"patterns": "0"}, "patterns", "from 1 to 64"),
        ({"eta": "fast"}, "eta", "learning rate"),
        ({"t:0:0": "-1"}, None, "Use a tanh or bipolar or linear output"),
    ],
)
def test_a_fault_names_its_cell_and_leaves_the_run_alone(typed, key, message):
    form = Form(bl.Lab("han-kamber"), **typed)
    answer = form.use()
    assert message in answer["fault"] and answer.get("key") == key
    assert form.lab.data.name == "Han and Kamber's example"


def test_an_example_comes_back_as_typed_and_a_correction_keeps_the_rest(same):
    lab = bl.Lab("bipolar", optimizer="adam")
    before = lab.step.new_weights
    for _ in range(2):
        assert Form(lab).use() == {"fault": ""}
        assert lab.data.name == "Your example" and same(lab.step.new_weights, before)


def test_the_form_holds_what_was_typed_and_not_what_the_network_sees():
    typed = Form(bl.Lab("negnevitsky"), **{"x:0:0": "30"})
    typed.use()
    typed.lab.configure(scale=True, held_out=0.25, inputs_off="x1", biases="none")
    again = Form(typed.lab)
    assert again.texts == typed.texts | {"biases": "none"}
    assert again.use() == {"fault": ""} and again.lab.inputs_off == ("x1",)


def test_a_books_biases_outlast_an_edit_made_without_them():
    lab = bl.Lab("mazur", biases="none")
    lab.set_weight("w1", 0, 0, 0.2)
    lab.biases = "fixed"
    assert lab.network.weights[0][:, 0].tolist() == [0.2, 0.2, 0.35]


@pytest.mark.parametrize(
    "text",
    [
        "W1 = [1 2; 3 4];",
        "[1 3; 2 4]'",
        "1 2; 3 4",
        "tensor([[1, 2],\n        [3, 4]])",
        "w = np.array([[1, 2], [3, 4]])",
        "1;2\n3;4",
    ],
)
def test_a_matrix_is_read_as_each_program_writes_it(text):
    assert read_block(text, 2) == [["1", "2"], ["3", "4"]]


def test_a_typed_table_is_used_as_typed():
    view = (lab := bl.Lab()).show("error")
    assert view.answer("use_typed", [[["0.05", "0.10", "0.01", "0.99"]], 2]) == ""
    assert lab.step.patterns.tolist() == [[0.05, 0.1, 1]]
    assert lab.step.desired_out.tolist() == [[0.01, 0.99]]
    assert (lab.network.sizes, lab.activation, lab.output) == ([2, 2, 2], "sigmoid", "sigmoid")
