// The file to hand in. It is put together here, so that it can be had when the kernel has gone.

import { answersOf } from "./answer_storage.js";
import { download } from "../shared/download.js";
import { answersInWords, nameChanged } from "./student_name.js";

/** @import { Sitting, Ui } from "./worksheet.js" */

/** @type {(sitting: Sitting, ui: Ui) => void} */
export function handIn(sitting, ui) {
  if (nameChanged(sitting, ui)) {
    ui.local.asking = "same person?";
    ui.local.focusQuestion = true;
    return;
  }
  const { student, paper } = sitting;
  const answers = everyAnswer(sitting, ui);
  const unread = Object.values(answers).filter((text) => isUnreadable(text, ui)).length;
  if (unread > 0 && !sitting.warned) {
    sitting.warned = true;
    sitting.report = `Not saved yet: ${answersInWords(unread)} cannot be read as a number.`;
    ui.element.querySelector("[aria-invalid]")?.scrollIntoView({ block: "nearest" });
    return;
  }
  const correction = student === paper.student ? {} : { corrected_name: student };
  const saved = `${new Date().toISOString().slice(0, 19)}+00:00`;
  const content = { ...paper.heading, ...correction, saved, answers };
  const words = `worksheet ${ui.state.sheet} ${student}`.match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  const name = `${words.join("-")}.json`;
  download(name, `${JSON.stringify(content, null, 1)}\n`);

  const lost = unread + Object.values(answers).filter((text) => !text.trim()).length;
  sitting.report = `Saved as ${name}.`;
  if (lost > 0) sitting.report += ` Blank or not a number: ${answersInWords(lost)}.`;
}

/** @type {(text: string, ui: Ui) => boolean} */
export function isUnreadable(text, ui) {
  return !new RegExp(`^(${ui.state.number})?$`).test(text.trim());
}

// In the paper's order, blanks and all.
/** @type {(sitting: Sitting, ui: Ui) => Record<string, string>} */
function everyAnswer({ student, paper }, ui) {
  const typed = answersOf(student, ui);
  const questions = paper.parts.flatMap((part) => part.steps).filter((step) => step.is_asked);
  return Object.fromEntries(questions.map(({ key }) => [key, typed[key] ?? ""]));
}
