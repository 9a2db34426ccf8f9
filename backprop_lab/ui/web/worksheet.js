// One update by hand. The answers live in the browser's storage; Python only sets and marks.

const answersKey = (state, student) => `backprop-lab:worksheet:${state.mode}:${state.sheet}:${student}`;
const VERDICTS = { right: "✓ right", follows: "✓ follows on", wrong: "✗ not yet", unreadable: "? not a number" };

async function begin(name, ui) {
  const state = ui.model.get("state");
  ui.paper = await ui.ask("paper", name);
  ui.marks = ui.solution = null;
  if (!ui.paper) return;
  store("backprop-lab:student", ui.name = name);
  ui.answers = stored(answersKey(state, ui.paper.key)) ?? {};
}

function start(ui) {
  ui.name = ui.model.get("state").student || stored("backprop-lab:student") || "";
  if (ui.name) begin(ui.name, ui).then(ui.redraw);
}

function question({ key, label }, state, ui) {
  const mark = ui.marks?.[key];
  const oninput = ({ target }) => {
    ui.answers[key] = target.value;
    if (ui.marks) delete ui.marks[key];
    ui.unkept = !store(answersKey(state, ui.paper.key), ui.answers);
    ui.done = "";
  };
  return h("label", { class: "bl-question" }, label,
    h("input", { type: "text", autocomplete: "off", maxlength: 30, "aria-label": label, value: ui.answers[key] ?? "", oninput }),
    h("span", { class: mark?.verdict }, VERDICTS[mark?.verdict]),
    mark?.hint && h("small", {}, mark.hint),
    ui.solution && h("small", {}, ui.solution[key]));
}

function view(state, ui) {
  const { paper } = ui, practice = state.mode === "practice";
  const check = async () => {
    const result = await ui.ask("feedback", paper.student, ui.answers);
    if (result) [ui.marks, ui.done] = result;
  };
  const handIn = async () => {
    const file = await ui.ask("hand_in", paper.student, ui.answers);
    if (!file) return;
    download(file.name, file.text, "application/json");
    ui.done = file.note;
  };
  const given = ({ title, columns, rows }) => h("table", {}, h("caption", {}, title),
    columns && h("tr", {}, h("td", {}), columns.map((name) => h("th", { scope: "col" }, name))),
    rows.map(([name, ...values]) => h("tr", {}, h("th", { scope: "row" }, name), values.map((value) => h("td", {}, value)))));
  return [
    h("h2", {}, `One update by hand: ${practice ? "practice" : `worksheet ${state.sheet}, to hand in`}`),
    h("form", { class: "bl-group bl-wrap", onsubmit: (event) => { event.preventDefault(); return begin(event.target.elements[0].value, ui); } },
      h("label", {}, "Your name or student number ", h("input", { type: "text", maxlength: 80, value: ui.name, oninput: ({ target }) => { ui.name = target.value; } })),
      h("button", { class: paper ? null : "bl-primary" }, "Get my numbers")),
    state.fault && h("p", { class: "bl-fault", role: "alert" }, state.fault),
    paper && [
      h("p", {}, `These numbers are for ${paper.student}. All units are sigmoids, and there is no momentum. Give each answer to four decimal places. A mistake costs one mark, not all those after it.`),
      h("div", { class: "bl-givens" }, paper.givens.map(given)),
      h("div", { class: "bl-questions" }, paper.parts.map(({ title, formula, questions }) =>
        h("section", {}, h("h3", {}, title), h("p", { class: "bl-formula" }, subscripted(formula)), questions.map((each) => question(each, state, ui))))),
      h("div", { class: "bl-group bl-wrap" },
        practice ? [
          button("Check my answers", check, { class: "bl-primary" }),
          button(ui.solution ? "Hide the worked solution" : "Show the worked solution", async () => { ui.solution = ui.solution ? null : await ui.ask("solution", paper.student); }),
        ] : button("Download the file to hand in", handIn, { class: "bl-primary" }),
        h("b", { role: "status" }, ui.done)),
      ui.unkept && h("p", { class: "bl-fault" }, "This browser is not keeping your answers, so do not reload the page."),
    ],
  ];
}
