// Downloading a file to the user's computer, and uploading a file from it to Python.

import { button, h } from "./html.js";

/** @import { Content, On } from "./html.js" */
/** @import { Requests } from "./requests.js" */

// iOS adds ".txt" to the name of any download whose type is plain text.
const BINARY_TYPE = "application/octet-stream";
const DOWNLOAD_URL_LIFETIME_MS = 10_000;

// The server's WebSocket silently drops a message of 10 MB, so a file is sent in chunks.
const CHUNK_BYTES = 1_500_000;

/** @type {(name: string, content: string | Blob) => void} */
export function download(name, content) {
  const link = document.createElement("a");
  const file = content instanceof Blob ? content : new Blob([content], { type: BINARY_TYPE });
  link.download = name;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_URL_LIFETIME_MS);
}

// Sends a file to Python. Resolves to an error message, or to "" if the whole file arrived.
/** @type {(file: Blob, limit: number, python: Requests) => Promise<string>} */
export async function upload(file, limit, python) {
  const name = file instanceof File ? file.name : "The text";
  if (file.size > limit) {
    const megabytes = (file.size / 1e6).toFixed(1);
    return `${name} is too large: ${megabytes} MB, and the limit is ${limit / 1e6} MB.`;
  }
  let offset = 0;
  do {
    const url = await readAsDataUrl(file.slice(offset, offset + CHUNK_BYTES));
    const arrived = url && (await python.askPatiently("receive", offset, url.split(",")[1] ?? ""));
    if (!arrived) return `${name} could not be sent. Try again.`;
    offset += CHUNK_BYTES;
  } while (offset < file.size);
  return "";
}

/**
 * Describes a button that opens the browser's file chooser.
 * @param {string} label
 * @param {{ accept?: string, multiple?: boolean }} options
 * @param {(files: File[]) => unknown} onChosen
 * @returns {Content}
 */
export function fileChooser(label, options, onChosen) {
  /** @param {On<HTMLButtonElement>} event */
  function openChooser({ currentTarget }) {
    const input = /** @type {HTMLInputElement} */ (currentTarget.nextSibling);
    input.click();
  }

  /** @param {On<HTMLInputElement>} event */
  async function onchange({ currentTarget: input }) {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length > 0) await onChosen(files);
  }

  return [
    button(label, openChooser),
    h("input", { type: "file", ...options, hidden: true, onchange }),
  ];
}

// Resolves to "data:TYPE;base64,BYTES", or to null if the file cannot be read.
/** @type {(blob: Blob) => Promise<string | null>} */
export function readAsDataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.error ? null : String(reader.result));
    reader.readAsDataURL(blob);
  });
}
