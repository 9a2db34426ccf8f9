// The editor of a truth table. It changes the table that it is given.

import { button, controlRow, h, select } from "../shared/html.js";

/** @import { Content, Options } from "../shared/html.js" */

/**
 * @typedef {object} TypedTable
 * @property {number} inputs how many of the columns
 * @property {string[][]} rows
 */

const MOST_ROWS = 64;

// All that has been typed into each table, by row, including the cells that no longer fit.
/** @type {WeakMap<TypedTable, { inputs: string[][], targets: string[][] }>} */
const everTyped = new WeakMap();

/** @returns {TypedTable} */
export function blankTable() {
  return { inputs: 2, rows: ["000", "010", "100", "110"].map((row) => [...row]) };
}

/** @param {TypedTable} table */
export function typedTable(table) {
  const heads = table.rows[0].map((_, k) => h("th", { class: roleOf(table, k) }, nameOf(table, k)));
  const rows = table.rows.map((_, r) => rowOfBoxes(table, r));
  const sheet = h("table", {}, h("tr", {}, heads), rows);
  return [shapeControls(table), h("div", { class: "bl-sheet" }, sheet)];
}

/** @param {TypedTable} table */
function shapeControls(table) {
  const { inputs, rows } = table;
  const targets = rows[0].length - inputs;
  const inputMenu = countMenu("Inputs", inputs, 5, (count) => setInputs(table, count));
  const targetMenu = countMenu("Targets", targets, 4, (count) =>
    reshape(table, rows.length, inputs, count),
  );
  return controlRow(
    inputMenu,
    targetMenu,
    button("Add a row", () => reshape(table, rows.length + 1, inputs, targets), {
      disabled: rows.length >= MOST_ROWS,
    }),
    button("Remove the last row", () => reshape(table, rows.length - 1, inputs, targets), {
      disabled: rows.length <= 1,
    }),
  );
}

/** @type {(label: string, count: number, most: number, pick: (n: number) => void) => Content} */
function countMenu(label, count, most, pick) {
  /** @type {Options} */
  const options = Array.from({ length: Math.max(most, count) }, (_, k) => [k + 1, k + 1]);
  const menu = select(label, options, count, (choice) => pick(Number(choice)));
  return h("label", {}, `${label} `, menu);
}

// Cut to that length, or filled out with zeros.
/** @type {(cells: string[], length: number) => string[]} */
function padded(cells, length) {
  return Array.from({ length }, (_, k) => cells[k] ?? "0");
}

// Cells that no longer fit are remembered, and come back if there is room for them again.
/** @type {(table: TypedTable, height: number, inputs: number, targets: number) => void} */
function reshape(table, height, inputs, targets) {
  const typed = everTyped.get(table) ?? { inputs: [], targets: [] };
  everTyped.set(table, typed);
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

// A whole truth table stays whole, with its targets in their rows. Any other table keeps its rows.
/** @type {(table: TypedTable, inputs: number) => void} */
function setInputs(table, inputs) {
  const { rows, inputs: before } = table;
  const isTruthTable =
    rows.length === 2 ** before &&
    rows.every((row, r) => row.slice(0, before).join("") === bitsOf(r, before));
  const hasHiddenInputs = everTyped.get(table)?.inputs.some((row) => row.length > before);
  if (!isTruthTable || hasHiddenInputs) {
    reshape(table, rows.length, inputs, rows[0].length - before);
    return;
  }
  reshape(table, 2 ** inputs, inputs, rows[0].length - before);
  table.rows.forEach((row, r) => row.splice(0, inputs, ...bitsOf(r, inputs)));
  everTyped.get(table)?.inputs.splice(0); // they were only the bits, which are made afresh
}

/** @type {(table: TypedTable, column: number) => string} */
function roleOf({ inputs }, column) {
  return column < inputs ? "input" : "target";
}

/** @type {(table: TypedTable, column: number) => string} */
function nameOf({ inputs }, column) {
  return column < inputs ? `input x${column + 1}` : `target y${column - inputs + 1}`;
}

/** @type {(table: TypedTable, r: number) => Content} */
function rowOfBoxes(table, r) {
  const row = table.rows[r];

  /** @type {(text: string, k: number) => Content} */
  function cell(text, k) {
    const box = h("input", {
      type: "text",
      value: text,
      "aria-label": `Row ${r + 1}, ${nameOf(table, k)}`,
      onfocus: (event) => event.currentTarget.select(),
      oninput: (event) => {
        row[k] = event.currentTarget.value;
      },
    });
    return h("td", { class: roleOf(table, k) }, box);
  }

  return h("tr", {}, row.map(cell));
}
