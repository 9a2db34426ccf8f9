// A button that copies a link in the teacher's dialog, and the line under its row that shows it.

import { copied, textBox } from "../shared/clipboard.js";
import { inTurn } from "./course_storage.js";
import { button, h } from "../shared/html.js";

/** @import { Ui } from "./course.js" */
/** @import { Content } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */

/** @type {(label: string, row: string, request: Request, ui: Ui) => Content} */
export function copyButton(label, row, request, ui) {
  async function copy() {
    const link = await inTurn(() => copied(request, ui), ui);
    ui.local.link = link && { ...link, row };
  }

  return button(label, copy);
}

/** @type {(row: string, ui: Ui) => Content} */
export function linkUnder(row, { local: { link } }) {
  if (link?.row !== row) return null;
  const note = h("span", { class: "bl-note" }, link.note);
  return h("div", { class: "bl-course-link" }, link.text && textBox("link", link.text), note);
}
