// The settings that are folded away.

import { field, switchesField } from "./field.js";
import { button, h } from "./html.js";
import { widget } from "./widget.js";

/** @import { Control } from "./caption.js" */
/** @import { FieldState } from "./field.js" */
/** @import { Content } from "./html.js" */
/** @typedef {import("./widget.js").Ui<MenuState, typeof local>} Ui */

/**
 * @typedef {object} MenuState
 * @property {Group[]} groups
 * @property {Offer | null} offer of a learning rate that fits
 */

/**
 * @typedef {object} Group
 * @property {string} title
 * @property {FieldState[]} fields
 */

/**
 * @typedef {object} Offer
 * @property {string} text
 * @property {Control} button
 */

const local = { open: false };

/** @type {(state: MenuState, ui: Ui) => Content} */
function view({ groups, offer }, ui) {
  function toggle() {
    ui.local.open = !ui.local.open;
  }

  const { open } = ui.local;
  const menu = button("More settings", toggle, { class: "bl-menu", "aria-expanded": String(open) });
  if (!open) return [menu, null];
  const sections = groups.map((each) => group(each, ui));
  return [menu, h("div", { class: "bl-fold" }, sections, offer && offerLine(offer, ui))];
}

// In the app the menu lies over the pictures, so Escape or a click on them closes it.
/** @param {Ui} ui */
function start(ui) {
  /** @param {Event} event */
  function onLeave(event) {
    const fold = ui.element.querySelector(".bl-fold");
    if (!fold || getComputedStyle(fold).position !== "absolute") return;
    const isOnStage = /** @type {Element} */ (event.target).closest(".bl-stage");
    if (event instanceof KeyboardEvent ? event.key !== "Escape" : !isOnStage) return;
    if (fold.contains(document.activeElement)) ui.element.querySelector("button")?.focus();
    ui.local.open = false;
    ui.redraw();
  }

  const stopper = new AbortController();
  for (const type of ["click", "keydown"]) {
    document.addEventListener(type, onLeave, { signal: stopper.signal });
  }
  return () => stopper.abort();
}

/** @type {(group: Group, ui: Ui) => Content} */
function group({ title, fields }, ui) {
  /** @param {FieldState} state */
  function control(state) {
    if (state.switches) return switchesField(state, (name, on) => ui.ask("switch_input", name, on));
    return field(state, (text) => ui.ask("type_setting", state.name, text));
  }

  return h("div", { role: "group", "aria-label": title }, [
    h("h2", {}, title),
    h("div", { class: "bl-fields" }, fields.map(control)),
  ]);
}

/** @type {(offer: Offer, ui: Ui) => Content} */
function offerLine({ text, button: { label, request } }, ui) {
  const accept = button(label, () => ui.ask(...request), { class: "bl-strong" });
  return h("p", { class: "bl-offer" }, text, accept);
}

export default widget({ view, local, start });
