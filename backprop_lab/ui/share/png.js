// A card's picture as a PNG file. bqplot's own export would lose the bitmaps, the legend and our
// styles.

import { dataUrl } from "../shared/data_url.js";
import { download } from "../shared/download.js";

const ZOOM = 3;
const MARGIN = 10;
const PAINTED = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "paint-order",
  "vector-effect",
  "opacity",
  "font",
  "font-family",
  "font-size",
  "text-anchor",
  "dominant-baseline",
  "display",
  "visibility",
  "image-rendering",
];

/** @param {Element} bench */
export function cardsWithPictures(bench) {
  const cards = ":not(.bl-hidden) > .bl-card:not(.bl-blank, .bl-card-try-it, .bl-card-scores)";
  return [...bench.querySelectorAll(cards)];
}

/** @param {Element} card */
export function titleOf(card) {
  return wordsOf(card.querySelector("h2"));
}

// Of a drop-down, only what is chosen.
/** @param {Element | null} element */
function wordsOf(element) {
  return (element?.querySelector("option:checked") ?? element)?.textContent ?? "";
}

/** @param {Element} card */
export async function downloadPng(card) {
  const pen = blankSheet(card);
  for (const part of card.querySelectorAll("svg, canvas")) await draw(part, pen);
  const texts = card.querySelectorAll("h2, .bl-legend > *, figcaption, .bl-timeline span");
  for (const text of texts) write(text, pen);
  const name = titleOf(card)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/-$/, "");
  // Not toBlob, which waits for the page to be idle; and while it trains, it never is.
  const png = await (await fetch(pen.canvas.toDataURL())).blob();
  download(`${name}.png`, png);
}

/** @type {(part: Element, pen: CanvasRenderingContext2D) => Promise<void>} */
async function draw(part, pen) {
  const { left, top, width, height } = part.getBoundingClientRect();
  if (!width || !height) return;
  const image = part instanceof HTMLCanvasElement ? part : await standAlone(part);
  const frame = (part.closest(".bl-square") ?? part).getBoundingClientRect();
  pen.save();
  pen.beginPath();
  pen.rect(frame.left, frame.top, frame.width, frame.height);
  pen.clip();
  pen.imageSmoothingEnabled = getComputedStyle(part).imageRendering !== "pixelated";
  pen.drawImage(image, left, top, width, height);
  pen.restore();
}

// Its pen takes the coordinates of the page.
/** @param {Element} card */
function blankSheet(card) {
  const frame = card.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = ZOOM * (frame.width + 2 * MARGIN);
  canvas.height = ZOOM * (frame.height + MARGIN);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = getComputedStyle(card.closest(".bl") ?? card).backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(ZOOM, 0, 0, ZOOM, ZOOM * (MARGIN - frame.left), -ZOOM * frame.top);
  return pen;
}

// A title, or an entry of the legend with its patch of colour.
/** @type {(text: Element, pen: CanvasRenderingContext2D) => void} */
function write(text, pen) {
  const { left, top, height } = text.getBoundingClientRect();
  const middle = top + height / 2;
  const key = text.querySelector("i");
  if (key) {
    pen.fillStyle = getComputedStyle(key).color;
    pen.fillRect(left, middle - 4, 8, 8);
  }
  const style = getComputedStyle(text);
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.fillStyle = style.color;
  pen.textBaseline = "middle";
  pen.fillText(wordsOf(text), key ? left + 12 : left, middle);
}

// An image can use neither the page's style sheets nor its bitmaps, so both are copied into it.
/** @param {Element} svg */
async function standAlone(svg) {
  const copy = /** @type {Element} */ (svg.cloneNode(true));
  const copies = /** @type {NodeListOf<SVGElement>} */ (copy.querySelectorAll("*"));
  const sources = [...svg.querySelectorAll("*")];
  await Promise.all(sources.map((source, i) => copyLooks(source, copies[i])));
  copy.setAttribute("width", String(svg.clientWidth));
  copy.setAttribute("height", String(svg.clientHeight));
  const markup = new XMLSerializer().serializeToString(copy);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  return image;
}

/** @type {(source: Element, copy: SVGElement) => Promise<void>} */
async function copyLooks(source, copy) {
  const style = getComputedStyle(source);
  for (const name of PAINTED) copy.style.setProperty(name, style.getPropertyValue(name));
  if (source instanceof SVGImageElement) {
    const bitmap = await fetch(source.href.baseVal);
    copy.setAttribute("href", (await dataUrl(await bitmap.blob())) ?? "");
  }
}
