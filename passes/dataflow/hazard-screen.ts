// Tells quickly where a function has hazards. Nearly every instruction opens a window, but few windows have an
// instruction within their reach that could break them. This runs the automaton with only those.

import type { Part } from "../../isa/wait-states/automaton.js";
import { footprintOf } from "../../isa/wait-states/footprint.js";
import { keepsHistory } from "../../isa/wait-states/history.js";
import type { HazardState } from "../../isa/wait-states/index.js";
import type { InstructionRow, WindowRow } from "../../isa/wait-states/row.js";
import type { ActiveRows } from "../../isa/wait-states/table.js";
import { remembered } from "../remembered.js";
import { mayBeMisaligned } from "./alignment.js";
import type { Form } from "./form.js";
import type { FlowGraph, Node } from "./graph.js";
import { automatonFor, type HazardNote, type HazardOptions } from "./hazard-flow.js";
import { skippedIn } from "./skipping.js";
import { solve } from "./solve.js";

interface Opening {
  readonly row: WindowRow;
  readonly bit: number;
  /** In instructions. */
  readonly reach: number;
}

/** The rows in which the instructions of a form take part. Sets of rows are bits, which some rows may share. */
interface Involvement {
  readonly openings: readonly Opening[];
  readonly opened: number;
  readonly endangered: number;
  readonly ownRows: readonly InstructionRow[];
}

function involvementOf({ sample, mode, useOfSample }: Form, { windows, instructions }: ActiveRows): Involvement {
  const footprint = footprintOf(sample, mode, useOfSample);
  const openings: Opening[] = [];
  let [opened, endangered] = [0, 0];
  windows.forEach((row, index) => {
    const bit = 1 << index;
    if (row.danger?.comesFrom(footprint) ?? true) endangered |= bit;
    if (row.opens(footprint).length === 0) return;
    openings.push({ row, bit, reach: row.danger?.reach(footprint) ?? Infinity });
    opened |= bit;
  });
  return { openings, opened, endangered, ownRows: instructions.filter((row) => row.concerns(footprint)) };
}

const involvementsAmong = remembered((_: ActiveRows) => new Map<Form, Involvement>());

/** How many blocks ahead to look. Beyond them, a window is taken to be in danger. */
const MOST_BLOCKS_AHEAD = 3;

const NO_OPENS: Part["opens"] = [];

/**
 * Finds a hazard wherever `hazardFlow` does, but may name another of its producers. Gives undefined for code with
 * VSKIP, which it does not follow.
 */
export function screenedHazards(
  graph: FlowGraph,
  options: HazardOptions,
  entry: HazardState,
): HazardNote[] | undefined {
  if (skippedIn(graph).size > 0) return undefined;
  const automaton = automatonFor(graph, options);
  const followsHistory = keepsHistory(graph.mode.target);
  const known = involvementsAmong(automaton.rows);
  const involvements = new Array<Involvement>(graph.forms.reduce((most, { id }) => Math.max(most, id + 1), 0));
  let endangeredAnywhere = 0;
  for (const form of graph.forms) {
    const involvement = known.get(form) ?? involvementOf(form, automaton.rows);
    known.set(form, involvement);
    involvements[form.id] = involvement;
    endangeredAnywhere |= involvement.endangered;
  }

  function meetsDanger(bit: number, reach: number, block: number, from: number, blocksAhead: number): boolean {
    const nodes = graph.blocks[block];
    const end = Math.min(from + reach, nodes.length);
    for (let index = from; index < end; index++)
      if (involvements[nodes[index].facts.form.id].endangered & bit) return true;
    const left = reach - (end - from);
    if (left === 0) return false;
    const { successors } = graph.fn.blocks[block];
    for (let index = 0; index < successors.length; index++) {
      if (blocksAhead === MOST_BLOCKS_AHEAD || meetsDanger(bit, left, successors[index], 0, blocksAhead + 1))
        return true;
    }
    return false;
  }

  function opensInDanger({ block, facts }: Node, index: number, { openings }: Involvement): Part["opens"] {
    let opens = NO_OPENS;
    for (let at = 0; at < openings.length; at++) {
      const { row, bit, reach } = openings[at];
      if ((bit & endangeredAnywhere) === 0) continue;
      if (reach !== Infinity && !meetsDanger(bit, reach, block, index + 1, 0)) continue;
      opens = opens.concat({ row, registers: row.opens(facts.hazards.footprint) });
    }
    return opens;
  }

  function transfer(nodes: readonly Node[], before: HazardState, notes: HazardNote[]): HazardState {
    let state = before;
    for (let index = 0, count = nodes.length; index < count; index++) {
      const node = nodes[index];
      const involvement = involvements[node.facts.form.id];
      const { opened, ownRows } = involvement;
      const opens = opened & endangeredAnywhere ? opensInDanger(node, index, involvement) : NO_OPENS;
      if (opens.length === 0 && ownRows.length === 0 && state.windows.length === 0 && !followsHistory) continue;
      const { hazards, state: after } = automaton.stepIn(
        { opens, ownRows },
        state,
        node.facts.hazards.footprint,
        node.id,
      );
      for (let at = 0; at < hazards.length; at++) {
        if (!hazards[at].needsMisalignment || mayBeMisaligned(graph, node)) notes.push({ ...hazards[at], node });
      }
      state = after;
    }
    return state;
  }

  return solve(graph, { entry, transfer, join: (a, b) => a.union(b) });
}
