// A card's picture as a PNG file. bqplot's own export would lose the bitmaps, the legend and our styles.

const PAINTED = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "opacity",
  "font", "text-anchor", "dominant-baseline", "display", "visibility", "image-rendering"];

const pictureIn = (card) => !card.classList.contains("bl-blank");

async function standAlone(svg) {
  const copy = svg.cloneNode(true);
  const [sources, copies] = [svg, copy].map((root) => [...root.querySelectorAll("*")]);
  await Promise.all(sources.map(async (source, i) => {
    const style = getComputedStyle(source);
    for (const name of PAINTED) copies[i].style.setProperty(name, style.getPropertyValue(name));
    copies[i].style.fontFamily = style.fontFamily;
    copies[i].style.fontSize = style.fontSize;
    if (source.tagName !== "image") return;
    const reader = new FileReader();
    reader.readAsDataURL(await (await fetch(source.getAttribute("href"))).blob());
    await new Promise((done) => { reader.onload = done; });
    copies[i].setAttribute("href", reader.result);
  }));
  copy.setAttribute("width", svg.clientWidth);
  copy.setAttribute("height", svg.clientHeight);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}

async function snapshot(card) {
  const frame = card.getBoundingClientRect(), zoom = 3, margin = 10;
  const canvas = Object.assign(document.createElement("canvas"), { width: zoom * (frame.width + 2 * margin), height: zoom * (frame.height + margin) });
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(card.closest(".bl")).backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(zoom, 0, 0, zoom, zoom * (margin - frame.left), -zoom * frame.top);
  for (const svg of card.querySelectorAll(".bqplot > svg, svg[data-picture]")) {
    const { left, top, width, height } = svg.getBoundingClientRect();
    if (width && height) pen.drawImage(await standAlone(svg), left, top, width, height);
  }
  pen.textBaseline = "middle";
  for (const text of card.querySelectorAll("h2, .bl-legend > *")) {
    const { left, top, height } = text.getBoundingClientRect(), style = getComputedStyle(text), key = text.querySelector("i");
    if (key) {
      pen.fillStyle = getComputedStyle(key).color;
      pen.fillRect(left, top + height / 2 - 4, 8, 8);
    }
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillStyle = style.color;
    pen.fillText(text.textContent, left + (key ? 12 : 0), top + height / 2);
  }
  const name = card.querySelector("h2").textContent.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/-$/, "");
  download(`${name}.png`, await new Promise((done) => canvas.toBlob(done)), "image/png");
}
