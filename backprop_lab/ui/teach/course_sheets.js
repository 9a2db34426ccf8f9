// Making worksheets, handing them out, and printing them.

import { edit } from "./course_storage.js";
import { copyButton, linkUnder } from "./course_links.js";
import { button, controlRow, h, select } from "../shared/html.js";

/** @import { CourseState, Ui } from "./course.js" */
/** @import { Content, Options } from "../shared/html.js" */

/** @type {Options} */
const PURPOSES = [
  ["practice", "practice"],
  ["homework", "homework, with practice"],
  ["exam", "an exam: printed only"],
];

/** @type {(label: string, purpose: string, pick: (purpose: string) => unknown) => Content} */
function purposeMenu(label, purpose, pick) {
  return select(label, purpose ? PURPOSES : [["", "Choose…"], ...PURPOSES], purpose, pick);
}

/** @type {(state: CourseState, close: () => void, ui: Ui) => Content} */
export function sheetsSection(state, close, ui) {
  const rows = state.sheets.map((sheet) => sheetRow(sheet, close, ui));
  return h("section", {}, h("h3", {}, "Worksheets"), sheetForm(state, ui), h("ul", {}, rows));
}

/** @type {(label: string | number, on: boolean, set: (on: boolean) => void) => Content} */
function tick(label, checked, set) {
  const box = h("input", {
    type: "checkbox",
    checked,
    onchange: (event) => set(event.currentTarget.checked),
  });
  return h("label", {}, box, label);
}

/** @type {(title: string, boxes: Content) => Content} */
function ticks(title, boxes) {
  const attributes = { class: "bl-field bl-switches", role: "group", "aria-label": title };
  return h("div", attributes, h("span", {}, title), h("div", {}, boxes));
}

/** @type {(state: CourseState, ui: Ui) => Content} */
function sheetForm({ quantities, networks }, ui) {
  const { sheet } = ui.local;
  const network = networks.some(([key]) => key === sheet.network) ? sheet.network : "pattern";

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const { name, purpose, ask, formulas, personal } = sheet;
    if (await edit(["save_sheet", name, purpose, ask, formulas, personal, network], ui)) {
      // The next may be an exam, which must not be published because this one was homework.
      Object.assign(sheet, { name: "", purpose: "" });
    }
  }

  /** @param {[kind: string | number, label: string | number]} quantity */
  function asking([kind, label]) {
    return tick(label, sheet.ask.includes(String(kind)), (on) => {
      sheet.ask = sheet.ask.filter((other) => other !== kind);
      if (on) sheet.ask.push(String(kind));
    });
  }

  /** @type {(choice: "formulas" | "personal", label: string) => Content} */
  function choosing(choice, label) {
    return tick(label, sheet[choice], (on) => {
      sheet[choice] = on;
    });
  }

  const nameBox = h("input", {
    type: "text",
    maxlength: 80,
    value: sheet.name,
    oninput: (event) => {
      sheet.name = event.currentTarget.value;
    },
  });
  const menu = select("One update of", networks, network, (choice) => {
    sheet.network = choice;
  });
  const purposes = purposeMenu("It is for", sheet.purpose, (choice) => {
    sheet.purpose = choice;
  });
  const choices = [
    choosing("formulas", "the formulas"),
    sheet.purpose !== "practice" && choosing("personal", "personal numbers"),
  ];
  return h(
    "form",
    { onsubmit },
    h("label", { class: "bl-field" }, h("span", {}, "Name, such as week1"), nameBox),
    h("label", { class: "bl-field" }, h("span", {}, "It is for"), purposes),
    h("label", { class: "bl-field" }, h("span", {}, "One update of"), menu),
    network !== "standard" && [ticks("Give", choices), ticks("Ask for", quantities.map(asking))],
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

  /** @param {boolean} keys */
  async function print(keys) {
    const page = await ui.askPatiently("print_sheet", name, ui.local.variants, keys);
    if (page) printPage(page);
  }

  const variants = h("input", {
    type: "text",
    inputmode: "numeric",
    size: 2,
    value: ui.local.variants,
    oninput: (event) => {
      ui.local.variants = event.currentTarget.value;
    },
  });
  return h(
    "li",
    { key: name, "aria-label": row },
    h("p", {}, h("b", {}, name), " ", h("span", { class: "bl-note" }, about)),
    !purpose &&
      h("p", { class: "bl-note" }, "Choose what it is for. Until then it is not published."),
    controlRow(
      purposeMenu("Purpose", purpose, (choice) => edit(["set_purpose", name, choice], ui)),
      button("Try it", tryIt),
      modes.map((mode) => copyButton(`Copy ${mode} link`, row, ["link_to_sheet", name, mode], ui)),
      h("label", {}, "Variants ", variants),
      button("Print papers", () => print(false)),
      button("Print keys", () => print(true)),
      button("Remove", () => edit(["remove_sheet", name], ui)),
    ),
    linkUnder(row, ui),
  );
}

// From a frame of its own, which stays until the next: the browser may still be reading it.
/** @param {string} page */
function printPage(page) {
  document.querySelector(".bl-printing")?.remove();
  const frame = document.createElement("iframe");
  frame.className = "bl-printing bl-unseen";
  frame.ariaHidden = "true";
  frame.tabIndex = -1;
  frame.srcdoc = page;
  frame.onload = () => frame.contentWindow?.print();
  document.body.append(frame);
}
