// Formulas, in which w_ij stands for a w with the subscript ij.

import { h } from "./html.js";

/** @param {string} formula */
export function subscripted(formula) {
  const parts = formula.split(/_(\w+)/); // every second one is a subscript
  return parts.map((text, i) => (i % 2 ? h("sub", {}, text) : text));
}
