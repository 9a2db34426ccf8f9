// Where a number came from: its formula, and the same with the numbers put in.

import { choose, sameCell } from "../shared/cell_selection.js";
import { subscripted } from "../shared/formula.js";
import { button, h } from "../shared/html.js";
import { closeButton, listenForEdits, onFocusOut, weightBox } from "./weight_box.js";
import { widget } from "../shared/widget.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Draft, WeightBlock } from "./weight_box.js" */
/** @typedef {import("../shared/widget.js").Ui<ExplanationState, typeof local>} Ui */

/**
 * @typedef {object} ExplanationState
 * @property {Explained | null} found
 * @property {boolean} is_chosen or it is only an example
 * @property {Control[]} buttons
 * @property {WeightBlock[]} weights
 * @property {boolean} live a screen reader may read it out
 * @property {string} number the pattern of a weight that can be read
 * @property {number} largest of the weights that can be typed
 */

/**
 * @typedef {object} Explained
 * @property {Cell} cell
 * @property {string} title
 * @property {string} formula
 * @property {string} code
 * @property {string} note
 * @property {TermState[]} terms none while it is being asked
 * @property {string} value
 * @property {string | null} weight in full, if it can be edited
 */

/**
 * @typedef {object} TermState
 * @property {string} label
 * @property {string} value
 * @property {[text: string, from: Cell | null][]} parts
 */

const LONG_SUM = 70; // characters
const local = { draft: /** @type {Draft | null} */ (null) };

/** @type {(state: ExplanationState, ui: Ui) => Content} */
function view({ is_chosen, buttons = [], live }, ui) {
  const found = explanationToShow(ui);
  const ask = "Click any number to see where it came from.";
  const hint = h("p", { class: "bl-note" }, ask, " ", window.ownWork?.whereItIsKept());
  const actions = [
    (is_chosen || ui.local.draft) && closeButton(ui),
    buttons.map(({ label, request }) => button(label, () => askAndKeepFocus(request, ui))),
  ];
  return h(
    "div",
    {
      class: found ? "bl-explained" : "bl-unexplained",
      role: "region",
      "aria-label": "Explanation",
      "aria-live": live ? "polite" : "off",
      tabindex: -1,
      onfocusout: (event) => onFocusOut(event, ui),
    },
    found ? [explanation(found, ui), h("div", { class: "bl-group" }, actions)] : hint,
  );
}

// A weight may be being typed before Python has explained it. Then only its title is known.
/** @type {(ui: Ui) => Explained | null} */
function explanationToShow(ui) {
  const { draft } = ui.local;
  if (!draft || sameCell(draft.cell, ui.state.found?.cell)) return ui.state.found;
  const { cell, title } = draft;
  return { cell, title, formula: "", code: "", note: "", terms: [], value: "", weight: null };
}

// The button may be gone after this, and must not take the focus with it.
/** @param {Ui} ui */
function holdFocus(ui) {
  /** @type {HTMLElement | null} */ (ui.element.firstChild)?.focus({ preventScroll: true });
}

/** @type {(request: Control["request"], ui: Ui) => Promise<void>} */
async function askAndKeepFocus(request, ui) {
  holdFocus(ui);
  await ui.ask(...request);
}

/** @type {(source: Cell, ui: Ui) => Promise<void>} */
async function follow(source, ui) {
  holdFocus(ui);
  await choose(source, ui, "", "follow");
  const next = ui.element.querySelector(".bl-number");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** @type {(found: Explained, ui: Ui) => Content} */
function explanation(found, ui) {
  const { cell, title, formula, code, note, terms } = found;
  const heading = [h("b", {}, title), h("span", { class: "bl-formula" }, subscripted(formula))];
  const length = terms.flatMap(({ parts }) => parts.map(([text]) => text)).join("").length;
  const working = cell[0] === "weight" ? weightBox(found, ui) : sum(found, ui);
  return [
    h("div", { class: "bl-heading" }, heading),
    h("div", { class: length > LONG_SUM ? "bl-sum long" : "bl-sum" }, working),
    h("div", { class: "bl-details" }, code && h("code", {}, code), h("span", {}, note)),
  ];
}

/** @type {(found: Explained, ui: Ui) => Content} */
function sum({ terms, value: total }, ui) {
  if (terms.length === 0) return "What will it be?";

  /** @param {TermState["parts"][number]} part */
  function number([text, from]) {
    if (!from) return text;
    return button(text, () => follow(from, ui), {
      class: "bl-number",
      title: "Where did this come from?",
    });
  }

  /** @type {(term: TermState, i: number) => Content} */
  function term({ label, parts, value }, i) {
    const under = parts.length > 1 && terms.length > 1 ? `${label}: ${value}` : label;
    const written = [h("span", {}, parts.map(number)), h("small", {}, under)];
    return [i > 0 && h("span", {}, "+"), h("span", { class: "bl-term", title: under }, written)];
  }

  return [terms.map(term), h("span", { class: "bl-total" }, "= ", h("b", {}, total))];
}

export default widget({ view, local, start: listenForEdits });
