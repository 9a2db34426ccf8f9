// As much as is used of fflate, which the build puts beside these scripts.

export function strToU8(text: string): Uint8Array;
export function zipSync(files: Record<string, Uint8Array>): Uint8Array<ArrayBuffer>;
