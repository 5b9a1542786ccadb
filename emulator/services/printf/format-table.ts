import type { RawMetadata } from "../../../isa/code-object/types.js";

/** A call of OpenCL's printf. */
export interface SizedFormat {
  readonly format: string;
  /** Of its arguments, in bytes. */
  readonly sizes: readonly number[];
}

/** The formats of buffered printf, which stay in the metadata. A code object has HIP's kind or OpenCL's. */
export interface FormatTable {
  readonly byHash: ReadonlyMap<bigint, string>;
  readonly byNumber: ReadonlyMap<number, SizedFormat>;
}

const HIP_ENTRY = /^0:0:([\da-f]{1,16}),(.*)$/s;
/** The call's number, how many arguments it has, their sizes, and the format, whose own colons are escaped. */
const OPENCL_ENTRY = /^(\d+):\d+:([\d:]*:)?([^:]*)$/;
const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", v: "\v", 72: ":" };

const unescaped = (format: string): string => format.replace(/\\([abfnrv]|72)/g, (_, name: string) => ESCAPES[name]);

/** It leaves out an entry that it cannot read, so only a call that needs one fails. */
export function formatTableOf(metadata: RawMetadata | undefined): FormatTable {
  const table = { byHash: new Map<bigint, string>(), byNumber: new Map<number, SizedFormat>() };
  for (const entry of [metadata?.["amdhsa.printf"]].flat()) {
    const text = typeof entry === "string" ? Buffer.from(entry).toString("latin1") : "";
    const [hip, openCl] = [HIP_ENTRY.exec(text), OPENCL_ENTRY.exec(text)];
    if (hip) table.byHash.set(BigInt(`0x${hip[1]}`), hip[2]);
    else if (openCl) {
      const [, number, sizes = "", format] = openCl;
      table.byNumber.set(Number(number), {
        format: unescaped(format),
        sizes: sizes.split(":").slice(0, -1).map(Number),
      });
    }
  }
  return table;
}
