// The strip: why a number is what it is, what this phase does, or what is wrong with the run.

function start(ui) {
  // Typing on a weight in its matrix carries on in the box here.
  const onEdit = ({ target, detail }) => {
    const box = target.contains(ui.element) && ui.element.querySelector("input");
    if (!box) return;
    box.focus();
    if (detail === null) return box.select();
    box.value = detail;
    box.typing = true;
  };
  document.addEventListener("bl-edit", onEdit);
  return () => document.removeEventListener("bl-edit", onEdit);
}

function explanation({ title, formula, code, terms, value, note, weight, cell }, ui) {
  const part = ([text, from]) => (from ? button(text, () => ui.ask("select", from), { class: "bl-number", title: "Where did this come from?" }) : text);
  const term = ({ label, parts, value }, i) => [
    i > 0 && h("span", {}, "+"),
    h("span", { class: "bl-term" }, h("span", {}, parts.map(part)), h("small", {}, parts.length > 1 && terms.length > 1 ? `${label}: ${value}` : label)),
  ];
  const commit = ({ target }) => {
    target.typing = false;
    return target.value !== weight && ui.ask("set_weight", cell, target.value);
  };
  const box = h("label", {}, "Type a new value and press Enter ",
    h("input", {
      key: String(cell), type: "text", value: weight, "aria-label": "Weight", onfocus: ({ target }) => { target.typing = true; target.entered = target.value; },
      onkeydown: (event) => event.key === "Enter" && commit(event),
      onblur: (event) => event.target.value !== event.target.entered && event.target.value !== weight && commit(event),
    }));
  return [
    h("div", { class: "bl-line" }, h("b", {}, title), h("span", { class: "bl-formula" }, subscripted(formula)), code && h("code", {}, code)),
    h("div", { class: "bl-line bl-sum" }, weight != null ? box : [terms.map(term), h("span", {}, "="), h("b", {}, value)]),
    h("div", { class: "bl-note" }, note),
  ];
}

function view(state, ui) {
  return h("div", { class: `bl-strip-body ${state.tone}`, "aria-live": state.live ? "polite" : "off" },
    h("div", { class: "bl-strip-text", role: state.tone === "error" ? "alert" : null },
      state.explanation ? explanation(state.explanation, ui) : [h("b", {}, state.title), h("p", {}, state.text)]),
    h("div", { class: "bl-group" }, (state.buttons ?? []).map(([label, action, strong]) =>
      button(label, () => ui.ask(action), { class: strong ? "bl-strong" : null }))));
}
