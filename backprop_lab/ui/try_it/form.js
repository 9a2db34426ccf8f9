// This widget is "Try it". It shows the network's prediction for an input that the user types or
// draws, and downloads predictions for a file of inputs.

import { download, fileChooser, upload } from "../shared/file_transfer.js";
import { button, classes, controlRow, h, select, textInput } from "../shared/html.js";
import { NO_ANSWER } from "../shared/requests.js";
import { splitTiles, tile } from "../shared/tile.js";
import { widget } from "../shared/widget.js";
import { digitPad } from "./digit_pad.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @import { Sketch } from "./digit_pad.js" */
/** @typedef {import("../shared/widget.js").Ui<TryState, typeof local>} Ui */

/**
 * @typedef {object} TryState
 * @property {number} run the run's number; a message about a file applies to one run only
 * @property {InputState[]} inputs
 * @property {string[]} texts
 * @property {boolean} has_pad whether a drawing pad replaces the input boxes
 * @property {TileShape | null} image the shape of the example's image, if the pad shows one
 * @property {DataView} pixels
 * @property {string} answer
 * @property {string} colour the colour of the predicted class
 * @property {string} remark
 * @property {boolean} is_warning
 * @property {string} score
 * @property {Control | null} add
 * @property {number} limit the largest file that can be uploaded, in bytes
 */

/**
 * @typedef {object} InputState
 * @property {string} name
 * @property {string[]} categories
 * @property {string} hint
 */

/**
 * @typedef {object} AnswersFile
 * @property {string} message
 * @property {[name: string, text: string]} [file]
 */

const local = {
  sketch: /** @type {Sketch} */ ({ strokes: [], isDrawing: false, isPending: false }),
  fileResult: /** @type {AnswersFile | null} */ (null),
  fileResultRun: 0, // the number of the run that made that result
};

/** @type {(state: TryState, ui: Ui) => Content} */
function view(state, ui) {
  if (!state.answer) return [];
  const { add, score } = state;
  return [
    prediction(state),
    state.has_pad ? drawingPad(state, ui) : inputBoxes(state, ui),
    controlRow(
      add && button(add.label, () => ui.ask(...add.request)),
      fileChooser("Answer a file of rows…", {}, ([file]) => predictFile(file, ui)),
    ),
    fileMessage(ui) || h("p", { class: "bl-note" }, score),
  ];
}

/** @type {(state: TryState) => Content} */
function prediction({ answer: text, colour, remark, is_warning }) {
  const dot = colour && h("i", { style: `background:${colour}` });
  return h("div", { class: "bl-answer", role: "group", "aria-label": "Answer" }, [
    h("b", {}, dot, text),
    h("small", { class: classes({ "bl-warning": is_warning }), "aria-live": "polite" }, remark),
  ]);
}

/** @type {(state: TryState, ui: Ui) => Content} */
function inputBoxes({ inputs, texts }, ui) {
  // Every box is sent, because Python may not yet have received the previous keystroke.
  function send() {
    const controls = ui.element.querySelectorAll(".bl-inputs :is(input, select)");
    const values = [...controls].map((input) => /** @type {HTMLInputElement} */ (input).value);
    ui.local.fileResult = null;
    return ui.askLatest("try_texts", values);
  }

  const labels = inputs.map(({ name, categories, hint }, k) => {
    /** @type {Options} */
    const options = categories.map((category) => [category, category]);
    const control = options.length
      ? select(name, options, texts[k], send)
      : textInput(texts[k], send, { "aria-label": name });
    const parts = [h("span", { title: name }, name), control, h("small", {}, hint)];
    return h("label", { key: name }, parts);
  });
  return h("div", { class: "bl-inputs" }, labels);
}

/** @type {(state: TryState, ui: Ui) => Content} */
function drawingPad({ image, pixels }, ui) {
  const { sketch } = ui.local;
  const example = image && tile(image, splitTiles(pixels, 0, image, 1)[0], "");
  return digitPad(sketch, example, (strokes) => ui.askLatest("try_strokes", strokes));
}

/** @type {(file: File, ui: Ui) => Promise<void>} */
async function predictFile(file, ui) {
  const error = await upload(file, ui.state.limit, ui);
  const fileResult = error ? { message: error } : await ui.askPatiently("answer_file", file.name);
  ui.local.fileResult = fileResult ?? { message: NO_ANSWER };
  ui.local.fileResultRun = ui.state.run;
  const predictions = ui.local.fileResult?.file;
  if (predictions) download(...predictions);
}

/** @type {(ui: Ui) => Content} */
function fileMessage({ local: { fileResult, fileResultRun }, state }) {
  if (!fileResult || fileResultRun !== state.run) return null;
  const className = fileResult.file ? "bl-note" : "bl-note bl-warning";
  return h("p", { key: "file", class: className, role: "alert" }, fileResult.message);
}

export default widget({ view, local });
