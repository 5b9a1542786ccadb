// Loads every code object for a supported target from a host library, and decodes all of its functions.
// Usage: node tools/check-library.js FILE. Exits with 1 if anything fails to decode.
import { readFileSync } from "node:fs";
import { loadCodeObject } from "#isa/code-object/load.js";
import { findCodeObjects } from "#isa/containers/index.js";
import { isSupported } from "#isa/containers/target-match.js";
import { loadInstructionSet } from "#isa/encoding/index.js";

/** Counts the instructions of a function, up to the first that does not decode. */
function decodeFunction(code, instructionSet, { name, address, size }) {
  const segment = code.segments.findLast((each) => each.address <= address);
  const bytes = segment.bytes.subarray(address - segment.address, address - segment.address + size);
  const kernel = code.kernels.find(({ entry }) => entry === address) ?? code.kernels[0];
  let instructions = 0;
  for (let offset = 0; offset < size; instructions++) {
    const instruction = instructionSet.decode(bytes, offset, kernel?.waveSize ?? code.target.defaultWaveSize);
    if (!instruction) {
      console.error(`${code.name}: ${name} does not decode at 0x${(address + offset).toString(16)}`);
      return { instructions, failed: true };
    }
    offset += instruction.size;
  }
  return { instructions, failed: false };
}

const [path] = process.argv.slice(2);
if (path === undefined) {
  console.error("usage: node tools/check-library.js FILE");
  process.exit(2);
}

const totals = {};
const skipped = new Set();
for (const object of findCodeObjects(readFileSync(path), path).found) {
  if (!isSupported(object.targetId)) {
    skipped.add(object.targetId);
    continue;
  }
  const code = loadCodeObject(object.bytes, object.name);
  const instructionSet = await loadInstructionSet(code.target);
  totals[code.targetId] ??= { objects: 0, kernels: 0, functions: 0, instructions: 0, failures: 0 };
  const total = totals[code.targetId];
  total.objects++;
  total.kernels += code.kernels.length;
  for (const each of code.functions) {
    const { instructions, failed } = decodeFunction(code, instructionSet, each);
    total.functions++;
    total.instructions += instructions;
    total.failures += Number(failed);
  }
}

console.table(totals);
if (skipped.size > 0) console.log(`not supported: ${[...skipped].join(", ")}`);
process.exitCode = Object.values(totals).some(({ failures }) => failures > 0) ? 1 : 0;
