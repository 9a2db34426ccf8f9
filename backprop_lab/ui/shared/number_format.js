// Numbers as they are written in a cell.

// Never a bare 0.000 for something that is merely small. Unless so many decimals are asked for,
// it has seven characters at most.
/** @type {(value: number, decimals?: number | null) => string} */
export function short(value, decimals = null) {
  if (!Number.isFinite(value)) return "too big";
  const text = decimals === null ? digits(value) : fixed(value, decimals);
  return text.replaceAll("-", "−");
}

// For the diagram: six characters at most.
/** @type {(value: number, decimals?: number) => string} */
export function brief(value, decimals = 2) {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return "too big";
  let text = value.toFixed(size < 0.1 ? 3 : decimals);
  if (size >= 10) text = value.toFixed(size >= 100 ? 0 : 1);
  if (Number.isInteger(value)) text = String(value);
  if (size >= 1e5 || (size < 0.001 && size > 0)) text = value.toExponential(0).replace("e+", "e");
  return text.replaceAll("-", "−");
}

/** @type {(value: number, decimals: number) => string} */
function fixed(value, decimals) {
  const text = value.toFixed(decimals);
  if (Number(text) === 0 || Number.isInteger(value) || Math.abs(value) >= 1e4) return digits(value);
  return text;
}

/** @param {number} value */
function digits(value) {
  const size = Math.abs(value);
  if (size >= 1e4) return value.toExponential(size < 1e100 ? 1 : 0).replace("e+", "e");
  if (Number.isInteger(value)) return String(value);
  if (size >= 100) return value.toFixed(1);
  if (size >= 10) return value.toFixed(2);
  if (size >= 0.1) return value.toFixed(3);
  if (size >= 0.001) return value.toFixed(4);
  if (size >= 1e-9) return value.toExponential(1);
  return value.toExponential(0);
}
