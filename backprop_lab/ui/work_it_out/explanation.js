// This widget explains the selected number: it shows the formula, and the formula with the numbers
// put in.

import { sameCell, selectCell } from "../shared/cell_selection.js";
import { button, h, withSubscripts } from "../shared/html.js";
import { widget } from "../shared/widget.js";
import { closeButton, listenForEdits, onFocusOut, weightBox } from "./weight_box.js";

/** @import { Control } from "../shared/caption.js" */
/** @import { Cell } from "../shared/cell_selection.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Draft, WeightBlock } from "./weight_box.js" */
/** @typedef {import("../shared/widget.js").Ui<ExplanationState, typeof local>} Ui */

/**
 * @typedef {object} ExplanationState
 * @property {Explained | null} found
 * @property {boolean} is_chosen false if the number is only a suggestion, and is not selected
 * @property {Control[]} buttons
 * @property {WeightBlock[]} weights the weight matrices, so that Enter can find the next weight
 * @property {boolean} live whether a screen reader should announce changes
 * @property {string} number a regular expression that matches a readable weight
 * @property {number} largest the limit on a typed weight's magnitude
 */

/**
 * @typedef {object} Explained
 * @property {Cell} cell
 * @property {string} title
 * @property {string} formula
 * @property {string} code
 * @property {string} note
 * @property {TermState[]} terms empty while the user is asked to predict the number
 * @property {string} value
 * @property {string | null} weight the weight at full precision, if it can be edited
 */

/**
 * @typedef {object} TermState
 * @property {string} label
 * @property {string} value
 * @property {[text: string, from: Cell | null][]} parts each text, with its source cell
 */

const LONG_SUM_LENGTH = 70; // characters
const local = { draft: /** @type {Draft | null} */ (null) };

/** @type {(state: ExplanationState, ui: Ui) => Content} */
function view({ is_chosen, buttons = [], live }, ui) {
  const explained = explanationToShow(ui);
  const invitation = "Click any number to see where it came from.";
  const hint = h("p", { class: "bl-note" }, invitation, " ", window.ownWork?.whereItIsKept());
  const actions = [
    (is_chosen || ui.local.draft) && closeButton(ui),
    buttons.map(({ label, request }) => button(label, () => askAndKeepFocus(request, ui))),
  ];
  return h(
    "div",
    {
      class: explained ? "bl-explained" : "bl-unexplained",
      role: "region",
      "aria-label": "Explanation",
      "aria-live": live ? "polite" : "off",
      tabindex: -1,
      onfocusout: (event) => onFocusOut(event, ui),
    },
    explained ? [explanation(explained, ui), h("div", { class: "bl-group" }, actions)] : hint,
  );
}

// The user may start typing a weight before Python has explained it. Only its title is known then.
/** @type {(ui: Ui) => Explained | null} */
function explanationToShow(ui) {
  const { draft } = ui.local;
  if (!draft || sameCell(draft.cell, ui.state.found?.cell)) return ui.state.found;
  const { cell, title } = draft;
  return { cell, title, formula: "", code: "", note: "", terms: [], value: "", weight: null };
}

// Moves the focus off a button that the next redraw may remove.
/** @param {Ui} ui */
function focusPanel(ui) {
  /** @type {HTMLElement | null} */ (ui.element.firstChild)?.focus({ preventScroll: true });
}

/** @type {(request: Control["request"], ui: Ui) => Promise<void>} */
async function askAndKeepFocus(request, ui) {
  focusPanel(ui);
  await ui.ask(...request);
}

/** @type {(source: Cell, ui: Ui) => Promise<void>} */
async function follow(source, ui) {
  focusPanel(ui);
  await selectCell(source, ui, "", "follow");
  const next = ui.element.querySelector(".bl-number");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** @type {(explained: Explained, ui: Ui) => Content} */
function explanation(explained, ui) {
  const { cell, title, formula, code, note, terms } = explained;
  const heading = [h("b", {}, title), h("span", { class: "bl-formula" }, withSubscripts(formula))];
  const length = terms.flatMap(({ parts }) => parts.map(([text]) => text)).join("").length;
  const working = cell[0] === "weight" ? weightBox(explained, ui) : sumOfTerms(explained, ui);
  return [
    h("div", { class: "bl-heading" }, heading),
    h("div", { class: length > LONG_SUM_LENGTH ? "bl-sum long" : "bl-sum" }, working),
    h("div", { class: "bl-details" }, code && h("code", {}, code), h("span", {}, note)),
  ];
}

/** @type {(explained: Explained, ui: Ui) => Content} */
function sumOfTerms({ terms, value: total }, ui) {
  if (terms.length === 0) return "What will it be?";

  /** @param {TermState["parts"][number]} part */
  function termPart([text, source]) {
    if (!source) return text;
    return button(text, () => follow(source, ui), {
      class: "bl-number",
      title: "Where did this come from?",
    });
  }

  /** @type {(term: TermState, i: number) => Content} */
  function term({ label, parts, value }, i) {
    const caption = parts.length > 1 && terms.length > 1 ? `${label}: ${value}` : label;
    const content = [h("span", {}, parts.map(termPart)), h("small", {}, caption)];
    return [i > 0 && h("span", {}, "+"), h("span", { class: "bl-term", title: caption }, content)];
  }

  return [terms.map(term), h("span", { class: "bl-total" }, "= ", h("b", {}, total))];
}

export default widget({ view, local, start: listenForEdits });
