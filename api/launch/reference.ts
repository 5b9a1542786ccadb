import type { Reference } from "../elements/compare.js";
import { ELEMENT_TYPES, elementsOf, encodeValues, type Tensor, tensorOf } from "../elements/types.js";
import type { Place } from "../json/place.js";
import type { ContentsReader } from "./contents.js";
import type { BufferEntry } from "./schema.js";
import type { Blob } from "./values.js";

/**
 * Settles the type in which a file is compared. As many elements as the buffer has, but of another size, are converted.
 * So are fewer of f64 or i64, in which NumPy computes unless told otherwise, if they cannot be the bits of a wider view.
 * Anything else is taken as bits, of a float if either side is one.
 */
function inCommonType({ bytes, type }: Tensor, buffer: Blob): Tensor {
  if (!type || !buffer.type) return { bytes, type: type ?? buffer.type };
  if (type.size === buffer.type.size) return { bytes, type: type.kind === "float" ? type : buffer.type };
  const mayBeWiderView =
    buffer.type.kind !== "float" && (type.kind === "float" || buffer.type.size === 1 || bytes.length === buffer.size);
  const isNumPyDefault = (type.name === "f64" || type.name === "i64") && !mayBeWiderView;
  if (!isNumPyDefault && bytes.length / type.size !== buffer.size / buffer.type.size) return { bytes, type };
  const values = Array.from(elementsOf(bytes, type), (stored) => type.load(stored));
  return { bytes: encodeValues(values, buffer.type), type: buffer.type };
}

/** What an entry's `expect`, `rtol` and `atol` ask of its buffer. */
export async function referenceOf(
  { expect, rtol, atol }: BufferEntry,
  buffer: Blob,
  place: Place,
  reader: ContentsReader,
): Promise<Reference | undefined> {
  const tolerance = (rtol ?? atol) === undefined ? undefined : { rtol: rtol ?? 0, atol: atol ?? 0 };
  if (expect === undefined) {
    if (tolerance) throw place.error('rtol and atol need an "expect"');
    return undefined;
  }

  const here = place.at("expect");
  const given = typeof expect === "string" ? await reader.file(expect, here) : expect;
  const { bytes, type } = here.blame((): Tensor => {
    if (Array.isArray(given)) return { bytes: encodeValues(given, buffer.type ?? ELEMENT_TYPES.u8), type: buffer.type };
    return inCommonType(ArrayBuffer.isView(given) ? tensorOf(given) : given, buffer);
  });
  if (tolerance && !type) throw here.error('a tolerance needs a type; give the buffer as { "file", "dtype" }');
  const elementType = type ?? ELEMENT_TYPES.u8;
  const { name, size } = elementType;
  if (bytes.length === 0 && buffer.size > 0) throw here.error("is empty, so it would pass whatever the kernel did");
  if (bytes.length % size !== 0) throw here.error(`${bytes.length} bytes are not a whole number of ${name} values`);
  if (bytes.length > buffer.size) {
    throw here.error(
      `has ${bytes.length / size} ${name} values, but the buffer holds ${Math.floor(buffer.size / size)}`,
    );
  }
  return { bytes, type: elementType, tolerance };
}
