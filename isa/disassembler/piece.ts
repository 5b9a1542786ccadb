/** A stretch of a section, and the text that assembles to it. */
export interface Piece {
  readonly address: number;
  readonly size: number;
  readonly text: string;
  /** Set for a dword that may be there only to fill a gap. */
  readonly filler?: number;
}

export const hexWord = (word: number): string => `0x${word.toString(16).padStart(8, "0")}`;

export function wordsOf(bytes: Uint8Array): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, index) => view.getUint32(4 * index, true));
}

/** The directive that gives exactly these bytes. */
export function rawText(bytes: Uint8Array): string {
  return bytes.length % 4 === 0 ? `.long ${wordsOf(bytes).map(hexWord).join(", ")}` : `.byte ${bytes.join(", ")}`;
}
