// Sends Python a table, from a file or from the clipboard.

import { PRIVACY, onSite } from "../shared/host.js";
import { controlRow, h } from "../shared/html.js";
import { chooser, upload } from "../shared/upload.js";

/** @import { On } from "../shared/html.js" */
/** @import { Ui } from "../shell/picker.js" */

// Longer text goes straight to Python: a box holding megabytes would freeze the page.
const MOST_SHOWN = 20_000;

/** @param {Ui} ui */
export function uploadButton(ui) {
  return controlRow(
    chooser("Choose a file", { multiple: true }, (files) => send(files, ui)),
    h("span", { class: "bl-note" }, "If inputs and targets are in two files, choose both at once."),
    onSite() && h("span", { class: "bl-note" }, PRIVACY),
  );
}

/** @param {Ui} ui */
export function pasteBox(ui) {
  const own = ui.local.ownData;

  /** @param {ClipboardEvent} event */
  async function onpaste(event) {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length < MOST_SHOWN) return;
    event.preventDefault();
    await send([new Blob([text])], ui);
  }

  /** @param {On<HTMLTextAreaElement>} event */
  function oninput({ currentTarget: box }) {
    clearTimeout(own.pasteTimer);
    own.pasteTimer = setTimeout(async () => {
      await send([new Blob([box.value])], ui);
      ui.redraw();
    }, 250);
  }

  return h("textarea", { "aria-label": "Cells", placeholder: "Paste here", onpaste, oninput });
}

/** @type {(files: Blob[], ui: Ui) => Promise<void>} */
async function send(files, ui) {
  const own = ui.local.ownData;
  await ui.ask("forget_upload");
  if (files.length > 2) {
    own.refusal = "Choose one file, or two: the inputs and the targets.";
    return;
  }
  own.refusal = "";
  for (const [number, file] of files.entries()) {
    const fault = await upload(file, ui.state.upload.limit, ui);
    if (fault) {
      own.refusal = fault;
      return;
    }
    const name = file instanceof File ? file.name : "Pasted cells";
    await ui.askPatiently("add_file", name, number, files.length);
  }
}
