// This widget is the "More settings" menu.

import { checkboxGroup, field } from "./field.js";
import { button, checkbox, h } from "./html.js";
import { widget } from "./widget.js";

/** @import { Control } from "./caption.js" */
/** @import { FieldState } from "./field.js" */
/** @import { Content } from "./html.js" */
/** @typedef {import("./widget.js").Ui<MenuState, typeof local>} Ui */

/**
 * @typedef {object} MenuState
 * @property {Group[]} groups
 * @property {Offer | null} offer a suggestion of a suitable learning rate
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
  const { open } = ui.local;
  const menuButton = button("More settings", () => ui.setLocal({ open: !open }), {
    class: "bl-menu",
    "aria-expanded": String(open),
  });
  if (!open) return [menuButton, null];
  const sections = groups.map((settings) => fieldGroup(settings, ui));
  return [menuButton, h("div", { class: "bl-fold" }, sections, offer && offerLine(offer, ui))];
}

// In the app the menu covers the pictures, so Escape or a click on a picture closes it.
/** @param {Ui} ui */
function start(ui) {
  /** @param {Event} event */
  function closeIfDismissed(event) {
    const menu = ui.element.querySelector(".bl-fold");
    if (!menu || getComputedStyle(menu).position !== "absolute") return;
    const isOnStage = /** @type {Element} */ (event.target).closest(".bl-stage");
    if (event instanceof KeyboardEvent ? event.key !== "Escape" : !isOnStage) return;
    if (menu.contains(document.activeElement)) ui.element.querySelector("button")?.focus();
    ui.local.open = false;
    ui.redraw();
  }

  document.addEventListener("click", closeIfDismissed, { signal: ui.signal });
  document.addEventListener("keydown", closeIfDismissed, { signal: ui.signal });
}

/** @type {(group: Group, ui: Ui) => Content} */
function fieldGroup({ title, fields }, ui) {
  /** @param {FieldState} state */
  function control(state) {
    const { name, label, hint, switches } = state;
    if (!switches) return field(state, (text) => ui.ask("type_setting", name, text));
    return checkboxGroup(label, switches.map(inputSwitch), hint);
  }

  /** @param {[name: string, on: boolean]} input */
  function inputSwitch([name, isOn]) {
    const box = checkbox(isOn, (checked) => ui.ask("switch_input", name, checked));
    return h("label", {}, box, name);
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
