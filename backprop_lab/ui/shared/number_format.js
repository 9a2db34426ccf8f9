// Formatting numbers for the matrices and the network diagram.

// A small number is never shown as 0.000. The text has at most seven characters, unless `decimals`
// asks for more.
/** @type {(value: number, decimals?: number | null) => string} */
export function formatNumber(value, decimals = null) {
  if (!Number.isFinite(value)) return "too big";
  const text = decimals === null ? withSignificantDigits(value) : withDecimals(value, decimals);
  return text.replaceAll("-", "−");
}

// The text has at most six characters, to fit the network diagram.
/** @type {(value: number, decimals?: number) => string} */
export function formatCompact(value, decimals = 2) {
  const magnitude = Math.abs(value);
  if (!Number.isFinite(value)) return "too big";
  let text = value.toFixed(magnitude < 0.1 ? 3 : decimals);
  if (magnitude >= 10) text = value.toFixed(magnitude >= 100 ? 0 : 1);
  if (Number.isInteger(value)) text = String(value);
  if (magnitude >= 1e5 || (magnitude < 0.001 && magnitude > 0)) {
    text = value.toExponential(0).replace("e+", "e");
  }
  return text.replaceAll("-", "−");
}

/** @type {(value: number, decimals: number) => string} */
function withDecimals(value, decimals) {
  const text = value.toFixed(decimals);
  if (Number(text) === 0 || Number.isInteger(value) || Math.abs(value) >= 1e4) {
    return withSignificantDigits(value);
  }
  return text;
}

/** @param {number} value */
function withSignificantDigits(value) {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e4) return value.toExponential(magnitude < 1e100 ? 1 : 0).replace("e+", "e");
  if (Number.isInteger(value)) return String(value);
  if (magnitude >= 100) return value.toFixed(1);
  if (magnitude >= 10) return value.toFixed(2);
  if (magnitude >= 0.1) return value.toFixed(3);
  if (magnitude >= 0.001) return value.toFixed(4);
  if (magnitude >= 1e-9) return value.toExponential(1);
  return value.toExponential(0);
}
