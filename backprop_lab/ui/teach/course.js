// This widget is the "Teach" dialog, where a teacher edits a course of scenes and worksheets, and
// downloads it as a file.

import { dialog } from "../shared/dialog.js";
import { download, fileChooser } from "../shared/file_transfer.js";
import { button, controlRow, errorMessage, h, unsavedWorkMarker } from "../shared/html.js";
import { widget } from "../shared/widget.js";
import { scenesSection, sheetsSection } from "./course_editor.js";
import {
  courseText,
  editCourse,
  enqueue,
  isCourseUnsaved,
  restoreAndTrackPosition,
  sendCourseToPython,
  startSyncing,
  undo,
} from "./course_storage.js";

/** @import { Link } from "../shared/clipboard.js" */
/** @import { Content, Options } from "../shared/html.js" */
/** @import { Whereabouts } from "./course_storage.js" */
/** @typedef {import("../shared/widget.js").Ui<CourseState, typeof local>} Ui */

/**
 * @typedef {object} CourseState
 * @property {{ title: string, prompt: string, about: string }[]} scenes
 * @property {{ name: string, purpose: string, modes: string[], about: string }[]} sheets
 * @property {Options} quantities the quantities that a worksheet can ask for
 * @property {Options} networks the networks that a worksheet can use
 * @property {number} longest_title
 * @property {number} longest_prompt
 * @property {number} limit the largest file that can be added, in bytes
 * @property {boolean} on_binder
 * @property {string} fault
 * @property {Whereabouts | null} place the position in the lecture, or null while a scene opens
 */

const local = {
  open: false,
  scene: { title: "", prompt: "" }, // the form for a new scene
  sheet: {
    name: "",
    purpose: "",
    network: "pattern",
    ask: ["net", "activation", "error", "delta", "change"],
    formulas: true,
    personal: true,
  },
  variants: "1", // how many versions of a paper to print
  link: /** @type {(Link & { row: string }) | null} */ (null),
  unstored: "", // the course's text, if the browser refused to store it
  isDownloaded: false, // the teacher has downloaded the course since that refusal
  history: /** @type {{ text: string, wasRemoval: boolean }[]} */ ([]), // the undo stack
  lastTask: /** @type {Promise<unknown> | null} */ (null),
};

/** @type {(state: CourseState, ui: Ui) => Content} */
function view(state, ui) {
  function open() {
    ui.local.open = true;
    enqueue(() => sendCourseToPython(ui), ui);
  }

  return [
    button("Teach", open, { "aria-haspopup": "dialog", title: "Your own scenes and worksheets" }),
    ui.local.open && courseDialog(state, ui),
    isCourseUnsaved(ui) && unsavedWorkMarker(),
  ];
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function courseDialog(state, ui) {
  function close() {
    ui.setLocal({ open: false, link: null });
  }

  return dialog(
    "Your course",
    close,
    h(
      "div",
      { class: "bl-course-parts" },
      scenesSection(state, close, ui),
      sheetsSection(state, close, ui),
      fileSection(state, ui),
    ),
    errorMessage(state.fault),
  );
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function fileSection({ limit }, ui) {
  const lastChange = ui.local.history.at(-1);
  const undoLabel = lastChange?.wasRemoval ? "Undo the removal" : "Undo the last change";

  function save() {
    download("course.json", courseText(ui));
    ui.local.isDownloaded = true;
  }

  /** @param {File[]} files */
  async function open([file]) {
    if (file.size > limit) {
      await ui.ask("refuse", `${file.name} is too large: the limit is ${limit / 1e6} MB.`);
    } else {
      await editCourse(["add_course", await file.text()], ui);
    }
  }

  let note = "This browser keeps them. The file is for site, serve, print and mark.";
  if (ui.local.unstored) note = "This browser is not keeping them, so download the file.";
  return h(
    "section",
    {},
    h("h3", {}, "Course file"),
    controlRow(
      button("Download", () => enqueue(save, ui), { disabled: !courseText(ui) }),
      fileChooser("Add from a file", { accept: ".json" }, open),
      lastChange && button(undoLabel, () => undo(ui)),
      h("span", { class: "bl-note" }, note),
    ),
  );
}

/** @param {Ui} ui */
function start(ui) {
  startSyncing(ui);
  enqueue(() => restoreAndTrackPosition(ui), ui);
}

export default widget({ view, local, start });
