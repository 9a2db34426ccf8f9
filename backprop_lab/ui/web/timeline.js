// It spans the chart's axis, so that the handle sits under the moment that it shows.

function view({ epoch, last, axis }, ui) {
  return [
    h("span", {}, "epoch"),
    h("input", {
      type: "range", min: 0, max: axis, value: epoch, disabled: !last, "aria-label": "Timeline",
      "aria-valuetext": `epoch ${epoch} of ${last}`, title: "Drag to look back",
      oninput: ({ target }) => {
        target.value = Math.min(target.value, last);
        return ui.askLatest("seek", Number(target.value));
      },
    }),
  ];
}
