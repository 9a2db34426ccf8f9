// A modal window, and the cards that it may offer.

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
 * @property {[x: number, y: number, colour: string][]} dots in a unit square
 */

/** @type {WeakSet<HTMLDialogElement>} */
const opened = new WeakSet();

// It is open whenever it is described.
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

// A frame may come between its closing and the event that says so, and must not open it again.
/** @param {HTMLDialogElement} element */
function openOnce(element) {
  if (!element.isConnected || opened.has(element)) return;
  opened.add(element);
  element.showModal();
}

// Cards to choose from, under their groups' names.
/** @type {(cards: Card[], current: string | null, pick: (name: string) => unknown) => Content} */
export function choices(cards, current, pick) {
  /** @param {Card} card */
  function choice({ name, title, sentence, thumbnail }) {
    const words = h("span", {}, h("b", {}, title), h("small", {}, sentence));
    return button([thumbnail && picture(thumbnail), words], () => pick(name), {
      "aria-current": String(name === current),
    });
  }

  /** @param {string} group */
  function section(group) {
    const buttons = cards.filter((card) => card.group === group).map(choice);
    return h("section", {}, h("h3", {}, group), h("div", { class: "bl-choices" }, buttons));
  }

  const groups = new Set(cards.map((card) => card.group));
  return [...groups].map(section);
}

/** @param {Thumbnail} thumbnail */
function picture({ dots, radius }) {
  const circles = dots.map(([x, y, colour]) =>
    h("circle", { cx: x, cy: 1 - y, r: radius, style: `fill:${colour}` }),
  );
  return h("svg", { viewBox: "0 0 1 1", "aria-hidden": "true" }, circles);
}
