// Save and share. In the app, the experiment is also kept in the browser, and offered back.

const KEPT = "backprop-lab:experiment";

function start(ui) {
  if (!document.body.dataset.voila) return undefined; // a notebook rebuilds its Lab from its cells
  ui.offer = stored(KEPT);
  let asking = false;
  const timer = setInterval(async () => {
    if (asking || !ui.model.get("state").fresh) return;
    asking = true;
    const kept = await ui.ask("keep");
    if (kept) ui.unkept = !(kept.text && store(KEPT, kept));
    asking = false;
  }, 1000);
  // What the browser cannot keep is worth a question before the page is closed.
  const warn = (event) => ui.unkept && event.preventDefault();
  addEventListener("beforeunload", warn);
  return () => { clearInterval(timer); removeEventListener("beforeunload", warn); };
}

function view(state, ui) {
  const close = () => { ui.open = false; ui.link = null; };
  const fetchFile = async (...request) => {
    const file = await ui.ask(...request);
    if (!file) return close(); // the strip has the reason
    if (request[0] === "save") ui.unkept = false;
    return download(...file, "text/plain");
  };
  const open = async (file) => {
    close();
    ui.offer = null;
    await upload(file, state.limit, ui).then(() => ui.ask("open"), (error) => ui.ask("refuse", error.message));
  };
  const copy = async () => {
    ui.link = await ui.ask("link", document.body.dataset.voila ? location.origin + location.pathname : null);
    // Without HTTPS there is no clipboard; the link is shown in a box in any case.
    if (ui.link?.address) ui.link.copied = await navigator.clipboard?.writeText(ui.link.address).then(() => true, () => false);
  };
  const exported = (label, kind) => button(label, () => fetchFile("export", kind));
  const cards = ui.open ? [...ui.element.closest(".bl").querySelectorAll(".bl-card")].filter(pictureIn) : [];
  const section = (title, note, ...buttons) => [h("h3", {}, title), h("div", { class: "bl-group bl-wrap" }, buttons), h("p", { class: "bl-note" }, note)];

  return [
    button("Save & share", () => { ui.open = true; }, { "aria-haspopup": "dialog" }),
    ui.open && h("div", { class: "bl-narrow" }, dialog("Save and share", close,
      section("Keep your work", "One file with the data, the settings and the whole run. It opens where you left off.",
        button("Save", () => fetchFile("save"), { class: "bl-strong" }), chooser("Open", ".json", false, ([file]) => open(file))),
      section("Share a link", ui.link && `${ui.link.copied ? "Copied. " : ""}${ui.link.note}`,
        button("Copy link", copy),
        ui.link?.address && h("input", { type: "text", readonly: true, class: "bl-link-box", "aria-label": "Link", value: ui.link.address, onfocus: ({ target }) => target.select() })),
      section("Export", "The scripts repeat this run, and need nothing from backprop_lab.",
        exported("NumPy script", "numpy"), exported("MATLAB / Octave script", "matlab"), exported("Curve as CSV", "curve"), exported("Weights as CSV", "weights")),
      section("Pictures", "PNG files of the pictures now on the screen.",
        cards.map((card) => button(card.querySelector("h2").textContent, () => snapshot(card)))))),
    ui.offer?.text && h("div", { class: "bl-toast", role: "region", "aria-label": "Your last experiment" },
      h("span", {}, "Your last experiment is still here: ", h("b", {}, ui.offer.label)),
      button("Restore it", () => open(new Blob([ui.offer.text])), { class: "bl-strong" }),
      button("No thanks", () => { ui.offer = null; })),
  ];
}
