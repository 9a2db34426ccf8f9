// Sharing the keyboard with a notebook. JupyterLab's shortcuts stand aside only if the focused
// element asks them to, so it asks for just the keys that it uses.

import { inApp } from "./host.js";

const STAND_ASIDE = "data-lm-suppress-shortcuts";
const USED_ANYWHERE = /^(Enter|Escape|Tab|Arrow\w+|Page\w+|Home|End|[-+−.,\d ])$/;
const EDITING = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i; // with Ctrl or ⌘

/** @param {KeyboardEvent} event */
function runsTheCell({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  return !inApp() && key === "Enter" && (shiftKey || ctrlKey || metaKey || altKey);
}

/** @type {(event: KeyboardEvent, target: Element) => boolean} */
function isOurs(event, target) {
  const { key, ctrlKey, metaKey } = event;
  if (runsTheCell(event)) return false;
  const takesText = Boolean(target.closest("input[type=text], textarea, select, dialog"));
  if (ctrlKey || metaKey) return takesText && EDITING.test(key);
  return takesText || USED_ANYWHERE.test(key);
}

/** @type {(bench: () => HTMLElement | null, signal: AbortSignal) => void} */
export function shareKeys(bench, signal) {
  /** @type {Element | null} */
  let asking = null;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (!bench()?.contains(target)) return;
    // JupyterLab looks for the request on the target's ancestors too, so the last must not linger.
    asking?.removeAttribute(STAND_ASIDE);
    asking = isOurs(event, target) ? target : null;
    asking?.setAttribute(STAND_ASIDE, "");
    if (runsTheCell(event) && target !== bench() && !target.closest("dialog")) passOn(event);
  }

  // JupyterLab has no shortcuts while a box has the focus, and our matrices use Enter themselves.
  // So the key is pressed again on the workbench as a whole.
  /** @param {KeyboardEvent} event */
  function passOn(event) {
    event.preventDefault();
    event.stopPropagation();
    bench()?.focus({ preventScroll: true });
    bench()?.dispatchEvent(new KeyboardEvent("keydown", event));
  }

  // A click on a picture would otherwise give the focus to the notebook's cell.
  function letFocusIn() {
    bench()?.setAttribute("tabindex", "-1");
  }

  window.addEventListener("keydown", onKey, { capture: true, signal });
  for (const type of ["pointerdown", "focusin"]) {
    window.addEventListener(type, letFocusIn, { capture: true, signal });
  }
}
