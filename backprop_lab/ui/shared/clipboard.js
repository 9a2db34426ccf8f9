// Copying a share link to the clipboard, and showing the link in a box that it can be copied from.

import { inApp } from "./host.js";
import { h } from "./html.js";

/** @import { Content } from "./html.js" */
/** @import { Request, Requests } from "./requests.js" */

/**
 * @typedef {object} Link
 * @property {string} [text] a URL, or an HTML snippet that contains one
 * @property {string} note
 */

// Asks Python for a link, and copies it if the browser allows that.
/** @type {(request: Request, python: Requests) => Promise<Link | null>} */
export async function copyLink(request, python) {
  /** @type {Link | null | undefined} */
  const link = await python.ask(...request, inApp() ? location.origin + location.pathname : null);
  if (!link?.text) return link ?? null;
  if (link.text.startsWith("/")) link.text = location.origin + link.text; // JupyterHub gives a path
  try {
    await navigator.clipboard.writeText(link.text);
    return { ...link, note: `Copied. ${link.note}` };
  } catch {
    return link; // a page without HTTPS has no clipboard
  }
}

/** @type {(label: string, text: string) => Content} */
export function linkBox(label, text) {
  return h("input", {
    type: "text",
    readonly: true,
    class: "bl-link-box",
    "aria-label": label,
    value: text,
    onfocus: (event) => event.currentTarget.select(),
  });
}
