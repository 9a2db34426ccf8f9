// "Try it": a form or a pad for one input, the network's answer, and answers for a file of rows.

import { download } from "../shared/download.js";
import { button, classes, controlRow, h, select } from "../shared/html.js";
import { pad } from "./digit_pad.js";
import { NO_ANSWER } from "../shared/requests.js";
import { tile, tilesIn } from "../shared/tile.js";
import { chooser, upload } from "../shared/upload.js";
import { widget } from "../shared/widget.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { Sketch } from "./digit_pad.js" */
/** @import { TileShape } from "../shared/tile.js" */
/** @typedef {import("../shared/widget.js").Ui<TryState, typeof local>} Ui */

/**
 * @typedef {object} TryState
 * @property {number} run its number; what was said of a file holds only for that run
 * @property {InputState[]} inputs
 * @property {string[]} texts
 * @property {boolean} has_pad in place of the inputs
 * @property {TileShape | null} image of an example, which the pad then shows
 * @property {DataView} pixels
 * @property {string} answer
 * @property {string} colour of its class
 * @property {string} remark
 * @property {boolean} is_warning
 * @property {string} score
 * @property {Control | null} add
 * @property {number} limit of a file's bytes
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
  sketch: /** @type {Sketch} */ ({ strokes: [], isDrawing: false, isUnheard: false }),
  answered: /** @type {AnswersFile | null} */ (null),
  answeredBy: 0, // the run's number
};

/** @type {(state: TryState, ui: Ui) => Content} */
function view(state, ui) {
  if (!state.answer) return [];
  const { add, score } = state;
  return [
    answer(state),
    state.has_pad ? drawingPad(state, ui) : boxes(state, ui),
    controlRow(
      add && button(add.label, () => ui.ask(...add.request)),
      chooser("Answer a file of rows…", {}, ([file]) => answerFile(file, ui)),
    ),
    fileMessage(ui) || h("p", { class: "bl-note" }, score),
  ];
}

/** @type {(state: TryState) => Content} */
function answer({ answer: text, colour, remark, is_warning }) {
  const dot = colour && h("i", { style: `background:${colour}` });
  return h("div", { class: "bl-answer", role: "group", "aria-label": "Answer" }, [
    h("b", {}, dot, text),
    h("small", { class: classes({ "bl-warning": is_warning }), "aria-live": "polite" }, remark),
  ]);
}

/** @type {(state: TryState, ui: Ui) => Content} */
function boxes({ inputs, texts }, ui) {
  // All that is on the page is sent, since Python may not yet have heard of the last key.
  function send() {
    const controls = ui.element.querySelectorAll(".bl-inputs :is(input, select)");
    const values = [...controls].map((each) => /** @type {HTMLInputElement} */ (each).value);
    ui.local.answered = null;
    return ui.askLatest("try_texts", values);
  }

  const labels = inputs.map(({ name, categories, hint }, k) => {
    /** @type {Options} */
    const options = categories.map((category) => [category, category]);
    const control = options.length
      ? select(name, options, texts[k], send)
      : h("input", { type: "text", "aria-label": name, value: texts[k], oninput: send });
    return h(
      "label",
      { key: name },
      h("span", { title: name }, name),
      control,
      h("small", {}, hint),
    );
  });
  return h("div", { class: "bl-inputs" }, labels);
}

/** @type {(state: TryState, ui: Ui) => Content} */
function drawingPad({ image, pixels }, ui) {
  const { sketch } = ui.local;
  const example = image && tile(image, tilesIn(pixels, 0, image, 1)[0], "");
  return pad(sketch, example, (strokes) => ui.askLatest("try_strokes", strokes));
}

/** @type {(file: File, ui: Ui) => Promise<void>} */
async function answerFile(file, ui) {
  const fault = await upload(file, ui.state.limit, ui);
  const answered = fault ? { message: fault } : await ui.askPatiently("answer_file", file.name);
  ui.local.answered = answered ?? { message: NO_ANSWER };
  ui.local.answeredBy = ui.state.run;
  const made = ui.local.answered?.file;
  if (made) download(...made);
}

/** @type {(ui: Ui) => Content} */
function fileMessage({ local: { answered, answeredBy }, state }) {
  if (!answered || answeredBy !== state.run) return null;
  const name = answered.file ? "bl-note" : "bl-note bl-warning";
  return h("p", { key: "file", class: name, role: "alert" }, answered.message);
}

export default widget({ view, local });
