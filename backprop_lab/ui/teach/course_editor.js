// The two main sections of the "Teach" dialog. One saves scenes and orders them as a lecture, and
// the other makes, shares and prints worksheets.

import { copyLink, linkBox } from "../shared/clipboard.js";
import { checkboxGroup } from "../shared/field.js";
import { button, checkbox, controlRow, h, select, textInput } from "../shared/html.js";
import { editCourse, enqueue } from "./course_storage.js";

/** @import { Attributes, Content, Options } from "../shared/html.js" */
/** @import { Request } from "../shared/requests.js" */
/** @import { CourseState, Ui } from "./course.js" */

const MAX_NAME_LENGTH = 80;

/** @type {Options} */
const PURPOSES = [
  ["practice", "practice"],
  ["homework", "homework, with practice"],
  ["exam", "an exam: printed only"],
];

/** @type {(state: CourseState, close: () => void, ui: Ui) => Content} */
export function scenesSection(state, close, ui) {
  function present() {
    close();
    return enqueue(() => ui.ask("present", "own"), ui);
  }

  const rows = state.scenes.map((_, index) => sceneRow(index, close, ui));
  const note = "A clicker plays each scene out, and then turns to the next.";
  return h(
    "section",
    {},
    h("h3", {}, "Scenes"),
    sceneForm(state, ui),
    h("ol", {}, rows),
    rows.length > 0 &&
      controlRow(button("Present these in order", present), h("span", { class: "bl-note" }, note)),
  );
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function sceneForm({ longest_title, longest_prompt }, ui) {
  const { scene } = ui.local;

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (await editCourse(["save_scene", scene.title, scene.prompt], ui)) {
      ui.local.scene = { title: "", prompt: "" };
    }
  }

  /** @type {(part: "title" | "prompt", label: string, maxlength: number) => Content} */
  function partInput(part, label, maxlength) {
    const input = propertyInput(scene, part, { maxlength });
    return h("label", { class: `bl-field bl-scene-${part}` }, h("span", {}, label), input);
  }

  return h(
    "form",
    { onsubmit },
    partInput("title", "Title", longest_title),
    partInput("prompt", "Prompt: what to do, or look for", longest_prompt),
    h("button", { class: "bl-strong", title: "It keeps what is on the screen" }, "Save as a scene"),
  );
}

/** @type {(index: number, close: () => void, ui: Ui) => Content} */
function sceneRow(index, close, ui) {
  const { scenes, longest_title, longest_prompt } = ui.state;
  const scene = scenes[index];
  const row = `scene ${index + 1}`;

  /** @type {(part: "title" | "prompt", maxlength: number) => Content} */
  function partInput(part, maxlength) {
    return h("input", {
      type: "text",
      class: `bl-scene-${part}`,
      "aria-label": `The ${part} of ${row}`,
      title: scene.about,
      maxlength,
      value: scene[part],
      onchange: (event) => editCourse(["reword_scene", index, part, event.currentTarget.value], ui),
    });
  }

  /** @type {(arrow: string, direction: string, newIndex: number) => Content} */
  function moveButton(arrow, direction, newIndex) {
    return button(arrow, () => editCourse(["move_scene", index, newIndex], ui), {
      "aria-label": `Move ${row} ${direction}`,
      disabled: newIndex < 0 || newIndex === scenes.length,
    });
  }

  function show() {
    close();
    return enqueue(() => ui.ask("open_own_scene", index), ui);
  }

  return h(
    "li",
    { "aria-label": row },
    h("b", {}, index + 1),
    partInput("title", longest_title),
    partInput("prompt", longest_prompt),
    controlRow(
      moveButton("↑", "up", index - 1),
      moveButton("↓", "down", index + 1),
      button("Show", show),
      copyLinkButton("Copy link", row, ["link_to_scene", index], ui),
      button("Remove", () => editCourse(["remove_scene", index], ui)),
    ),
    linkUnder(row, ui),
  );
}

/** @type {(label: string, purpose: string, onChange: (purpose: string) => unknown) => Content} */
function purposeMenu(label, purpose, onChange) {
  return select(label, purpose ? PURPOSES : [["", "Choose…"], ...PURPOSES], purpose, onChange);
}

/** @type {(state: CourseState, close: () => void, ui: Ui) => Content} */
export function sheetsSection(state, close, ui) {
  const rows = state.sheets.map((sheet) => sheetRow(sheet, close, ui));
  return h("section", {}, h("h3", {}, "Worksheets"), sheetForm(state, ui), h("ul", {}, rows));
}

/** @type {(label: Content, checked: boolean, onChange: (checked: boolean) => void) => Content} */
function labelledCheckbox(label, checked, onChange) {
  return h("label", {}, checkbox(checked, onChange), label);
}

/**
 * Describes a text box that edits `target[name]`.
 * @template {string} Name
 * @param {Record<NoInfer<Name>, string>} target
 * @param {Name} name
 * @param {Attributes<HTMLInputElement>} attributes
 */
function propertyInput(target, name, attributes) {
  return textInput(target[name], (text) => Object.assign(target, { [name]: text }), attributes);
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function sheetForm({ quantities, networks }, ui) {
  const { sheet } = ui.local;
  const network = networks.some(([key]) => key === sheet.network) ? sheet.network : "pattern";

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const { name, purpose, ask, formulas, personal } = sheet;
    if (await editCourse(["save_sheet", name, purpose, ask, formulas, personal, network], ui)) {
      // The purpose is cleared so that an exam is never published by inheriting "homework".
      Object.assign(sheet, { name: "", purpose: "" });
    }
  }

  /** @param {[kind: string | number, label: string | number]} quantity */
  function quantityBox([kind, label]) {
    return labelledCheckbox(label, sheet.ask.includes(String(kind)), (checked) => {
      sheet.ask = sheet.ask.filter((other) => other !== kind);
      if (checked) sheet.ask.push(String(kind));
    });
  }

  /** @type {(choice: "formulas" | "personal", label: string) => Content} */
  function optionBox(choice, label) {
    return labelledCheckbox(label, sheet[choice], (checked) => {
      sheet[choice] = checked;
    });
  }

  const nameBox = propertyInput(sheet, "name", { maxlength: MAX_NAME_LENGTH });
  const networkMenu = select("One update of", networks, network, (choice) => {
    sheet.network = choice;
  });
  const purposes = purposeMenu("It is for", sheet.purpose, (choice) => {
    sheet.purpose = choice;
  });
  const options = [
    optionBox("formulas", "the formulas"),
    sheet.purpose !== "practice" && optionBox("personal", "personal numbers"),
  ];
  return h(
    "form",
    { onsubmit },
    h("label", { class: "bl-field" }, h("span", {}, "Name, such as week1"), nameBox),
    h("label", { class: "bl-field" }, h("span", {}, "It is for"), purposes),
    h("label", { class: "bl-field" }, h("span", {}, "One update of"), networkMenu),
    network !== "standard" && [
      checkboxGroup("Give", options),
      checkboxGroup("Ask for", quantities.map(quantityBox)),
    ],
    h("button", { class: "bl-strong" }, "Make a worksheet from this"),
  );
}

/** @type {(sheet: CourseState["sheets"][0], close: () => void, ui: Ui) => Content} */
function sheetRow({ name, purpose, modes, about }, close, ui) {
  const row = `worksheet ${name}`;

  function tryIt() {
    close();
    return ui.ask("open_worksheet", "practice", "own", name);
  }

  /** @param {boolean} answerKeys */
  async function print(answerKeys) {
    const html = await ui.askPatiently("print_sheet", name, ui.local.variants, answerKeys);
    if (html) printPage(html);
  }

  const variants = propertyInput(ui.local, "variants", { inputmode: "numeric", size: 2 });
  return h(
    "li",
    { key: name, "aria-label": row },
    h("p", {}, h("b", {}, name), " ", h("span", { class: "bl-note" }, about)),
    !purpose &&
      h("p", { class: "bl-note" }, "Choose what it is for. Until then it is not published."),
    controlRow(
      purposeMenu("Purpose", purpose, (choice) => editCourse(["set_purpose", name, choice], ui)),
      button("Try it", tryIt),
      modes.map((mode) =>
        copyLinkButton(`Copy ${mode} link`, row, ["link_to_sheet", name, mode], ui),
      ),
      h("label", {}, "Variants ", variants),
      button("Print papers", () => print(false)),
      button("Print keys", () => print(true)),
      button("Remove", () => editCourse(["remove_sheet", name], ui)),
    ),
    linkUnder(row, ui),
  );
}

// The page is printed from an iframe. The iframe stays until the next printing, because the browser
// may still be reading it.
/** @param {string} html */
function printPage(html) {
  document.querySelector(".bl-printing")?.remove();
  const frame = document.createElement("iframe");
  frame.className = "bl-printing bl-unseen";
  frame.ariaHidden = "true";
  frame.tabIndex = -1;
  frame.srcdoc = html;
  frame.onload = () => frame.contentWindow?.print();
  document.body.append(frame);
}

/** @type {(label: string, row: string, request: Request, ui: Ui) => Content} */
function copyLinkButton(label, row, request, ui) {
  async function copy() {
    const link = await enqueue(() => copyLink(request, ui), ui);
    ui.local.link = link && { ...link, row };
  }

  return button(label, copy);
}

// Shows the link that was last copied, if it belongs to this row.
/** @type {(row: string, ui: Ui) => Content} */
function linkUnder(row, { local: { link } }) {
  if (link?.row !== row) return null;
  const note = h("span", { class: "bl-note" }, link.note);
  return h("div", { class: "bl-course-link" }, link.text && linkBox("Link", link.text), note);
}
