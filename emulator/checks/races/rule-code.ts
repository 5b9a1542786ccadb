import { type Expr, vector } from "../../../isa/semantics/expr.js";
import { WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32x4, Type, V128 } from "../../wasm/opcodes.js";
import { vectorFormOf } from "../../wasm/primitive-code.js";
import { type TagUse, tagTest, type WordTags, type WordTest } from "./tag-rules.js";

/** They stand for the tags of the words at hand, and name no register. */
const TAGS: WordTags = { writer: vector(0), reader: vector(1) };

/** The bits of four words that all pass. */
export const ALL_FOUR = 15;

export type TagLocals = Readonly<Record<keyof WordTags, Local>>;

/** A test of `tag-rules.ts`, on vectors of tags that are in locals. */
export class RuleCode {
  private readonly test: WordTest;
  /** The parts of the test that are the same for all words, as vectors. */
  private readonly uniforms = new Map<Expr, Local>();

  /** Emits the code that reads the wave's fields. */
  constructor(
    private readonly code: WaveCode,
    use: TagUse,
  ) {
    this.test = tagTest(use, TAGS);
    this.hoist(this.test.passes);
    this.hoist(this.test.next);
  }

  get changes(): keyof WordTags {
    return this.test.changes;
  }

  /** Sets a bit of `passing` for each word that passes, and gives the next tags. */
  emit({ writer, reader }: TagLocals, passing: Local): Local {
    const { code, test } = this;
    const values = new Map<Expr, Local>();
    const given = new Map([
      [TAGS.writer, writer],
      [TAGS.reader, reader],
    ]);
    this.push(test.passes, values, given).op(I32x4.bitmask).set(passing);
    const next = this.push(test.next, values, given).keep(Type.v128);
    for (const local of values.values()) code.release(local);
    return next;
  }

  private hoist(expr: Expr): void {
    if (expr.kind === "constant" || this.uniforms.has(expr)) return;
    if (expr.uniform) this.uniforms.set(expr, this.push(expr, new Map(), new Map()).keep(Type.v128));
    else if (expr.kind === "apply") for (const argument of expr.args) this.hoist(argument);
  }

  /** `values` gains the locals that it takes. */
  private push(expr: Expr, values: Map<Expr, Local>, given: ReadonlyMap<Expr, Local>): WaveCode {
    const { code } = this;
    const known = given.get(expr) ?? values.get(expr) ?? this.uniforms.get(expr);
    if (known !== undefined) return code.get(known);
    if (expr.kind === "constant") return code.i32(expr.value).op(I32x4.splat);
    if (expr.kind === "scalar") return code.get(WAVE).memory(V128.load32Splat, 4 * expr.register);
    const form = expr.kind === "apply" && vectorFormOf(expr);
    if (!form) throw new Error("a test of tags has a primitive with no vector form");
    const push = (at: number): WaveCode => this.push(expr.args[at], values, given);
    form(code, { push, pushUniform: (at) => push(at).op(I32x4.extractLane).lane(0) }, 0);
    const local = code.local(Type.v128);
    values.set(expr, local);
    return code.tee(local);
  }
}
