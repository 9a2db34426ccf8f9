// A file's bytes as text: "data:TYPE;base64,BYTES".

// Resolves to null if it cannot be read.
/** @type {(blob: Blob) => Promise<string | null>} */
export function dataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.error ? null : String(reader.result));
    reader.readAsDataURL(blob);
  });
}
