// How Python has read an uploaded table, with the controls that correct it.

import { classes, controlRow, h, select } from "../shared/html.js";

/** @import { Content, Options } from "../shared/html.js" */
/** @import { Request, Requests } from "../shared/requests.js" */

/**
 * @typedef {object} UploadState
 * @property {number} limit of a file's bytes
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
 * @property {string[]} sheets the one that was read comes first
 * @property {string | null} gaps what is done with them, if there are any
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
 * @property {Request} request yes or no is added
 * @property {boolean} yes
 * @property {boolean} is_open
 */

/** @type {Options} */
const HEADERS = [
  ["", "detect"],
  ["yes", "first row"],
  ["no", "none"],
];
/** @type {Options} */
const MARKS = [
  ["", "detect"],
  [".", "point"],
  [",", "comma"],
];
/** @type {Options} */
const USES = [
  ["number", "number"],
  ["categories", "categories"],
  ["left out", "left out"],
  ["target", "target"],
];
/** @type {Options} */
const GAPS = [
  ["auto", "fill if many"],
  ["drop", "leave the row out"],
  ["fill", "fill them all"],
];

/** @type {(upload: UploadState, python: Requests) => Content} */
export function preview(upload, python) {
  if (!upload.has_file) return null;
  const { columns = [], questions = [], notes = [] } = upload.preview ?? {};
  return [
    settings(upload, python),
    columns.length > 0 && sheet(columns, python),
    questions.map((each) => question(each, python)),
    notes.length > 0 &&
      h(
        "div",
        { class: "bl-notes", tabindex: 0, role: "group", "aria-label": "Notes" },
        notes.map((note) => h("p", {}, note)),
      ),
  ];
}

/** @type {(upload: UploadState, python: Requests) => Content} */
function settings({ preview: table, header, decimal }, python) {
  /** @type {(label: string, options: Options, value: string, command: string) => Content} */
  function menu(label, options, value, command) {
    const list = select(label, options, value, (choice) => python.askPatiently(command, choice));
    return h("label", {}, `${label} `, list);
  }

  const sheets = table?.sheets ?? [];
  /** @type {Options} */
  const sheetOptions = sheets.toSorted().map((name) => [name, name]);
  return controlRow(
    h("b", {}, table?.title),
    sheets.length > 1 && menu("Sheet", sheetOptions, sheets[0], "set_sheet"),
    menu("Header", HEADERS, header, "set_header"),
    menu("Decimal mark", MARKS, decimal, "set_decimal"),
    table?.gaps && menu("Gaps", GAPS, table.gaps, "set_gaps"),
  );
}

/** @type {(question: TableQuestion, python: Requests) => Content} */
function question({ text, request, yes, is_open }, python) {
  const box = h("input", {
    type: "checkbox",
    checked: yes,
    onchange: (event) => python.askPatiently(...request, event.currentTarget.checked),
  });
  const answer = h("span", {}, box, " Yes");
  return h("label", { class: classes({ "bl-doubt": true, open: is_open }) }, text, answer);
}

/** @type {(columns: ColumnPreview[], python: Requests) => Content} */
function sheet(columns, python) {
  /** @type {(column: ColumnPreview, k: number) => Content} */
  function head({ name, use, reason }, k) {
    const menu = select(`Use of ${name}`, USES, use, (choice) =>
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
    { class: "bl-sheet", tabindex: 0, role: "group", "aria-label": "TablePreview" },
    h("table", {}, h("tr", {}, columns.map(head)), rows),
  );
}
