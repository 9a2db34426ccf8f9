// Sharing the keyboard with JupyterLab, which ignores its own shortcuts while the focused element
// has a certain attribute. The attribute is set only for the keys that the workbench uses.

import { inApp } from "../shared/host.js";

/** @import { Ui } from "../shared/widget.js" */

const SUPPRESS_SHORTCUTS = "data-lm-suppress-shortcuts";
const WORKBENCH_KEYS = /^(Enter|Escape|Tab|Arrow\w+|Page\w+|Home|End|[-+−.,\d ])$/;
const EDITING_KEYS = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i; // with Ctrl or ⌘

/** @param {KeyboardEvent} event */
function runsTheCell({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  return !inApp() && key === "Enter" && (shiftKey || ctrlKey || metaKey || altKey);
}

/** @type {(event: KeyboardEvent, target: Element) => boolean} */
function isWorkbenchKey(event, target) {
  const { key, ctrlKey, metaKey } = event;
  if (runsTheCell(event)) return false;
  const takesText = Boolean(target.closest("input[type=text], textarea, select, dialog"));
  if (ctrlKey || metaKey) return takesText && EDITING_KEYS.test(key);
  return takesText || WORKBENCH_KEYS.test(key);
}

/** @param {Ui<unknown>} ui */
export function shareKeys(ui) {
  /** @type {Element | null} */
  let suppressor = null;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (!ui.workbench?.contains(target)) return;
    // JupyterLab also looks for the attribute on ancestors, so the previous one must be removed.
    suppressor?.removeAttribute(SUPPRESS_SHORTCUTS);
    suppressor = isWorkbenchKey(event, target) ? target : null;
    suppressor?.setAttribute(SUPPRESS_SHORTCUTS, "");
    if (runsTheCell(event) && target !== ui.workbench && !target.closest("dialog")) {
      repeatOnWorkbench(event);
    }
  }

  // JupyterLab has no shortcuts while a text box has the focus, and the matrices use Enter
  // themselves. To run the cell, the key press is therefore repeated on the workbench.
  /** @param {KeyboardEvent} event */
  function repeatOnWorkbench(event) {
    event.preventDefault();
    event.stopPropagation();
    ui.workbench?.focus({ preventScroll: true });
    ui.workbench?.dispatchEvent(new KeyboardEvent("keydown", event));
  }

  // Without a tabindex, a click on a picture would give the focus to the notebook's cell.
  function makeFocusable() {
    ui.workbench?.setAttribute("tabindex", "-1");
  }

  const options = { capture: true, signal: ui.signal };
  window.addEventListener("keydown", onKey, options);
  window.addEventListener("pointerdown", makeFocusable, options);
  window.addEventListener("focusin", makeFocusable, options);
}
