// Takes a file from the user to Python's Inbox.

import { dataUrl } from "./data_url.js";
import { button, h } from "./html.js";

/** @import { Content, On } from "./html.js" */
/** @import { Requests } from "./requests.js" */

// The socket drops a message of 10 MB in silence, so a file goes over in parts.
const PART_BYTES = 1_500_000;

// Resolves to what went wrong, or to "".
/** @type {(file: Blob, limit: number, python: Requests) => Promise<string>} */
export async function upload(file, limit, python) {
  const name = file instanceof File ? file.name : "The text";
  if (file.size > limit) {
    const megabytes = (file.size / 1e6).toFixed(1);
    return `${name} is too large: ${megabytes} MB, and the limit is ${limit / 1e6} MB.`;
  }
  let at = 0;
  do {
    const url = await dataUrl(file.slice(at, at + PART_BYTES));
    const arrived = url && (await python.askPatiently("receive", at, url.split(",")[1] ?? ""));
    if (!arrived) return `${name} could not be sent. Try again.`;
    at += PART_BYTES;
  } while (at < file.size);
  return "";
}

/**
 * A button that opens the file chooser.
 * @param {string} label
 * @param {{ accept?: string, multiple?: boolean }} kinds
 * @param {(files: File[]) => unknown} receive
 * @returns {Content}
 */
export function chooser(label, kinds, receive) {
  /** @param {On<HTMLButtonElement>} event */
  function openChooser({ currentTarget }) {
    const input = /** @type {HTMLInputElement} */ (currentTarget.nextSibling);
    input.click();
  }

  /** @param {On<HTMLInputElement>} event */
  async function onchange({ currentTarget: input }) {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length > 0) await receive(files);
  }

  return [
    button(label, openChooser),
    h("input", { type: "file", ...kinds, hidden: true, onchange }),
  ];
}
