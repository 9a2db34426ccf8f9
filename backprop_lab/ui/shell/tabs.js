// The tabs, and the way out of a lecture.

import { button, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content, On } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<TabsState>} Ui */

/**
 * @typedef {object} TabsState
 * @property {string[]} tabs
 * @property {string} chosen
 * @property {boolean} lecture
 */

/** @type {(state: TabsState, ui: Ui) => Content} */
function view({ tabs = [], chosen, lecture }, ui) {
  const buttons = tabs.map((name) => tab(name, name === chosen, ui));
  return [
    tabs.length > 0 && h("div", { role: "tablist", "aria-label": "Views" }, buttons),
    lecture && button("Leave lecture mode", () => ui.ask("set_lecture", false)),
  ];
}

/** @type {(name: string, isChosen: boolean, ui: Ui) => Content} */
function tab(name, isChosen, ui) {
  return button(name, () => ui.ask("choose_tab", name), {
    role: "tab",
    "aria-selected": String(isChosen),
    tabindex: isChosen ? 0 : -1,
    onkeydown: moveWithArrows,
  });
}

/** @param {KeyboardEvent & On<HTMLButtonElement>} event */
function moveWithArrows({ key, currentTarget }) {
  let neighbour = null;
  if (key === "ArrowLeft") neighbour = currentTarget.previousSibling;
  if (key === "ArrowRight") neighbour = currentTarget.nextSibling;
  if (neighbour instanceof HTMLElement) {
    neighbour.focus();
    neighbour.click();
  }
}

export default widget({ view });
