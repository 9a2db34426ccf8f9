// A modal dialog, and the grid of cards that some dialogs offer as a menu.

import { button, h } from "./html.js";

/** @import { Content, Description } from "./html.js" */

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {string} group
 * @property {string} title
 * @property {string} sentence
 * @property {Thumbnail} [thumbnail]
 */

/**
 * @typedef {object} Thumbnail
 * @property {number} radius
 * @property {[x: number, y: number, colour: string][]} dots points in the unit square
 */

/** @type {WeakSet<HTMLDialogElement>} */
const opened = new WeakSet();

// The dialog opens when a view first includes it. `onclose` must make the view leave it out.
/** @type {(title: string, onclose: () => void, ...children: Content[]) => Description} */
export function dialog(title, onclose, ...children) {
  const close = button("Close", (event) => event.currentTarget.closest("dialog")?.close());
  return h(
    "dialog",
    { key: title, class: "bl-dialog", "aria-label": title, onclose, after: openOnce },
    h("header", {}, h("h2", {}, title), close),
    children,
  );
}

// A redraw can come between the closing of a dialog and its "close" event, and must not reopen it.
/** @param {HTMLDialogElement} element */
function openOnce(element) {
  if (!element.isConnected || opened.has(element)) return;
  opened.add(element);
  element.showModal();
}

// Each group of cards gets a heading, and the card named `current` is highlighted.
/** @type {(cards: Card[], current: string | null, pick: (name: string) => unknown) => Content} */
export function cardGrid(cards, current, pick) {
  /** @param {Card} card */
  function cardButton({ name, title, sentence, thumbnail }) {
    const text = h("span", {}, h("b", {}, title), h("small", {}, sentence));
    return button([thumbnail && thumbnailImage(thumbnail), text], () => pick(name), {
      "aria-current": String(name === current),
    });
  }

  const groups = Map.groupBy(cards, (card) => card.group);
  return [...groups].map(([group, members]) =>
    h(
      "section",
      {},
      h("h3", {}, group),
      h("div", { class: "bl-choices" }, members.map(cardButton)),
    ),
  );
}

/** @param {Thumbnail} thumbnail */
function thumbnailImage({ dots, radius }) {
  const circles = dots.map(([x, y, colour]) =>
    h("circle", { cx: x, cy: 1 - y, r: radius, style: `fill:${colour}` }),
  );
  return h("svg", { viewBox: "0 0 1 1", "aria-hidden": "true" }, circles);
}
