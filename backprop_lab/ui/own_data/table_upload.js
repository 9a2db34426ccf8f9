// Sends a table to Python from a file or the clipboard, and previews how Python has read it.

import { fileChooser, upload } from "../shared/file_transfer.js";
import { onSite } from "../shared/host.js";
import { checkbox, classes, controlRow, h, labelledSelect, select } from "../shared/html.js";

/** @import { Content, On, Options } from "../shared/html.js" */
/** @import { Request, Requests } from "../shared/requests.js" */
/** @import { Ui } from "../shell/picker.js" */

/**
 * @typedef {object} UploadState
 * @property {number} limit the largest file that can be uploaded, in bytes
 * @property {string} fault
 * @property {boolean} has_file
 * @property {TablePreview | null} preview
 * @property {boolean} ready
 * @property {string} header
 * @property {string} decimal
 */

/**
 * @typedef {object} TablePreview
 * @property {string} title
 * @property {string[]} sheets the workbook's sheets, starting with the one that was read
 * @property {string | null} gaps how missing values are handled, or null if there are none
 * @property {ColumnPreview[]} columns
 * @property {TableQuestion[]} questions
 * @property {string[]} notes
 */

/**
 * @typedef {object} ColumnPreview
 * @property {string} name
 * @property {string} use
 * @property {string} reason
 * @property {string[]} cells
 */

/**
 * @typedef {object} TableQuestion
 * @property {string} text
 * @property {Request} request the request to send, with true or false appended
 * @property {boolean} yes
 * @property {boolean} is_open whether the question still needs the user's attention
 */

// Longer text goes straight to Python, because a box that holds megabytes would freeze the page.
const MAX_SHOWN_CHARACTERS = 20_000;
const TYPING_PAUSE_MS = 250;

const PRIVACY = "Everything runs in this browser: your data never leave it.";

/** @type {Options} */
const HEADER_OPTIONS = [
  ["", "detect"],
  ["yes", "first row"],
  ["no", "none"],
];
/** @type {Options} */
const DECIMAL_MARK_OPTIONS = [
  ["", "detect"],
  [".", "point"],
  [",", "comma"],
];
/** @type {Options} */
const COLUMN_USE_OPTIONS = [
  ["number", "number"],
  ["categories", "categories"],
  ["left out", "left out"],
  ["target", "target"],
];
/** @type {Options} */
const GAP_OPTIONS = [
  ["auto", "fill if many"],
  ["drop", "leave the row out"],
  ["fill", "fill them all"],
];

/** @param {Ui} ui */
export function uploadButton(ui) {
  return controlRow(
    fileChooser("Choose a file", { multiple: true }, (files) => sendTables(files, ui)),
    h("span", { class: "bl-note" }, "If inputs and targets are in two files, choose both at once."),
    onSite() && h("span", { class: "bl-note" }, PRIVACY),
  );
}

/** @param {Ui} ui */
export function pasteBox(ui) {
  const own = ui.local.ownData;

  /** @param {ClipboardEvent} event */
  async function onpaste(event) {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length < MAX_SHOWN_CHARACTERS) return;
    event.preventDefault();
    await sendTables([new Blob([text])], ui);
  }

  /** @param {On<HTMLTextAreaElement>} event */
  function oninput({ currentTarget: box }) {
    clearTimeout(own.pasteTimer);
    own.pasteTimer = setTimeout(async () => {
      await sendTables([new Blob([box.value])], ui);
      ui.redraw();
    }, TYPING_PAUSE_MS);
  }

  return h("textarea", { "aria-label": "Cells", placeholder: "Paste here", onpaste, oninput });
}

/** @type {(files: Blob[], ui: Ui) => Promise<void>} */
async function sendTables(files, ui) {
  const own = ui.local.ownData;
  await ui.ask("forget_upload");
  if (files.length > 2) {
    own.error = "Choose one file, or two: the inputs and the targets.";
    return;
  }
  own.error = "";
  for (const [index, file] of files.entries()) {
    const error = await upload(file, ui.state.upload.limit, ui);
    if (error) {
      own.error = error;
      return;
    }
    const name = file instanceof File ? file.name : "Pasted cells";
    await ui.askPatiently("add_file", name, index, files.length);
  }
}

// Shows how Python has read the table, with controls to correct the reading.
/** @type {(state: UploadState, python: Requests) => Content} */
export function tablePreview(state, python) {
  if (!state.has_file) return null;
  const { columns = [], questions = [], notes = [] } = state.preview ?? {};
  const paragraphs = notes.map((note) => h("p", {}, note));
  const attributes = { class: "bl-notes", tabindex: 0, role: "group", "aria-label": "Notes" };
  return [
    readerSettings(state, python),
    columns.length > 0 && previewTable(columns, python),
    questions.map((item) => questionRow(item, python)),
    notes.length > 0 && h("div", attributes, paragraphs),
  ];
}

/** @type {(state: UploadState, python: Requests) => Content} */
function readerSettings({ preview: table, header, decimal }, python) {
  /** @type {(label: string, options: Options, value: string, command: string) => Content} */
  function menu(label, options, value, command) {
    return labelledSelect(label, options, value, (choice) => python.askPatiently(command, choice));
  }

  const sheets = table?.sheets ?? [];
  /** @type {Options} */
  const sheetOptions = sheets.toSorted().map((name) => [name, name]);
  return controlRow(
    h("b", {}, table?.title),
    sheets.length > 1 && menu("Sheet", sheetOptions, sheets[0], "set_sheet"),
    menu("Header", HEADER_OPTIONS, header, "set_header"),
    menu("Decimal mark", DECIMAL_MARK_OPTIONS, decimal, "set_decimal"),
    table?.gaps && menu("Gaps", GAP_OPTIONS, table.gaps, "set_gaps"),
  );
}

/** @type {(question: TableQuestion, python: Requests) => Content} */
function questionRow({ text, request, yes, is_open }, python) {
  const box = checkbox(yes, (checked) => python.askPatiently(...request, checked));
  const answer = h("span", {}, box, " Yes");
  return h("label", { class: classes({ "bl-doubt": true, open: is_open }) }, text, answer);
}

/** @type {(columns: ColumnPreview[], python: Requests) => Content} */
function previewTable(columns, python) {
  /** @type {(column: ColumnPreview, k: number) => Content} */
  function columnHeader({ name, use, reason }, k) {
    const menu = select(`Use of ${name}`, COLUMN_USE_OPTIONS, use, (choice) =>
      python.askPatiently("set_role", k, choice),
    );
    const parts = [h("div", { title: name }, name), menu, h("small", {}, reason)];
    return h("th", { "data-use": use }, parts);
  }

  /** @param {number} r */
  function row(r) {
    const cells = columns.map((column) => h("td", { "data-use": column.use }, column.cells[r]));
    return h("tr", {}, cells);
  }

  const rows = columns[0].cells.map((_, r) => row(r));
  return h(
    "div",
    { class: "bl-sheet", tabindex: 0, role: "group", "aria-label": "Preview" },
    h("table", {}, h("tr", {}, columns.map(columnHeader)), rows),
  );
}
