import type { ListedFunction, ListedInstruction } from "../../api/listing.js";
import { inlinedChainOf, ownLineOf } from "../../emulator/profile/own-line.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { framesOf } from "../../isa/finding.js";
import { chainText } from "../profile/reader.js";
import type { Recorded } from "../recorded.js";
import type { Origin, PageCode, PageFunction } from "./data.js";

const ASSEMBLY_FILE = /\.(s|asm|amdgcn)$/i;

function originOf(instruction: ListedInstruction): Origin | undefined {
  const { file, line } = ownLineOf(instruction);
  if (!file || !line) return undefined;
  const inside = inlinedChainOf(instruction);
  const around = framesOf(instruction).slice(inside.length + 1);
  return {
    file,
    line,
    inlinedFrom: inside.length > 0 ? chainText(inside) : undefined,
    inlinedInto: around.length > 0 ? chainText(around) : undefined,
  };
}

/** `input` is the file that the command was given. */
export function codeOf({ listing, sources = new Map() }: Recorded, input = ""): PageCode {
  const origins: Origin[] = [];
  const places = new Map<string, number>();

  function placeOf(origin: Origin | undefined): number | undefined {
    if (!origin) return undefined;
    const key = JSON.stringify(origin);
    if (!places.has(key)) places.set(key, origins.push(origin) - 1);
    return places.get(key);
  }

  function functionOf({ name, instructions }: ListedFunction): PageFunction {
    const lines = instructions.map((listed) => {
      const { address, instruction, labels, ran } = listed;
      return { address, instruction, labels, origin: placeOf(originOf(listed)), ran };
    });
    return { name: plainName(name), lines };
  }

  const isOwnText = ({ file, inlinedFrom, inlinedInto }: Origin): boolean =>
    file === input && !inlinedFrom && !inlinedInto;
  const functions = listing.map(functionOf);
  return {
    listing: functions,
    origins,
    sources: [...sources].map(([file, excerpt]) => ({ file, ...excerpt })),
    isPlainAssembly: ASSEMBLY_FILE.test(input) && origins.every(isOwnText),
  };
}
