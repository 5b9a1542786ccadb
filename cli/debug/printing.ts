// The commands that show registers and memory.
import { counted } from "../../api/wording.js";
import { allocationAt, readMemory, readRegisters } from "../../emulator/debug/contents.js";
import { loadsInto } from "../../emulator/debug/counters.js";
import type { Session } from "../../emulator/debug/session.js";
import { hasLane, listLanes } from "../../emulator/state/lanes.js";
import { badInput } from "../../isa/errors.js";
import { registerName } from "../../isa/registers.js";
import { elementTexts, grid, hex, unsignedOf, type ValueFormat, valueText } from "../../report/debug/values.js";
import { placeOf } from "../../report/phrases.js";
import { type Command, type Context, countIn } from "./command.js";
import {
  FORMAT_HELP,
  parseFormat,
  parsePointer,
  type RegisterOperand,
  requireRegister,
  splitFormat,
} from "./operands.js";

const DWORD = 4;
const MOST_ELEMENTS = 65536;

/** The values of inactive lanes are in parentheses. */
function vectorLines(session: Session, name: string, operand: RegisterOperand, format: ValueFormat): string[] {
  const wave = session.chosenWave();
  const lanes = operand.lanes ?? listLanes(wave.allLanes);
  const cells = lanes.map((lane) => {
    const text = valueText(readRegisters(session.machine, wave, operand, lane), format);
    return hasLane(wave.exec, lane) ? text : `(${text})`;
  });
  if (lanes.length === 1) return [`${name}[${lanes[0]}] = ${cells[0]}`];
  if (!operand.lanes && cells.every((cell) => cell === cells[0])) return [`${name} = ${cells[0]} in every lane`];
  return [`${name} =`, ...grid(cells, (index) => `  [${lanes[index]}]`)];
}

function registerLines(session: Session, text: string, letters: string): string[] {
  const [operand, wave] = [requireRegister(text, session), session.chosenWave()];
  const { file, register, count } = operand;
  const name = file === "scalar" ? text.replace(/^\$/, "") : registerName(file, register, count);
  const format = parseFormat(letters, count === 2 ? 2 * DWORD : DWORD);
  if ((count * DWORD) % format.type.size !== 0)
    throw badInput(`${name} does not divide into ${format.type.name} values`);
  const notes = loadsInto(session.machine, wave, operand).map(
    (at) => `  may not have arrived: ${at.instruction} is in flight (${placeOf(at)})`,
  );
  if (file === "vector") return [...vectorLines(session, name, operand, format), ...notes];
  const contents = readRegisters(session.machine, wave, operand, 0);
  const addsDecimal = !letters && count === 1 && unsignedOf(contents.unset) === 0n;
  const decimal = addsDecimal ? ` (${valueText(contents, parseFormat("d", DWORD))})` : "";
  return [`${name} = ${valueText(contents, format)}${decimal}`, ...notes];
}

export function print({ session }: Context, args: string): string[] {
  const { count, letters, rest } = splitFormat(args);
  if (count) throw badInput("print takes no count; x does");
  if (!rest) throw badInput("name a register, as in print v0; x shows memory");
  return rest
    .split(/[\s,]+/)
    .flatMap((text) =>
      /^\$?pc$/.test(text) ? [`pc = ${hex(session.chosenWave().pc)}`] : registerLines(session, text, letters),
    );
}

function examine(context: Context, args: string): string[] {
  const { session } = context;
  const { count, letters, rest } = splitFormat(args);
  const [wanted, format] = [countIn(count), parseFormat(letters, DWORD)];
  if (wanted > MOST_ELEMENTS) throw badInput(`x shows at most ${MOST_ELEMENTS} values at a time`);
  const allocation = allocationAt(session.machine, parsePointer(rest, session));
  const { name, size, offset } = allocation;
  const elementSize = format.type.size;
  const shown = Math.min(wanted, Math.floor((size - offset) / elementSize));
  const extent = `${name} has ${counted(size, "byte")}`;
  if (offset < 0 || shown < 1) throw badInput(`offset ${offset} is out of bounds: ${extent}`);
  const cells = elementTexts(readMemory(session.machine, allocation, shown * elementSize), format);
  context.sequel = `x/${count}${letters} ${rest}+${shown * elementSize}`;
  return [
    ...grid(cells, (index) => `${name}+${offset + index * elementSize}:`),
    ...(shown < wanted ? [`(${extent})`] : []),
  ];
}

export const PRINTING: readonly Command[] = [
  {
    names: ["print", "p"],
    usage: "[/FORMAT] REGISTER...",
    summary: "show registers, lane by lane",
    details: [
      "A REGISTER is s4, s[4:5], v2, a[0:3], exec, vcc, scc, m0 or pc; v2[7] and v2[0:3] choose lanes.",
      "Inactive lanes are in parentheses. A value that was never written is unset, or has a ? for each such digit.",
      ...FORMAT_HELP,
    ],
    repeats: true,
    run: print,
  },
  {
    names: ["x"],
    usage: "[/[N]FORMAT] ADDRESS",
    summary: "show N values of global memory, LDS or scratch",
    details: [
      "An ADDRESS is a sum of numbers, registers, buffers, device globals and kernarg: arg1+16, s[4:5]+v0[3].",
      "Start it with lds, scratch or scratch[LANE] for those memories: lds+v1[0]. The default lane is the first active one.",
      ...FORMAT_HELP,
    ],
    run: examine,
  },
];
