// A matrix to type into, which is moved about in like a spreadsheet.

import { h } from "../shared/html.js";
import { endTyping } from "../shared/patch.js";

/** @import { Content, On } from "../shared/html.js" */

/**
 * @typedef {object} GridState
 * @property {string} title
 * @property {string[]} rows
 * @property {string[]} columns
 * @property {string[][]} keys of its cells
 */

/**
 * @typedef {object} Owner
 * @property {Record<string, string>} texts by key
 * @property {string} faultyKey
 * @property {(key: string, text: string) => void} type
 * @property {(key: string, text: string) => Promise<void>} paste
 */

/** @type {(grid: GridState, owner: Owner) => Content} */
export function numberGrid(grid, owner) {
  const heads = grid.columns.map((name) => h("th", { scope: "col" }, name));
  const rows = grid.rows.map((name, r) => {
    const cells = grid.columns.map((_, c) => h("td", {}, box(grid, r, c, owner)));
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  });
  return h("table", {}, [
    h("caption", {}, grid.title),
    h("thead", {}, h("tr", {}, h("td", {}), heads)),
    h("tbody", {}, rows),
  ]);
}

/** @type {(grid: GridState, r: number, c: number, owner: Owner) => Content} */
function box(grid, r, c, owner) {
  const key = grid.keys[r][c];
  return h("input", {
    key,
    type: "text",
    autocomplete: "off",
    value: owner.texts[key] ?? "",
    "data-key": key,
    "aria-label": `${grid.title}, ${grid.rows[r]}, ${grid.columns[c]}`,
    "aria-invalid": String(key === owner.faultyKey),
    onfocus: (event) => event.currentTarget.select(),
    oninput: (event) => owner.type(key, event.currentTarget.value),
    onkeydown: (event) => onKey(event, grid.keys[r - 1]?.[c], grid.keys[r + 1]?.[c]),
    onpaste: (event) => {
      event.preventDefault();
      endTyping(event.currentTarget);
      return owner.paste(key, event.clipboardData?.getData("text/plain") ?? "");
    },
  });
}

// Left and right move the caret until it has nowhere further to go.
/** @type {(event: KeyboardEvent & On<HTMLInputElement>, above?: string, below?: string) => void} */
function onKey(event, above, below) {
  const here = event.currentTarget;
  if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
  const boxes = [...(here.closest(".bl-grids")?.querySelectorAll("input") ?? [])];
  const atStart = here.selectionStart === 0;
  const atEnd = here.selectionEnd === here.value.length;
  let next;
  if (event.key === "ArrowUp") {
    next = boxes.find((each) => each.dataset.key === above);
  } else if (event.key === "ArrowDown") {
    next = boxes.find((each) => each.dataset.key === below);
  } else if (event.key === "Enter" || (event.key === "ArrowRight" && atEnd)) {
    next = boxes[boxes.indexOf(here) + 1];
  } else if (event.key === "ArrowLeft" && atStart) {
    next = boxes[boxes.indexOf(here) - 1];
  } else {
    return;
  }
  event.preventDefault();
  next?.focus();
}
