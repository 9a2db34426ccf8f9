// Colours for signed numbers: blue is positive and vermilion is negative.

const BLUE = [0, 114, 178];
const VERMILION = [213, 94, 0];

/** @param {number} value */
function rgbOf(value) {
  return value < 0 ? VERMILION : BLUE;
}

// The colour is transparent at 0, and reaches `maxOpacity` at 1 or −1.
/** @param {number} value */
export function tint(value, maxOpacity = 1) {
  const opacity = maxOpacity * Math.min(1, Math.abs(value) || 0);
  return `rgb(${rgbOf(value).join(" ")} / ${opacity.toFixed(2)})`;
}

// Paints one pixel for each value, row by row. A value of ±`scale` is fully opaque.
/** @type {(canvas: HTMLCanvasElement, values: ArrayLike<number>, scale: number) => void} */
export function paintShades(canvas, values, scale) {
  const image = new ImageData(canvas.width, canvas.height);
  for (let i = 0; i < values.length; i += 1) {
    const [red, green, blue] = rgbOf(values[i]);
    image.data[4 * i] = red;
    image.data[4 * i + 1] = green;
    image.data[4 * i + 2] = blue;
    image.data[4 * i + 3] = (255 * Math.abs(values[i])) / scale;
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
