// An editor for a small table of inputs and targets, such as a truth table. It modifies the table
// that it is given.

import { button, controlRow, h, labelledSelect } from "../shared/html.js";

/** @import { Content, Options } from "../shared/html.js" */

/**
 * @typedef {object} TypedTable
 * @property {number} inputs how many of the columns are inputs; the rest are targets
 * @property {string[][]} rows
 */

const MAX_ROWS = 64;
const MAX_INPUTS = 5;
const MAX_TARGETS = 4;

// This map holds every cell typed into a table, including cells that a smaller shape has hidden.
/** @type {WeakMap<TypedTable, { inputs: string[][], targets: string[][] }>} */
const typedCells = new WeakMap();

/** @returns {TypedTable} */
export function blankTable() {
  return { inputs: 2, rows: ["000", "010", "100", "110"].map((row) => [...row]) };
}

/** @param {TypedTable} table */
export function tableEditor(table) {
  const headers = table.rows[0].map((_, k) =>
    h("th", { class: columnRole(table, k) }, columnName(table, k)),
  );
  const rows = table.rows.map((_, r) => editableRow(table, r));
  const sheet = h("table", {}, h("tr", {}, headers), rows);
  return [shapeControls(table), h("div", { class: "bl-sheet" }, sheet)];
}

/** @param {TypedTable} table */
function shapeControls(table) {
  const { inputs, rows } = table;
  const targets = rows[0].length - inputs;
  const inputMenu = countMenu("Inputs", inputs, MAX_INPUTS, (count) => setInputCount(table, count));
  const targetMenu = countMenu("Targets", targets, MAX_TARGETS, (count) =>
    reshape(table, rows.length, inputs, count),
  );
  return controlRow(
    inputMenu,
    targetMenu,
    button("Add a row", () => reshape(table, rows.length + 1, inputs, targets), {
      disabled: rows.length >= MAX_ROWS,
    }),
    button("Remove the last row", () => reshape(table, rows.length - 1, inputs, targets), {
      disabled: rows.length <= 1,
    }),
  );
}

/** @type {(label: string, count: number, max: number, onChange: (n: number) => void) => Content} */
function countMenu(label, count, max, onChange) {
  /** @type {Options} */
  const options = Array.from({ length: Math.max(max, count) }, (_, k) => [k + 1, k + 1]);
  return labelledSelect(label, options, count, (choice) => onChange(Number(choice)));
}

// Truncates the cells to `length`, or pads them with zeros.
/** @type {(cells: string[], length: number) => string[]} */
function padded(cells, length) {
  return Array.from({ length }, (_, k) => cells[k] ?? "0");
}

// Cells outside the new shape are remembered, and come back if the table grows again.
/** @type {(table: TypedTable, height: number, inputs: number, targets: number) => void} */
function reshape(table, height, inputs, targets) {
  const typed = typedCells.get(table) ?? { inputs: [], targets: [] };
  typedCells.set(table, typed);
  table.rows.forEach((row, r) => {
    typed.inputs[r] = Object.assign(typed.inputs[r] ?? [], row.slice(0, table.inputs));
    typed.targets[r] = Object.assign(typed.targets[r] ?? [], row.slice(table.inputs));
  });
  table.inputs = inputs;
  table.rows = Array.from({ length: height }, (_, r) => [
    ...padded(typed.inputs[r] ?? [], inputs),
    ...padded(typed.targets[r] ?? [], targets),
  ]);
}

/** @type {(row: number, inputs: number) => string} */
function bitsOf(row, inputs) {
  return row.toString(2).padStart(inputs, "0");
}

// A complete truth table gets a row for every combination of the new inputs. Any other table keeps
// its rows.
/** @type {(table: TypedTable, inputs: number) => void} */
function setInputCount(table, inputs) {
  const { rows, inputs: oldInputs } = table;
  const isTruthTable =
    rows.length === 2 ** oldInputs &&
    rows.every((row, r) => row.slice(0, oldInputs).join("") === bitsOf(r, oldInputs));
  const hasHiddenInputs = typedCells.get(table)?.inputs.some((row) => row.length > oldInputs);
  const targets = rows[0].length - oldInputs;
  if (!isTruthTable || hasHiddenInputs) {
    reshape(table, rows.length, inputs, targets);
    return;
  }
  reshape(table, 2 ** inputs, inputs, targets);
  table.rows.forEach((row, r) => row.splice(0, inputs, ...bitsOf(r, inputs)));
  typedCells.get(table)?.inputs.splice(0); // the generated bits need not be remembered
}

/** @type {(table: TypedTable, column: number) => string} */
function columnRole({ inputs }, column) {
  return column < inputs ? "input" : "target";
}

/** @type {(table: TypedTable, column: number) => string} */
function columnName({ inputs }, column) {
  return column < inputs ? `input x${column + 1}` : `target y${column - inputs + 1}`;
}

/** @type {(table: TypedTable, r: number) => Content} */
function editableRow(table, r) {
  const row = table.rows[r];

  /** @type {(text: string, k: number) => Content} */
  function cell(text, k) {
    const box = h("input", {
      type: "text",
      value: text,
      "aria-label": `Row ${r + 1}, ${columnName(table, k)}`,
      onfocus: (event) => event.currentTarget.select(),
      oninput: (event) => {
        row[k] = event.currentTarget.value;
      },
    });
    return h("td", { class: columnRole(table, k) }, box);
  }

  return h("tr", {}, row.map(cell));
}
