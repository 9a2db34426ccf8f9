// Blue is positive and vermilion is negative.

const BLUE = [0, 114, 178];
const VERMILION = [213, 94, 0];

// As red, green and blue.
/** @param {number} value */
function colourOf(value) {
  return value < 0 ? VERMILION : BLUE;
}

// Clear at 0, and as opaque as `most` at 1 or −1.
/** @param {number} value */
export function tint(value, most = 1) {
  const opacity = most * Math.min(1, Math.abs(value) || 0);
  return `rgb(${colourOf(value).join(" ")} / ${opacity.toFixed(2)})`;
}

// One pixel for each value, row after row. A value of the size of `scale` is opaque.
/** @type {(canvas: HTMLCanvasElement, values: ArrayLike<number>, scale: number) => void} */
export function paintShades(canvas, values, scale) {
  const image = new ImageData(canvas.width, canvas.height);
  for (let i = 0; i < values.length; i += 1) {
    const [red, green, blue] = colourOf(values[i]);
    image.data[4 * i] = red;
    image.data[4 * i + 1] = green;
    image.data[4 * i + 2] = blue;
    image.data[4 * i + 3] = (255 * Math.abs(values[i])) / scale;
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
