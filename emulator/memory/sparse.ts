const CHUNK = new Uint8Array(1 << 16);

/** Visits the chunks that are not all zeros. Most of a shadow is, and so is all of an idle buffer. */
export function forEachUsedChunk(bytes: Uint8Array, visit: (chunk: Uint8Array, start: number) => void): void {
  for (let start = 0; start < bytes.length; start += CHUNK.length) {
    const chunk = bytes.subarray(start, start + CHUNK.length);
    if (Buffer.compare(chunk, CHUNK.subarray(0, chunk.length)) !== 0) visit(chunk, start);
  }
}

export function copyOf(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(bytes.length);
  forEachUsedChunk(bytes, (chunk, start) => copy.set(chunk, start));
  return copy;
}

export function isAllZeros(bytes: Uint8Array): boolean {
  let isUsed = false;
  forEachUsedChunk(bytes, () => {
    isUsed = true;
  });
  return !isUsed;
}
