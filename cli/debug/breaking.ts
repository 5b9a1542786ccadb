// The commands that set and remove breakpoints.

import { checkedValue, ELEMENT_TYPES, elementsOf, type Numeric } from "../../api/elements/types.js";
import { rulesOf } from "../../api/run-options.js";
import { quoted } from "../../api/wording.js";
import type { Breakpoint, BreakpointRequest } from "../../emulator/debug/breakpoints.js";
import { readRegisters } from "../../emulator/debug/contents.js";
import type { Session } from "../../emulator/debug/session.js";
import { listLanes } from "../../emulator/state/lanes.js";
import type { Wave } from "../../emulator/state/wave.js";
import { badInput } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import { waveName } from "../../report/debug/state.js";
import { placeOf } from "../../report/phrases.js";
import type { Command, Context } from "./command.js";
import { parseWave, requireRegister } from "./operands.js";
import { LOCATION_HELP } from "./sources.js";

const COMPARISONS: Readonly<Record<string, (a: Numeric, b: Numeric) => boolean>> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** The way that the number is written gives the type: a float has a point, and hex is unsigned. */
function parseCondition(text: string, session: Session): (wave: Wave) => boolean {
  const [, name, operator, number] = /^([^\s<>=!]+)\s*([<>=!]=|[<>])\s*(\S+)$/.exec(text) ?? [];
  if (!name) throw badInput(`${quoted(text)} is not a condition; write one such as s4 == 3 or v1[0] < 0.5`);
  const operand = requireRegister(name, session);
  if (operand.count > 2) throw badInput(`${name} is more than one value`);
  const integerKind = /^0x/i.test(number) ? "u" : "i";
  const type = ELEMENT_TYPES[`${number.includes(".") ? "f" : integerKind}${operand.count === 1 ? 32 : 64}`];
  const stored = elementsOf(new Uint8Array(type.size), type);
  stored[0] = type.store(checkedValue(number, type));
  return (wave) =>
    (operand.lanes ?? (operand.file === "scalar" ? [0] : listLanes(wave.exec))).some((lane) => {
      const { bytes } = readRegisters(session.machine, wave, operand, lane);
      return COMPARISONS[operator](elementsOf(bytes, type)[0], stored[0]);
    });
}

function atFinding({ machine }: Session, names: readonly string[]): BreakpointRequest {
  const rules = [...(names.length > 0 ? rulesOf(names as Rule[]) : machine.rules)];
  const off = rules.find((rule) => !machine.rules.has(rule));
  if (off || rules.length === 0) throw badInput(`${off ?? "every rule"} is off in this run; see --checks`);
  return { rules, description: names.length > 0 ? `a finding of ${names.join(", ")}` : "any finding" };
}

function atLocation({ session, sources }: Context, args: string): BreakpointRequest {
  const [place, conditionText] = args.split(/(?:^|\s)if\b(.*)/).map((part) => part.trim());
  const [location, waveText] = place.split(/(?:^|\s)(?:wave|thread)\s(.*)/).map((part) => part.trim());
  const addresses = location ? sources.resolve(location) : [sources.here];
  const id = waveText === undefined ? undefined : parseWave(waveText, session);
  const holds = conditionText === undefined ? undefined : parseCondition(conditionText, session);
  const description = [
    placeOf(session.machine.locator.locate(addresses[0])),
    addresses.length > 1 && `(${addresses.length} places)`,
    id && `in wave ${waveName(id)}`,
    holds && `if ${conditionText}`,
  ];
  return {
    addresses,
    description: description.filter(Boolean).join(" "),
    condition: (wave) =>
      (!id || (wave.group.number === id.group && wave.index === id.index)) && (!holds || holds(wave)),
  };
}

function setBreakpoint(context: Context, args: string, isTemporary: boolean): string[] {
  const [first, ...rest] = args.split(/[\s,]+/);
  const request = /^findings?$/.test(first) ? atFinding(context.session, rest) : atLocation(context, args);
  const { number, description } = context.session.breakpoints.add({ ...request, isTemporary });
  return [`Breakpoint ${number} at ${description}`];
}

/** A command that does one thing to the numbered breakpoints, or to all. */
function forEach(names: string[], act: (breakpoint: Breakpoint, session: Session) => void): Command {
  return {
    names,
    usage: "[N...]",
    summary: `${names[0]} these breakpoints, or all`,
    run({ session }, args) {
      if (!/^[\d\s,]*$/.test(args)) throw badInput(`${names[0]} takes the numbers that info breakpoints shows`);
      const named = args.match(/\d+/g)?.map((number) => session.breakpoints.numbered(Number(number)));
      for (const breakpoint of named ?? session.breakpoints.all) act(breakpoint, session);
      return [];
    },
  };
}

export const BREAKING: readonly Command[] = [
  {
    names: ["break", "b", "br"],
    usage: "[LOCATION | finding]",
    summary: "stop before an instruction, or before each new finding",
    details: [
      "break [LOCATION] [wave [GROUP.]WAVE] [if REGISTER OP NUMBER]",
      "break finding [RULE...]",
      LOCATION_HELP,
      "OP is one of == != < <= > >=. A vector register with no lane stops the wave if any active lane meets the test.",
    ],
    run: (context, args) => setBreakpoint(context, args, false),
  },
  {
    names: ["tbreak", "tb"],
    usage: "[LOCATION | finding]",
    summary: "break, but only once",
    run: (context, args) => setBreakpoint(context, args, true),
  },
  forEach(["delete", "d"], (breakpoint, { breakpoints }) => breakpoints.delete(breakpoint)),
  forEach(["disable", "dis"], (breakpoint) => {
    breakpoint.isEnabled = false;
  }),
  forEach(["enable"], (breakpoint) => {
    breakpoint.isEnabled = true;
  }),
];
