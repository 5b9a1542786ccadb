// The commands that show code and the call stack.
import { framesOf, instructionsOf } from "../../emulator/debug/places.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { badInput } from "../../isa/errors.js";
import { frameLines } from "../../report/debug/state.js";
import { aligned, hex } from "../../report/debug/values.js";
import { type Command, type Context, countIn } from "./command.js";
import { LOCATION_HELP } from "./sources.js";

const PAGE_LINES = 10;
const DEFAULT_FRAMES = 64;

const marker = (isHere: boolean): string => (isHere ? "=>" : "  ");

interface Listing {
  readonly lines: readonly string[];
  /** The index of the line that was asked for. */
  readonly middle: number;
}

function disassembly({ session, sources }: Context, address: number): Listing {
  const { machine, code, wave } = session;
  const symbol = code.functionAt(address);
  const addresses = symbol ? instructionsOf(machine, symbol) : [address];
  const rows = addresses.map((one) => [
    marker(wave !== undefined && one === sources.here),
    hex(one),
    `<+${one - addresses[0]}>`,
    machine.locator.textAt(one),
  ]);
  const heading = `${plainName(machine.locator.functionAt(address))}:`;
  return { lines: [heading, ...aligned(rows)], middle: addresses.indexOf(address) + 1 };
}

function sourceListing({ session, sources }: Context, file?: string, line?: number): Listing | undefined {
  const texts = file && sources.linesOf(file);
  if (!texts || !line) return undefined;
  if (line > texts.length) throw badInput(`${file} has only ${texts.length} lines`);
  const [here] = session.wave ? session.code.sourceAt(sources.here) : [];
  const width = String(texts.length).length;
  const lines = texts.map((text, index) => {
    const isHere = here?.file === file && here.line === index + 1;
    return `${marker(isHere)} ${String(index + 1).padStart(width)}  ${text}`.trimEnd();
  });
  return { lines, middle: line - 1 };
}

const addressOf = ({ sources }: Context, location: string): number =>
  location ? sources.resolve(location)[0] : sources.here;

function listingAt(context: Context, location: string): Listing {
  const named = context.sources.lineNamed(location);
  const atLine = sourceListing(context, named?.file, named?.line);
  if (atLine) return atLine;
  const address = addressOf(context, location);
  const [frame] = context.session.code.sourceAt(address);
  return sourceListing(context, frame?.file, frame?.line) ?? disassembly(context, address);
}

function list(context: Context, location: string): string[] {
  context.sequel = "list";
  if (!location && context.listMore) return context.listMore();
  const { lines, middle } = listingAt(context, location);
  let next = Math.max(0, middle - PAGE_LINES / 2);
  context.listMore = () => {
    if (next >= lines.length) throw badInput("there are no more lines");
    next += PAGE_LINES;
    return lines.slice(next - PAGE_LINES, next);
  };
  return context.listMore();
}

function backtrace({ session }: Context, args: string): string[] {
  const most = args ? countIn(args) : DEFAULT_FRAMES;
  const wave = session.chosenWave();
  if (wave.status === "ended") throw badInput("the wave has ended");
  const frames = framesOf(session.machine, wave);
  return [...frameLines(frames.slice(0, most)), ...(frames.length > most ? [`and ${frames.length - most} more`] : [])];
}

export const LISTING: readonly Command[] = [
  {
    names: ["backtrace", "bt", "where"],
    usage: "[N]",
    summary: "show the wave's calls, innermost first",
    run: backtrace,
  },
  {
    names: ["list", "l"],
    usage: "[LOCATION]",
    summary: "show ten lines of source, or of disassembly if there is none; again, the next ten",
    details: [LOCATION_HELP],
    run: list,
  },
  {
    names: ["disassemble"],
    usage: "[LOCATION]",
    summary: "show the instructions of a function",
    details: [LOCATION_HELP],
    run: (context, location) => [...disassembly(context, addressOf(context, location)).lines],
  },
];
