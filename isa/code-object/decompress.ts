import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import { badInput, WavesanError } from "../errors.js";
import { ByteReader } from "./byte-reader.js";
import { checkSize, MAX_DECOMPRESSED_BYTES } from "./limits.js";

// Most runs expand nothing, so these load on first use. `import()` would make every look-up of a line asynchronous.
const zlib = (): typeof import("node:zlib") => createRequire(import.meta.url)("node:zlib");
const fzstd = (): typeof import("fzstd") => createRequire(import.meta.url)("fzstd");

export type Compression = "zlib" | "zstd";

export interface Expansion {
  readonly bytes: Uint8Array;
  /** How much of the input it took. Whatever follows is left alone. */
  readonly used: number;
}

/** Expands data whose header says that it holds `size` bytes. `what` names the file and the part of it. */
export function decompress(method: Compression, data: Uint8Array, size: number, what: string): Expansion {
  checkSize(`${what}, once decompressed,`, size, MAX_DECOMPRESSED_BYTES);
  try {
    const expansion = method === "zlib" ? expandZlib(data, size) : expandZstd(new ByteReader(data, what), size);
    if (expansion.bytes.length === size) return expansion;
  } catch (error) {
    throw error instanceof WavesanError ? error : badInput(`${what} is not valid ${method} data of ${size} bytes`);
  }
  throw badInput(`${what} does not expand to the ${size} bytes that its header gives`);
}

const LEAST_ZLIB_CHUNK = 64;

function expandZlib(data: Uint8Array, size: number): Expansion {
  // One chunk that is larger than the result spares a copy. Node's types leave out what `info` returns.
  const options = { info: true, maxOutputLength: size + 1, chunkSize: size + LEAST_ZLIB_CHUNK };
  const result = zlib().inflateSync(data, options) as unknown as {
    buffer: Uint8Array;
    engine: { bytesWritten: number };
  };
  return { bytes: result.buffer, used: result.engine.bytesWritten };
}

/** A linker that compresses in parallel writes several frames. */
function expandZstd(reader: ByteReader, size: number): Expansion {
  const parts: Uint8Array[] = [];
  let total = 0;
  do {
    const part = expandZstdFrame(takeZstdFrame(reader, size - total), size - total);
    parts.push(part);
    total += part.length;
  } while (total < size);
  return { bytes: parts.length === 1 ? parts[0] : Buffer.concat(parts), used: reader.offset };
}

const LEAST_ZSTD_MILLISECONDS = 2000;
const SLOWEST_ZSTD_BYTES_PER_MILLISECOND = 1024;

/** fzstd never returns from a corrupt Huffman table whose weights take no bits, so it runs under a generous deadline. */
function expandZstdFrame(frame: Uint8Array, mostBytes: number): Uint8Array {
  const library = fzstd();
  const timeout = LEAST_ZSTD_MILLISECONDS + Math.ceil(mostBytes / SLOWEST_ZSTD_BYTES_PER_MILLISECOND);
  return runInNewContext("library.decompress(frame)", { library, frame }, { timeout });
}

// From RFC 8878, section 3.1.1.
const ZSTD_MAGIC = 0xfd2fb528;
const SINGLE_SEGMENT = 0x20;
const HAS_CHECKSUM = 0x04;
const DICTIONARY_ID_BYTES = [0, 1, 2, 4];
const TWO_BYTE_SIZE_BIAS = 256;
const LEAST_WINDOW_LOG = 10;
const MOST_WINDOW_LOG = 27;
const RLE_BLOCK = 1;
const MOST_BLOCK_BYTES = 128 * 1024;

/** Finds the end of a frame and bounds its size, since fzstd does neither and allocates whatever a frame asks for. */
function takeZstdFrame(reader: ByteReader, room: number): Uint8Array {
  const start = reader.offset;
  if (reader.u32() !== ZSTD_MAGIC) throw reader.corrupt(`there is no zstd frame at offset ${start}`);
  const flags = reader.u8();
  const isSingleSegment = (flags & SINGLE_SEGMENT) !== 0;
  const windowLog = isSingleSegment ? 0 : LEAST_WINDOW_LOG + (reader.u8() >> 3);
  reader.skip(DICTIONARY_ID_BYTES[flags & 3]);
  const sizeBytes = [Number(isSingleSegment), 2, 4, 8][flags >> 6];
  const declaredSize = reader.unsigned(sizeBytes) + (sizeBytes === 2 ? TWO_BYTE_SIZE_BIAS : 0);

  let blocks = 0;
  for (let isLast = false; !isLast; blocks++) {
    const header = reader.unsigned(3);
    isLast = (header & 1) === 1;
    reader.skip(((header >> 1) & 3) === RLE_BLOCK ? 1 : header >> 3);
  }
  if (flags & HAS_CHECKSUM) reader.skip(4);

  const isBounded =
    sizeBytes > 0 || (windowLog <= MOST_WINDOW_LOG && blocks * MOST_BLOCK_BYTES <= MAX_DECOMPRESSED_BYTES);
  if (declaredSize > room || !isBounded) throw reader.corrupt("a zstd frame is larger than its container says");
  return reader.bytes.subarray(start, reader.offset);
}
