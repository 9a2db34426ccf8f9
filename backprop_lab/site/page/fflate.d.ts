// Declares the functions that the site uses from fflate, which the build copies beside the scripts.

export function strToU8(text: string): Uint8Array;
export function zipSync(files: Record<string, Uint8Array>): Uint8Array<ArrayBuffer>;
