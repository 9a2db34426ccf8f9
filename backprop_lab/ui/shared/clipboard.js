// Putting a link on the clipboard, and showing it in case there is none.

import { inApp } from "./host.js";
import { h } from "./html.js";

/** @import { Content } from "./html.js" */
/** @import { Request, Requests } from "./requests.js" */

/**
 * @typedef {object} Link
 * @property {string} [text] an address, or a snippet that holds one
 * @property {string} note
 */

/** @type {(request: Request, python: Requests) => Promise<Link | null>} */
export async function copied(request, python) {
  /** @type {Link | null | undefined} */
  const link = await python.ask(...request, inApp() ? location.origin + location.pathname : null);
  if (!link?.text) return link ?? null;
  if (link.text.startsWith("/")) link.text = location.origin + link.text; // from a hub's notebook
  try {
    await navigator.clipboard.writeText(link.text);
    return { ...link, note: `Copied. ${link.note}` };
  } catch {
    return link; // without HTTPS there is no clipboard
  }
}

/** @type {(thing: string, text: string) => Content} */
export function textBox(thing, text) {
  return h("input", {
    type: "text",
    readonly: true,
    class: "bl-link-box",
    "aria-label": thing[0].toUpperCase() + thing.slice(1),
    value: text,
    onfocus: (event) => event.currentTarget.select(),
  });
}
