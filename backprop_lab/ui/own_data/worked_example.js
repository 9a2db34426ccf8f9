// The dialog in which the user types a worked example from a book. The page keeps the typed text,
// and Python decides which grids of numbers the form needs.

import { dialog } from "../shared/dialog.js";
import { field } from "../shared/field.js";
import { button, controlRow, errorMessage, h, textInput } from "../shared/html.js";
import { endTyping } from "../shared/patch.js";
import { NO_ANSWER } from "../shared/requests.js";
import { readStored, writeStored } from "../shared/storage.js";

/** @import { FieldState } from "../shared/field.js" */
/** @import { Content, On } from "../shared/html.js" */
/** @import { Ui } from "../shell/picker.js" */
/** @typedef {Record<string, string>} Texts what is typed in each field and cell, by key */

/**
 * @typedef {object} Answer
 * @property {string} fault an error message, or ""
 * @property {string} [key] the key of the field or cell that has the error
 * @property {GridState[]} [grids]
 * @property {Texts} [texts] new texts to put into the form
 */

/**
 * @typedef {object} GridState
 * @property {string} title
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {string[][]} keys the key of each cell
 */

export const EXAMPLE_CARD = {
  name: "example",
  group: "Your own data",
  title: "A worked example",
  sentence: "Type a book's patterns and weights, and check its figures.",
};

export const exampleForm = {
  shape: /** @type {FieldState[]} */ ([]), // the fields that set the sizes of the grids
  settings: /** @type {FieldState[]} */ ([]),
  grids: /** @type {GridState[]} */ ([]),
  texts: /** @type {Texts} */ ({}),
  fault: "",
  faultyKey: "",
};

// These storage keys hold the texts that are not yet used, and the texts that were last used.
const DRAFT_KEY = "backprop-lab example";
const LAST_USED_KEY = "backprop-lab last example";

/** @type {(ui: Ui, startEmpty?: boolean) => Promise<void>} */
export async function openExample(ui, startEmpty = false) {
  const form = await ui.ask("example_form");
  if (!form) return;
  const { shape, settings, empty, present } = form;
  if (startEmpty) writeStored("sessionStorage", DRAFT_KEY, null);
  const earlier = { ...empty, ...readStored("sessionStorage", LAST_USED_KEY), ...present };
  const texts = startEmpty ? empty : (readStored("sessionStorage", DRAFT_KEY) ?? earlier);
  Object.assign(ui.local.exampleForm, { shape, settings, texts: { ...empty, ...texts } });
  await requestGrids(ui);
  ui.local.openDialog = "example";
}

/** @type {(ui: Ui, answer: Answer | undefined) => void} */
function applyAnswer(ui, answer) {
  const form = ui.local.exampleForm;
  form.fault = answer ? answer.fault : NO_ANSWER;
  form.faultyKey = answer?.key ?? "";
  form.grids = answer?.grids ?? form.grids;
}

/** @param {Ui} ui */
async function requestGrids(ui) {
  applyAnswer(ui, await ui.ask("lay_out_example", ui.local.exampleForm.texts));
}

/** @type {(ui: Ui, changes: Texts) => void} */
function setTexts(ui, changes) {
  const form = ui.local.exampleForm;
  Object.assign(form.texts, changes);
  writeStored("sessionStorage", DRAFT_KEY, form.texts);
  if (form.faultyKey in changes) applyAnswer(ui, { fault: "" });
}

/** @type {(ui: Ui, key: string, text: string) => Promise<void>} */
async function paste(ui, key, text) {
  /** @type {Answer | undefined} */
  const answer = await ui.ask("paste_into_example", ui.local.exampleForm.texts, key, text);
  if (answer?.texts) setTexts(ui, answer.texts);
  applyAnswer(ui, answer);
}

/** @param {Ui} ui */
async function useExample(ui) {
  const form = ui.local.exampleForm;
  applyAnswer(ui, await ui.ask("use_example", form.texts));
  if (!form.fault) {
    writeStored("sessionStorage", LAST_USED_KEY, form.texts);
    writeStored("sessionStorage", DRAFT_KEY, null);
    ui.local.openDialog = null;
  } else if (form.faultyKey) {
    const selector = `[data-key="${form.faultyKey}"]`;
    /** @type {HTMLElement | null} */ (ui.element.querySelector(selector))?.focus();
  }
}

/** @param {Ui} ui */
export function exampleDialog(ui) {
  const form = ui.local.exampleForm;

  /** @type {(state: FieldState, afterChange?: (ui: Ui) => Promise<void>) => Content} */
  function control(state, afterChange) {
    return field({ ...state, value: form.texts[state.name] }, (text) => {
      setTexts(ui, { [state.name]: text });
      return afterChange?.(ui);
    });
  }

  const grids = form.grids.map((grid) => numberGrid(grid, ui));
  const shape = form.shape.map((item) => control(item, requestGrids));
  const settings = form.settings.map((item) => control(item));
  const help =
    "Tab, Enter and the arrows move between cells, and a pasted block fills a matrix. " +
    "Leave every weight empty for a random start.";
  const content = [
    h("div", { class: "bl-fields" }, shape),
    h("div", { class: "bl-grids" }, grids),
    h("p", { class: "bl-note" }, help),
    h("div", { class: "bl-fields" }, settings),
    errorMessage(form.fault),
    controlRow(
      button("Use this example", () => useExample(ui), { class: "bl-primary" }),
      button("Start empty", () => openExample(ui, true)),
    ),
  ];
  const body = h("div", { class: "bl-own bl-example" }, content);
  return dialog(EXAMPLE_CARD.title, () => ui.setLocal({ openDialog: null }), body);
}

// Describes a matrix of text boxes, in which the keys move as they do in a spreadsheet.
/** @type {(grid: GridState, ui: Ui) => Content} */
function numberGrid(grid, ui) {
  const headers = grid.columns.map((name) => h("th", { scope: "col" }, name));
  const rows = grid.rows.map((name, r) => {
    const cells = grid.columns.map((_, c) => h("td", {}, cellInput(grid, r, c, ui)));
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  });
  return h("table", {}, [
    h("caption", {}, grid.title),
    h("thead", {}, h("tr", {}, h("td", {}), headers)),
    h("tbody", {}, rows),
  ]);
}

/** @type {(grid: GridState, r: number, c: number, ui: Ui) => Content} */
function cellInput(grid, r, c, ui) {
  const { texts, faultyKey } = ui.local.exampleForm;
  const key = grid.keys[r][c];
  return textInput(texts[key] ?? "", (text) => setTexts(ui, { [key]: text }), {
    key,
    autocomplete: "off",
    "data-key": key,
    "aria-label": `${grid.title}, ${grid.rows[r]}, ${grid.columns[c]}`,
    "aria-invalid": String(key === faultyKey),
    onfocus: (event) => event.currentTarget.select(),
    onkeydown: (event) => moveBetweenCells(event, grid.keys[r - 1]?.[c], grid.keys[r + 1]?.[c]),
    onpaste: (event) => {
      event.preventDefault();
      endTyping(event.currentTarget);
      return paste(ui, key, event.clipboardData?.getData("text/plain") ?? "");
    },
  });
}

// The left and right arrows move the caret, and change cell only at the ends of the text.
/** @type {(event: KeyboardEvent & On<HTMLInputElement>, above?: string, below?: string) => void} */
function moveBetweenCells(event, above, below) {
  const input = event.currentTarget;
  if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
  const boxes = [...(input.closest(".bl-grids")?.querySelectorAll("input") ?? [])];
  const atStart = input.selectionStart === 0;
  const atEnd = input.selectionEnd === input.value.length;
  let next;
  if (event.key === "ArrowUp") {
    next = boxes.find((other) => other.dataset.key === above);
  } else if (event.key === "ArrowDown") {
    next = boxes.find((other) => other.dataset.key === below);
  } else if (event.key === "Enter" || (event.key === "ArrowRight" && atEnd)) {
    next = boxes[boxes.indexOf(input) + 1];
  } else if (event.key === "ArrowLeft" && atStart) {
    next = boxes[boxes.indexOf(input) - 1];
  } else {
    return;
  }
  event.preventDefault();
  next?.focus();
}
