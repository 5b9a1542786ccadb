// Follows the wait counters through a function. Where an instruction needs a wait that is not there, the analysis
// notes it and goes on as if the wait had been made: so the passes insert just those, and lint reports a cause once.

import {
  combineWaits,
  countersOf,
  EMPTY_WAIT,
  NO_WAIT,
  STORE_COUNTER,
  sufficientCount,
  type Wait,
  waitFor,
} from "../../isa/counters/index.js";
import type { RegisterRange } from "../../isa/registers.js";
import { isEntryPoint } from "../ir/module.js";
import { accessesLds, isBarrier, isPlainWait } from "./facts.js";
import type { FlowGraph, Node } from "./graph.js";
import {
  hasStoreCounter,
  type Operation,
  operationsOf,
  operationsOfCaller,
  type ScratchUse,
  storesLeftBy,
} from "./operations.js";
import { afterIssue, afterWait, clashOf, intersection, type Pending, type Scoreboard, union } from "./scoreboard.js";
import type { Analysis } from "./solve.js";

/** Why an instruction must wait for an operation. */
export interface Need {
  readonly kind: "read" | "overwrite" | "lds" | "return" | "entry" | "barrier";
  readonly pending: Pending;
  readonly registers?: RegisterRange;
}

/** Taken at each instruction that lacks a wait, and at each call, release of VGPRs and exit from the function. */
export interface CounterNote {
  readonly node: Node;
  /** What is pending just before it. */
  readonly board: Scoreboard;
  readonly needs: readonly Need[];
  /** The weakest wait that meets the needs. */
  readonly missing: Wait;
}

export interface CounterState {
  readonly board: Scoreboard;
  /** Whether anything may have reached LDS yet. Until then, a read of LDS can only be meant for a direct load. */
  readonly isLdsFilled: boolean;
}

export const NOTHING_PENDING: CounterState = { board: [], isLdsFilled: false };

export interface CallEffect {
  /** Whether the callee returns with a store to scratch pending. */
  readonly scratch: ScratchUse;
  /** Whether the caller's stores may still be pending after the call. */
  readonly keepsStores: boolean;
}

const UNKNOWN_EFFECT: CallEffect = { scratch: "maybe", keepsStores: true };

export interface CounterOptions {
  /** "compile" asks for every wait that could be needed; "check" only for those that the hardware's rules demand. */
  readonly purpose: "compile" | "check";
  /** Whether to follow what is pending on some path, which is the default, or on every path. */
  readonly paths?: "some" | "every";
  /** What the callee of a call does to stores, where that is known. */
  readonly effectOf?: (call: Node) => CallEffect | undefined;
  /** Whether to take a note at each wait too. */
  readonly notesWaits?: boolean;
  /** Counts to use in place of those that some waits have. */
  readonly waits?: ReadonlyMap<Node, Wait>;
}

const NO_NEEDS: readonly Need[] = [];
const isDirectLoad = ({ operation }: Pending): boolean => operation.event.guards === "lds";
const completesDirectLoad = (board: Scoreboard, wait: Wait): boolean =>
  board.some((pending) => isDirectLoad(pending) && pending.younger >= wait[pending.operation.event.counter]);
export const isFromCaller = ({ operation }: Pending): boolean => operation.node === undefined;

/** A return owes every counter but that of stores. Cache maintenance writes no register, and may outlive it. */
export const isOwedAtReturn = ({ operation: { event } }: Pending): boolean =>
  event.counter !== STORE_COUNTER && event.cache === undefined;

export class CounterFlow implements Analysis<CounterState, CounterNote> {
  readonly entry: CounterState;
  readonly #graph: FlowGraph;
  readonly #options: CounterOptions;
  readonly #compiles: boolean;
  readonly #operations: (readonly Operation[] | undefined)[];

  constructor(graph: FlowGraph, options: CounterOptions) {
    this.#graph = graph;
    this.#options = options;
    this.#compiles = options.purpose === "compile";
    this.#operations = new Array(graph.nodes.length);
    const inherited = () => operationsOfCaller(graph.mode.target).map((operation) => ({ operation, younger: 0 }));
    this.entry = isEntryPoint(graph.fn) ? NOTHING_PENDING : { board: inherited(), isLdsFilled: true };
  }

  join(a: CounterState, b: CounterState): CounterState {
    const board = (this.#options.paths === "every" ? intersection : union)(a.board, b.board);
    const isLdsFilled = a.isLdsFilled || b.isLdsFilled;
    return board === a.board && isLdsFilled === a.isLdsFilled ? a : { board, isLdsFilled };
  }

  transfer(nodes: readonly Node[], state: CounterState, notes: CounterNote[]): CounterState {
    let { board, isLdsFilled } = state;
    for (const node of nodes) {
      const { facts, machine } = node;
      if (facts.wait) {
        if (this.#options.notesWaits && isPlainWait(facts))
          notes.push({ node, board, needs: NO_NEEDS, missing: EMPTY_WAIT });
        const wait = this.#options.waits?.get(node) ?? facts.wait;
        isLdsFilled ||= completesDirectLoad(board, wait);
        board = afterWait(board, wait);
        if (isPlainWait(facts)) continue;
      }
      const needs = board.length === 0 ? NO_NEEDS : this.#needsOf(node, board, isLdsFilled);
      if (needs.length > 0 || facts.releasesVgprs || (machine.flow && machine.flow.kind !== "branch")) {
        const missing = this.#weakestWait(needs);
        notes.push({ node, board, needs, missing });
        isLdsFilled ||= completesDirectLoad(board, missing);
        board = afterWait(board, missing);
      }
      if (machine.flow?.kind === "call") {
        board = this.#afterCall(node, board);
        isLdsFilled = true;
      } else if (facts.events.length > 0 && !facts.releasesVgprs) {
        board = this.afterIssue(node, board);
        isLdsFilled ||= facts.instruction.operands.data0 !== undefined && facts.events.at(-1)?.memory === "lds";
      }
    }
    return board === state.board && isLdsFilled === state.isLdsFilled ? state : { board, isLdsFilled };
  }

  afterIssue(node: Node, before: Scoreboard): Scoreboard {
    const { mode } = this.#graph;
    const operations = this.#operations[node.id] ?? operationsOf(node);
    this.#operations[node.id] = operations;
    let board = before;
    for (const operation of operations) board = afterIssue(board, operation, mode.target, !this.#compiles);
    return board;
  }

  /** The callee waits for all but stores as it starts, and again before it returns. */
  #afterCall(call: Node, before: Scoreboard): Scoreboard {
    const { target } = this.#graph.mode;
    if (!hasStoreCounter(target)) return [];
    const { scratch, keepsStores } = this.#options.effectOf?.(call) ?? UNKNOWN_EFFECT;
    const stores = storesLeftBy(call, scratch);
    const kept = before.filter(
      ({ operation: { event, key } }) => event.counter === STORE_COUNTER && key !== stores.key,
    );
    return [...(keepsStores ? kept : []), { operation: stores, younger: 0 }];
  }

  #needsOf(node: Node, board: Scoreboard, isLdsFilled: boolean): readonly Need[] {
    let needs = NO_NEEDS;
    for (const pending of board) {
      const need = this.#needOf(node, pending, isLdsFilled);
      if (need) needs = [...needs, need];
    }
    if (!this.#compiles || !node.facts.traits.startsClause) return needs;
    // A clause cannot hold a wait, so what its members need of earlier operations goes before it.
    const members = this.#graph.nodes.slice(node.id + 1, node.id + 1 + clauseLength(node));
    return [...needs, ...members.flatMap((member) => this.#needsOf(member, board, isLdsFilled))];
  }

  #needOf({ facts, machine }: Node, pending: Pending, isLdsFilled: boolean): Need | undefined {
    const compiles = this.#compiles;
    if (compiles && isFromCaller(pending) && isOwedAtReturn(pending)) return { kind: "entry", pending };
    // Loads keep to their half of a register, but the VALU of some targets does not.
    const clash = clashOf(pending.operation, facts, !compiles || facts.events.length > 0);
    if (clash) return { ...clash, pending };
    if (machine.flow?.kind === "return" && isOwedAtReturn(pending)) return { kind: "return", pending };
    if (isDirectLoad(pending)) {
      const mayTouch = compiles && (accessesLds(facts) || facts.instruction.format === "flat" || isBarrier(facts));
      const mustTouch = !isLdsFilled && accessesLds(facts) && facts.instruction.operands.dst !== undefined;
      if (mayTouch || mustTouch) return { kind: "lds", pending };
    }
    const drains = compiles && this.#graph.mode.target.drainsBeforeBarrier && isBarrier(facts);
    return drains ? { kind: "barrier", pending } : undefined;
  }

  #weakestWait(needs: readonly Need[]): Wait {
    const { target } = this.#graph.mode;
    const waitOf = ({ kind, pending }: Need): Wait => {
      if (isFromCaller(pending)) {
        return EMPTY_WAIT.map((_, id) => (id < countersOf(target).length && id !== STORE_COUNTER ? 0 : NO_WAIT));
      }
      const { event } = pending.operation;
      const mustBeZero = kind === "return" || kind === "barrier";
      return waitFor(event.counter, mustBeZero ? 0 : sufficientCount(event, pending.younger, target));
    };
    return needs.map(waitOf).reduce(combineWaits, EMPTY_WAIT);
  }
}

const CLAUSE_LENGTH_FIELD = 0x3f;
const clauseLength = ({ facts }: Node): number => ((facts.instruction.modifiers.simm16 ?? 0) & CLAUSE_LENGTH_FIELD) + 1;
