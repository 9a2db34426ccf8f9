// This widget draws the tabs, and the button that leaves lecture mode.

import { button, h } from "../shared/html.js";
import { widget } from "../shared/widget.js";

/** @import { Content, On } from "../shared/html.js" */
/** @typedef {import("../shared/widget.js").Ui<TabsState>} Ui */

/**
 * @typedef {object} TabsState
 * @property {[id: string, label: string][]} tabs
 * @property {string} chosen the id of the tab that is shown
 * @property {boolean} lecture
 */

/** @type {(state: TabsState, ui: Ui) => Content} */
function view({ tabs = [], chosen, lecture }, ui) {
  const buttons = tabs.map(([id, label]) => tab(id, label, id === chosen, ui));
  return [
    tabs.length > 0 && h("div", { role: "tablist", "aria-label": "Views" }, buttons),
    lecture && button("Leave lecture mode", () => ui.ask("set_lecture", false)),
  ];
}

/** @type {(id: string, label: string, isChosen: boolean, ui: Ui) => Content} */
function tab(id, label, isChosen, ui) {
  return button(label, () => ui.ask("choose_tab", id), {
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
