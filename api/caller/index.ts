// Runs a callable function by itself, by adding a generated kernel that calls it to its code object.
import type { Dispatch } from "../../emulator/state/dispatch.js";
import { loadAssembly } from "../../isa/assembler/index.js";
import { alignUp } from "../../isa/code-object/byte-reader.js";
import { plainName } from "../../isa/code-object/demangle.js";
import type { CodeObject, CodeSymbol, Kernel, KernelArgument } from "../../isa/code-object/types.js";
import { badInput } from "../../isa/errors.js";
import type { WaveSize } from "../../isa/targets.js";
import { Linter } from "../../passes/lint/index.js";
import type { Entry } from "../entry.js";
import { USUAL } from "../launch/guess.js";
import { type Blob, constantBlob, overlay } from "../launch/values.js";
import {
  ARGUMENT_DWORDS,
  ARGUMENTS_OFFSET,
  CALLER_NAME,
  type CallerSettings,
  callerAssembly,
  KERNARG_BYTES,
} from "./assembly.js";
import { unlistedShader } from "./unlisted-shader.js";

const PAGE = 4096;

const hiddenTriple = (name: string, offset: number, size: number): KernelArgument[] =>
  ["x", "y", "z"].map((axis, index) => ({ kind: `hidden_${name}_${axis}`, offset: offset + index * size, size }));

/** As code object 5 and later lay them out. */
const HIDDEN_ARGUMENTS: readonly KernelArgument[] = [
  ...hiddenTriple("block_count", 0, 4),
  ...hiddenTriple("group_size", 12, 2),
  ...hiddenTriple("remainder", 18, 2),
  { kind: "hidden_grid_dims", offset: 64, size: 2 },
  { kind: "hidden_private_base", offset: 192, size: 4 },
  { kind: "hidden_shared_base", offset: 196, size: 4 },
  { kind: "hidden_queue_ptr", offset: 200, size: 8 },
];

/** A small signed integer is passed sign-extended. */
function widened(blob: Blob): Blob {
  const size = alignUp(blob.size, 4);
  return {
    size,
    align: 4,
    write(bytes, addressOf) {
      blob.write(bytes.fill(0).subarray(0, blob.size), addressOf);
      if (blob.type?.kind === "signed" && bytes[blob.size - 1] >= 0x80) bytes.fill(0xff, blob.size);
    },
  };
}

/** Each argument takes whole dwords, with no further alignment. `fill` is for those that a launch leaves out. */
function layOutArguments(blobs: readonly Blob[], fill = USUAL.filler): Blob {
  const filler = constantBlob(Buffer.alloc(KERNARG_BYTES - ARGUMENTS_OFFSET, Uint8Array.of(fill, 0, 0, 0)));
  const fields = [{ offset: ARGUMENTS_OFFSET, blob: filler }];
  let offset = ARGUMENTS_OFFSET;
  for (const blob of blobs.map(widened)) {
    fields.push({ offset, blob });
    offset += blob.size;
  }
  if (offset > ARGUMENTS_OFFSET + 4 * ARGUMENT_DWORDS) {
    throw badInput(`a callable function can be given at most ${ARGUMENT_DWORDS} dwords of arguments`);
  }
  return overlay(fields);
}

/** The code object, with the caller's instructions at `address`. They do not depend on where they are. */
function withCallerAt(code: CodeObject, caller: CodeObject, address: number): CodeObject {
  const symbol: CodeSymbol = { ...caller.functions[0], address };
  const [text] = caller.sections.filter(({ executable }) => executable).map((section) => ({ ...section, address }));
  return {
    ...code,
    segments: [...code.segments, text],
    sections: [...code.sections, text],
    symbols: [...code.symbols, symbol],
    functions: [...code.functions, symbol],
    imageSize: address + text.size,
    loadInto(image, loadAddress) {
      code.loadInto(image, loadAddress);
      image.set(text.bytes, address);
    },
    functionAt: (at) => (at >= address ? symbol : code.functionAt(at)),
    sourceAt: (at) => (at >= address ? [] : code.sourceAt(at)),
  };
}

/** Starts a function that the file does not list as a kernel or shader, as its convention asks. */
export async function functionEntry(code: CodeObject, callee: CodeSymbol, waveSize: WaveSize): Promise<Entry> {
  const { calls } = (await Linter.load(code.target)).read(code, waveSize);
  const kind = calls.graphs.find(({ fn }) => fn.name === callee.name)?.fn.kind ?? callee.declaration?.convention;
  // Code under HSA that says nothing is called, so that a function which lacks its entry wait shows that.
  const mayStartWave = code.abi !== "hsa" || code.isCompiled;
  if (mayStartWave && (kind === "shader" || kind === "kernel")) {
    const kernel = unlistedShader(code, callee, waveSize);
    return { code: { ...code, kernels: [...code.kernels, kernel] }, kernel };
  }
  return callableEntry(code, callee, { target: code.target, waveSize, usesBuffer: calls.scratchMode !== "flat" });
}

async function callableEntry(code: CodeObject, callee: CodeSymbol, settings: CallerSettings): Promise<Entry> {
  const { waveSize } = settings;
  const address = alignUp(code.imageSize, PAGE);
  const source = callerAssembly(settings, address - callee.address);
  const caller = await loadAssembly(source, { fileName: CALLER_NAME, target: code.target.name, waveSize });
  // It goes by the function's name, and has no list of arguments for a launch to be checked against.
  const kernel: Kernel = { ...caller.kernels[0], name: callee.name, plainName: plainName(callee.name), entry: address };
  const finish = (dispatch: Dispatch): Dispatch => ({
    ...dispatch,
    kernel: { ...kernel, metadata: { args: HIDDEN_ARGUMENTS } },
    // The function's own LDS variables are not declared anywhere.
    dynamicLds: dispatch.dynamicLds || code.target.ldsBytes,
  });
  return { code: withCallerAt(code, caller, address), kernel, call: { callee, layOut: layOutArguments, finish } };
}
