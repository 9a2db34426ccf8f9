// Gives the user a file.

// iOS adds ".txt" to the name of anything that calls itself plain text.
const ANY_FILE = "application/octet-stream";

/** @type {(name: string, content: string | Blob) => void} */
export function download(name, content) {
  const link = document.createElement("a");
  const file = content instanceof Blob ? content : new Blob([content], { type: ANY_FILE });
  link.download = name;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}
