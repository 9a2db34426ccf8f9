// The form for a book's worked example. The page keeps what is typed; Python lays it out.

import { dialog } from "../shared/dialog.js";
import { field } from "../shared/field.js";
import { button, controlRow, h } from "../shared/html.js";
import { numberGrid } from "./number_grid.js";
import { NO_ANSWER } from "../shared/requests.js";
import { store, stored } from "../shared/storage.js";

/** @import { FieldState } from "../shared/field.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { GridState } from "./number_grid.js" */
/** @import { Ui } from "../shell/picker.js" */
/** @typedef {Record<string, string>} Texts by the key of each field and cell */

/**
 * @typedef {object} Answer
 * @property {string} fault
 * @property {string} [key] of the field or cell at fault
 * @property {GridState[]} [grids]
 * @property {Texts} [texts] to put into the form
 */

export const EXAMPLE_CARD = {
  name: "example",
  group: "Your own data",
  title: "A worked example",
  sentence: "Type a book's patterns and weights, and check its figures.",
};

export const example = {
  shape: /** @type {FieldState[]} */ ([]), // the fields that decide the grids
  settings: /** @type {FieldState[]} */ ([]),
  grids: /** @type {GridState[]} */ ([]),
  texts: /** @type {Texts} */ ({}),
  fault: "",
  faultyKey: "",
};

// Both outlast a reload: what has been typed and not yet used, and what was last used.
const DRAFT = "backprop-lab example";
const LAST_USED = "backprop-lab last example";

/** @type {(ui: Ui, startEmpty?: boolean) => Promise<void>} */
export async function openExample(ui, startEmpty = false) {
  const form = await ui.ask("example_form");
  if (!form) return;
  const { shape, settings, empty, present } = form;
  if (startEmpty) store("sessionStorage", DRAFT, null);
  const earlier = { ...empty, ...stored("sessionStorage", LAST_USED), ...present };
  const texts = startEmpty ? empty : (stored("sessionStorage", DRAFT) ?? earlier);
  Object.assign(ui.local.example, { shape, settings, texts: { ...empty, ...texts } });
  await layOut(ui);
  ui.local.showing = "example";
}

/** @type {(ui: Ui, answer: Answer | undefined) => void} */
function heed(ui, answer) {
  const form = ui.local.example;
  form.fault = answer ? answer.fault : NO_ANSWER;
  form.faultyKey = answer?.key ?? "";
  form.grids = answer?.grids ?? form.grids;
}

/** @param {Ui} ui */
async function layOut(ui) {
  heed(ui, await ui.ask("lay_out_example", ui.local.example.texts));
}

/** @type {(ui: Ui, changes: Texts) => void} */
function write(ui, changes) {
  const form = ui.local.example;
  Object.assign(form.texts, changes);
  store("sessionStorage", DRAFT, form.texts);
  if (form.faultyKey in changes) heed(ui, { fault: "" });
}

/** @type {(ui: Ui, key: string, text: string) => Promise<void>} */
async function paste(ui, key, text) {
  /** @type {Answer | undefined} */
  const answer = await ui.ask("paste_into_example", ui.local.example.texts, key, text);
  if (answer?.texts) write(ui, answer.texts);
  heed(ui, answer);
}

/** @param {Ui} ui */
async function use(ui) {
  const form = ui.local.example;
  heed(ui, await ui.ask("use_example", form.texts));
  if (!form.fault) {
    store("sessionStorage", LAST_USED, form.texts);
    store("sessionStorage", DRAFT, null);
    ui.local.showing = null;
  } else if (form.faultyKey) {
    const place = `[data-key="${form.faultyKey}"]`;
    /** @type {HTMLElement | null} */ (ui.element.querySelector(place))?.focus();
  }
}

/** @param {Ui} ui */
export function exampleDialog(ui) {
  const form = ui.local.example;

  function close() {
    ui.local.showing = null;
  }

  /** @type {(state: FieldState, then?: (ui: Ui) => Promise<void>) => Content} */
  function control(state, then) {
    return field({ ...state, value: form.texts[state.name] }, (text) => {
      write(ui, { [state.name]: text });
      return then?.(ui);
    });
  }

  const grids = form.grids.map((grid) =>
    numberGrid(grid, {
      texts: form.texts,
      faultyKey: form.faultyKey,
      type: (key, text) => write(ui, { [key]: text }),
      paste: (key, text) => paste(ui, key, text),
    }),
  );
  const shape = form.shape.map((each) => control(each, layOut));
  const settings = form.settings.map((each) => control(each));
  const help =
    "Tab, Enter and the arrows move between cells, and a pasted block fills a matrix. " +
    "Leave every weight empty for a random start.";
  const content = [
    h("div", { class: "bl-fields" }, shape),
    h("div", { class: "bl-grids" }, grids),
    h("p", { class: "bl-note" }, help),
    h("div", { class: "bl-fields" }, settings),
    form.fault && h("p", { class: "bl-fault", role: "alert" }, form.fault),
    controlRow(
      button("Use this example", () => use(ui), { class: "bl-primary" }),
      button("Start empty", () => openExample(ui, true)),
    ),
  ];
  return dialog(EXAMPLE_CARD.title, close, h("div", { class: "bl-own bl-example" }, content));
}
