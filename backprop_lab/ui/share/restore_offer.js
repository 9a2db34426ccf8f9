// The offer to restore the copies that earlier pages have left.

import { button, h, select } from "../shared/html.js";
import { discard, restore } from "./autosave.js";

/** @import { Offer, Ui } from "./autosave.js" */

// It has one line, however many copies there are.
/** @param {Ui} ui */
export function offerOfCopies(ui) {
  const { keeping } = ui.local;
  const { offers } = keeping;
  if (offers.length === 0) return null;
  const chosen = offers.find(({ id }) => id === keeping.chosenOffer) ?? offers[0];

  /** @param {string} id */
  function choose(id) {
    keeping.chosenOffer = id;
  }

  const isOne = offers.length === 1;
  return h(
    "div",
    { class: "bl-offers", role: "region", "aria-label": "Your last experiment" },
    isOne
      ? h("span", {}, "Your last experiment is still here: ", h("b", {}, chosen.label))
      : [
          h("span", {}, `Your last ${offers.length} experiments are still here:`),
          select("Experiment to restore", offers.map(option), chosen.id, choose),
        ],
    button("Restore it", () => restore(chosen, ui), { class: "bl-strong" }),
    button(isOne ? "No thanks" : "No thanks, discard them", () => discard(offers, ui)),
  );
}

/** @type {(offer: Offer) => [id: string, text: string]} */
function option({ id, label, time }) {
  const when = new Date(time).toLocaleString([], {
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });
  return [id, `${label} (${when})`];
}
