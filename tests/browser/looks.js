// Runs in the page, and lists what is wrong with a workbench's looks.
async ([bench, mayScroll]) => {
  for (let frame = 0; frame < 3; frame += 1) await new Promise(requestAnimationFrame);
  const faults = [],
    page = document.documentElement;
  const say = (what, thing) => faults.push(`${what}: ${thing}`);
  const nameOf = (element) =>
    (element.closest(".bl-card") ?? element).classList.value.split(" ").at(-1);
  if (page.scrollWidth > innerWidth) say("scrolls sideways", page.scrollWidth);
  if (page.scrollHeight > innerHeight && !mayScroll) say("scrolls", page.scrollHeight);

  for (const card of bench.querySelectorAll(":not(.bl-hidden) > .bl-card")) {
    if (/Working it out/.test(card.textContent)) say("unfinished", nameOf(card));
    if (card.matches(".bl-blank")) continue;
    const picture = card.querySelector(
      ".bqplot > svg.svg-figure, .bl-network svg, .bl-square, figure, .bl-form, .bl-scores",
    );
    const least = picture?.matches("figure") ? 30 : 90;
    if (!picture || picture.getBoundingClientRect().height < least) say("too small", nameOf(card));
    if (picture?.matches(".svg-figure") && !card.querySelector(".tick")) say("bare", nameOf(card));
  }
  for (const box of bench.querySelectorAll("input[type=text]")) {
    if (box.scrollWidth > box.clientWidth + 1) say("clipped", box.value);
  }

  const texts = [],
    walker = document.createTreeWalker(bench, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    const parent = node.parentElement,
      text = node.data.trim();
    if (
      !text ||
      parent.closest(".bl-hidden, .bl-unseen, title, option, style, .bare th[scope=row]")
    )
      continue;
    if (!parent.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize),
      range = new Range();
    if (size < 12.99) say(`${size} px type`, text);
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters.
      const slack = box.height > box.width && text.length > 2 ? [0.2 * size, 1] : [1, 0.2 * size];
      const ink = {
        left: box.left + slack[0],
        right: box.right - slack[0],
        top: box.top + slack[1],
        bottom: box.bottom - slack[1],
      };
      if (box.width && isWithinItsFrames(ink, parent, text)) texts.push({ ink, text, parent });
    }
  }

  function isWithinItsFrames(ink, parent, text) {
    const frames = [];
    for (let frame = parent; frame !== bench; frame = frame.parentElement) {
      const { overflowX, contain } = getComputedStyle(frame);
      if (overflowX !== "visible" || contain === "strict" || frame.matches(".bl-card"))
        frames.push(frame);
    }
    if (parent.matches("text.label"))
      frames.push(parent.closest(".bqplot").querySelector(".plotarea_background"));
    for (const frame of frames) {
      const edge = frame.getBoundingClientRect();
      const isBelowOrAbove = ink.top < edge.top || ink.bottom > edge.bottom;
      if (isBelowOrAbove && frame.matches(".bl-numbers-all .bl-matrices, .bl-inputs")) return false; // it scrolls
      if (isBelowOrAbove || ink.left < edge.left || ink.right > edge.right) {
        say(`clipped in ${nameOf(frame)}`, text);
        return false;
      }
    }
    return true;
  }

  texts.forEach(({ ink, text, parent }, i) => {
    for (const { ink: other, text: theirs } of texts.slice(0, i)) {
      const across = ink.left < other.right && other.left < ink.right;
      if (across && ink.top < other.bottom && other.top < ink.bottom) {
        say(`overlap in ${nameOf(parent)}`, `${text} | ${theirs}`);
      }
    }
  });
  return faults;
};
