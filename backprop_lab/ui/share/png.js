// Downloading a card's picture as a PNG file. bqplot's own export would lose the bitmaps, the
// legend and the styles.

import { download, readAsDataUrl } from "../shared/file_transfer.js";

const SCALE = 3;
const MARGIN = 10;
const SWATCH_SIZE = 8;
const SWATCH_GAP = 4;
const COPIED_STYLES = [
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

/** @param {Element} workbench */
export function cardsWithPictures(workbench) {
  const cards = ":not(.bl-hidden) > .bl-card:not(.bl-blank, .bl-card-try-it, .bl-card-scores)";
  return [...workbench.querySelectorAll(cards)];
}

/** @param {Element} card */
export function titleOf(card) {
  return textOf(card.querySelector("h2"));
}

// For an element that contains a drop-down, only the chosen option's text is returned.
/** @param {Element | null} element */
function textOf(element) {
  return (element?.querySelector("option:checked") ?? element)?.textContent ?? "";
}

/** @param {Element} card */
export async function downloadPng(card) {
  const context = createContext(card);
  for (const picture of card.querySelectorAll("svg, canvas")) await drawPicture(picture, context);
  const texts = card.querySelectorAll("h2, .bl-legend > *, figcaption, .bl-timeline span");
  for (const text of texts) drawText(text, context);
  const name = titleOf(card)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/-$/, "");
  // toBlob is avoided because it waits for the page to be idle, which never happens during
  // training.
  const png = await (await fetch(context.canvas.toDataURL())).blob();
  download(`${name}.png`, png);
}

/** @type {(picture: Element, context: CanvasRenderingContext2D) => Promise<void>} */
async function drawPicture(picture, context) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  if (!width || !height) return;
  const image = picture instanceof HTMLCanvasElement ? picture : await svgToImage(picture);
  const frame = (picture.closest(".bl-square") ?? picture).getBoundingClientRect();
  context.save();
  context.beginPath();
  context.rect(frame.left, frame.top, frame.width, frame.height);
  context.clip();
  context.imageSmoothingEnabled = getComputedStyle(picture).imageRendering !== "pixelated";
  context.drawImage(image, left, top, width, height);
  context.restore();
}

// The context is transformed so that it takes the coordinates of the page.
/** @param {Element} card */
function createContext(card) {
  const frame = card.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = SCALE * (frame.width + 2 * MARGIN);
  canvas.height = SCALE * (frame.height + MARGIN);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = getComputedStyle(card.closest(".bl") ?? card).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(SCALE, 0, 0, SCALE, SCALE * (MARGIN - frame.left), -SCALE * frame.top);
  return context;
}

// Draws a title, or a legend entry with its colour swatch.
/** @type {(text: Element, context: CanvasRenderingContext2D) => void} */
function drawText(text, context) {
  const { left, top, height } = text.getBoundingClientRect();
  const middle = top + height / 2;
  const swatch = text.querySelector("i");
  if (swatch) {
    context.fillStyle = getComputedStyle(swatch).color;
    context.fillRect(left, middle - SWATCH_SIZE / 2, SWATCH_SIZE, SWATCH_SIZE);
  }
  const style = getComputedStyle(text);
  context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  context.fillStyle = style.color;
  context.textBaseline = "middle";
  context.fillText(textOf(text), swatch ? left + SWATCH_SIZE + SWATCH_GAP : left, middle);
}

// An SVG image cannot load the page's style sheets or bitmaps, so both are copied into it.
/** @param {Element} svg */
async function svgToImage(svg) {
  const copy = /** @type {Element} */ (svg.cloneNode(true));
  const copies = /** @type {NodeListOf<SVGElement>} */ (copy.querySelectorAll("*"));
  const sources = [...svg.querySelectorAll("*")];
  await Promise.all(sources.map((source, i) => inlineStyleAndBitmap(source, copies[i])));
  copy.setAttribute("width", String(svg.clientWidth));
  copy.setAttribute("height", String(svg.clientHeight));
  const markup = new XMLSerializer().serializeToString(copy);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  return image;
}

/** @type {(source: Element, copy: SVGElement) => Promise<void>} */
async function inlineStyleAndBitmap(source, copy) {
  const style = getComputedStyle(source);
  for (const name of COPIED_STYLES) copy.style.setProperty(name, style.getPropertyValue(name));
  if (source instanceof SVGImageElement) {
    const bitmap = await fetch(source.href.baseVal);
    copy.setAttribute("href", (await readAsDataUrl(await bitmap.blob())) ?? "");
  }
}
