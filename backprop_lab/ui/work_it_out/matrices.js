// The matrices: the main ones in a row, one phase's equations, or all of them.

import { choose } from "../shared/cell_selection.js";
import { findFit } from "./fit_matrices.js";
import { button, classes, h, select } from "../shared/html.js";
import { matrix } from "./matrix.js";
import { patch } from "../shared/patch.js";
import { watchRoom } from "../shared/available_space.js";
import { partOf } from "./matrix_table.js";
import { bufferOf } from "../shared/updates.js";
import { widget } from "../shared/widget.js";

/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Fit } from "./fit_matrices.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { MatrixState } from "./matrix.js" */
/** @import { Room } from "../shared/available_space.js" */
/** @typedef {import("../shared/widget.js").Ui<MatricesState, typeof local>} Ui */
/** @typedef {(MatrixState | SignState)[]} Equation */

/**
 * @typedef {object} MatricesState
 * @property {string} layout row, one or all
 * @property {Band[]} bands
 * @property {PatternPage} page
 * @property {string[]} patterns the labels of those on the page
 * @property {DataView} numbers
 * @property {number | null} decimals
 * @property {Cell | null} chosen
 * @property {Cell[]} sources of the chosen number
 */

/**
 * @typedef {object} Band
 * @property {string} title
 * @property {Equation[]} equations
 */

/**
 * @typedef {object} SignState
 * @property {string} sign
 * @property {string} under
 * @property {string} hint
 */

/**
 * The patterns that are sent, of those in the update.
 * @typedef {object} PatternPage
 * @property {number} first
 * @property {number} last the one after them
 * @property {number} total
 * @property {number} present
 * @property {number} longest_label
 */

const MOST_BUTTONS = 5;
const local = {
  room: /** @type {Room | null} */ (null),
  fit: /** @type {Fit | null} */ (null),
  fittedTo: /** @type {unknown[]} */ ([]),
  followed: "", // what was chosen and lit when the focus and the scroll last went after them
};

/** @type {(state: MatricesState, ui: Ui) => Content} */
function view({ layout, bands, decimals }, ui) {
  const { room, fit, fittedTo } = ui.local;
  if (!bands || !room) return [];
  const shape = [bands, decimals, room];
  if (fit && shape.every((part, i) => part === fittedTo[i])) return sheet(fit, ui);
  ui.local.fittedTo = shape;
  ui.local.fit = findFit(layout, ui.element, (trial) => {
    patch(ui.element, sheet(trial, ui), ui.redraw);
  });
  return sheet(ui.local.fit, ui);
}

/** @type {(fit: Fit, ui: Ui) => Content} */
function sheet(fit, ui) {
  const { layout, bands, page, decimals } = ui.state;
  const numbers = new Float64Array(bufferOf(ui.state.numbers));
  const style = [
    `--zoom:${fit.zoom}`,
    `--decimals:${Math.max(4, decimals ?? 0)}`,
    `--label:${page.longest_label}`,
  ];
  const extras = [pager(fit, ui), layout === "one" && leftOut(bands[0].equations, fit, ui)];
  return h(
    "div",
    { class: `bl-sheet-${layout}`, style: style.join(";"), after: () => followTheChosen(ui) },
    bands.map((each) => band(each, numbers, fit, ui)),
    layout !== "row" && h("div", { class: "bl-pager" }, extras),
  );
}

/** @param {Ui} ui */
function followTheChosen(ui) {
  const { element, state } = ui;
  if (String([state.layout, state.chosen]) === ui.local.followed) return;
  ui.local.followed = String([state.layout, state.chosen]);
  const tables = [...element.querySelectorAll("[data-arrows]")];
  const holders = tables.filter((table) => table.querySelector(".chosen"));
  const focused = tables.find((table) => table === document.activeElement);
  if (focused && holders.includes(focused)) return;
  const holder = holders.find((table) => table.closest(".bl-matrix.lit")) ?? holders[0];
  if (!(holder instanceof HTMLElement)) return;
  if (focused) holder.focus({ preventScroll: true });
  scrollTo(holder.closest(".bl-equation") ?? holder, element);
}

// Only within the box. The page, or the notebook, stays where it is.
/** @type {(part: Element, box: Element) => void} */
function scrollTo(part, box) {
  const [inner, outer] = [part.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top;
}

/** @type {(fit: Fit, ui: Ui) => Content} */
function pager(fit, ui) {
  const { page, bands } = ui.state;
  const shown = matricesIn(bands.flatMap(({ equations }) => equations.flat()));
  const m = shown.find(({ row_labels, rank }) => !row_labels && rank <= fit.rank);
  if (!m) return null;
  const most = m.turned ? fit.columns : fit.rows;
  const part = partOf(page.last - page.first, m.heat ? Infinity : most, page.present - page.first);
  const [first, last, total] = [
    page.first + part[0],
    page.first + part[0] + part.length,
    page.total,
  ];
  if (last - first >= total) return null;
  const earlier = button("‹", () => ui.ask("show_pattern", first - 1), {
    "aria-label": "Earlier patterns",
    disabled: first === 0,
  });
  const later = button("›", () => ui.ask("show_pattern", last), {
    "aria-label": "Later patterns",
    disabled: last === total,
  });
  const words = `Patterns ${first + 1}–${last} of the ${total} in this update`;
  return h("span", { class: "bl-group" }, earlier, later, words);
}

/** @type {(items: Equation) => MatrixState[]} */
function matricesIn(items) {
  return items.filter((item) => "kind" in item);
}

// A way to each of the phase's equations that there is no room for.
/** @type {(equations: Equation[], fit: Fit, ui: Ui) => Content} */
function leftOut(equations, fit, ui) {
  const results = equations.flatMap((each) => matricesIn(each).slice(-1));
  const others = results.filter(({ rank }) => rank > fit.rank);

  /** @param {MatrixState} m */
  function turnTo({ kind, layer, rows, columns }) {
    return choose([kind, layer, rows[0], columns[0]], ui, "", "follow");
  }

  if (others.length === 0) return null;
  /** @type {Options} */
  const options = [
    ["", "choose…"],
    ...others.map(({ name, title }, n) => optionOf(n, title, name)),
  ];
  const choice =
    others.length <= MOST_BUTTONS
      ? others.map((m) => button(m.name, () => turnTo(m), { title: m.title }))
      : select("Another equation", options, "", (n) => n && turnTo(others[Number(n)]));
  return h("span", { class: "bl-group bl-wrap" }, "Also", choice);
}

/** @type {(n: number, title: string, name: string) => Options[number]} */
function optionOf(n, title, name) {
  return [n, `${title}, ${name}`];
}

/** @type {(band: Band, numbers: Float64Array, fit: Fit, ui: Ui) => Content} */
function band({ title, equations }, numbers, fit, ui) {
  const boxes = equations.map((items) => equation(items, numbers, fit, ui));
  return h(
    "div",
    { class: "bl-band", role: "group", "aria-label": title },
    ui.state.layout === "all" && h("h2", {}, title),
    h("div", { class: "bl-equations" }, boxes),
  );
}

/** @type {(items: Equation, numbers: Float64Array, fit: Fit, ui: Ui) => Content} */
function equation(items, numbers, fit, ui) {
  const shown = matricesIn(items).filter(({ rank }) => rank <= fit.rank);
  if (shown.length === 0) return null;
  const parts = items.map((item) => {
    if ("sign" in item) return operator(item);
    const before = shown[shown.indexOf(item) - 1];
    return shown.includes(item) && matrix(item, numbers, fit, hasSameRows(before, item), ui);
  });
  const lit = shown.some((each) => each.lit);
  return h("div", { class: classes({ "bl-equation": true, lit }) }, parts);
}

// Then the second needs no labels of its own.
/** @type {(before: MatrixState | undefined, m: MatrixState) => boolean} */
function hasSameRows(before, m) {
  if (!before || [before, m].some(({ turned, heat }) => turned || heat)) return false;
  return String(before.row_labels) === String(m.row_labels);
}

/** @param {SignState} item */
function operator({ sign, under, hint }) {
  return h("div", { class: "bl-sign", title: hint }, sign, under && h("small", {}, under));
}

export default widget({ view, local, start: watchRoom });
