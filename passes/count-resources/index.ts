// Totals each function's registers and scratch over the call graph. A wave has one allocation, so a function needs as
// many registers as the hungriest function that it can reach, and the stack of its deepest chain of calls.

import { occupancyOf } from "../../isa/occupancy.js";
import { isVersion4 } from "../emit/version.js";
import { mapFunctions } from "../ir/edit.js";
import {
  instructionsOf,
  isEntryPoint,
  llcFlag,
  type MachineFunction,
  type MachineModule,
  type Resources,
} from "../ir/module.js";
import type { Pass, PassContext } from "../ir/pass.js";
import { unquoteName } from "../llvm-ir/text.js";
import { totalSgprs } from "./declared.js";
import { ownResources } from "./own.js";

interface Node {
  readonly fn: MachineFunction;
  readonly own: Resources;
  readonly callees: Set<Node>;
  /** It calls through a pointer, or calls a function that is defined elsewhere. */
  hasUnknownCallee: boolean;
  /** The least stack that its callees are taken to need. */
  assumedBytes: number;
}

/** Where the runtime gives no dynamic stack, LLVM assumes this much for a variable-sized object or an unknown callee. */
function assumedSizes(module: MachineModule): { object: number; callee: number } {
  const bytes = (what: string, usual: number): number => {
    const given = llcFlag(module, `amdgpu-assume-${what}-size`) ?? "";
    if (/^\d+$/.test(given)) return Number(given);
    return isVersion4(module) ? usual : 0;
  };
  return { object: bytes("dynamic-stack-object", 4096), callee: bytes("external-call-stack", 16384) };
}

/** The symbol at whose start each alias points. */
function aliasesIn({ source }: MachineModule): Map<string, string | undefined> {
  const globals = source?.kind === "mir" ? [...source.ir.globals.values()] : [];
  const symbolIn = ([aliasee = ""]: readonly string[]): string | undefined => {
    const [, name] = /^ptr @(\S+)$/.exec(aliasee) ?? [];
    return name && unquoteName(name);
  };
  return new Map(globals.filter(({ kind }) => kind === "alias").map(({ name, options }) => [name, symbolIn(options)]));
}

function callGraphOf(module: MachineModule): Map<string, Node> {
  const { functions, target } = module;
  const assumed = assumedSizes(module);
  const aliases = aliasesIn(module);
  const node = (fn: MachineFunction): Node => {
    const own = ownResources(fn, target);
    const scratchBytes = own.scratchBytes + (own.hasDynamicStack ? assumed.object : 0);
    return { fn, own: { ...own, scratchBytes }, callees: new Set(), hasUnknownCallee: false, assumedBytes: 0 };
  };
  const nodes = new Map(functions.map((fn) => [fn.name, node(fn)]));
  for (const caller of nodes.values()) {
    for (const { flow } of instructionsOf(caller.fn)) {
      if (flow?.kind !== "call" && flow?.kind !== "tail-call") continue;
      const callee = nodes.get(aliases.get(flow.callee ?? "") ?? flow.callee ?? "");
      if (callee) caller.callees.add(callee);
      else caller.hasUnknownCallee = true;
      const mayRecurse = flow.kind === "call" && !(callee && "norecurse" in callee.fn.attributes);
      if (!callee || mayRecurse) caller.assumedBytes = assumed.callee;
    }
  }
  return nodes;
}

interface Stack {
  readonly bytes: number;
  readonly isRecursive: boolean;
}

/** A recursive call counts once; the runtime's dynamic stack has to hold the rest. */
function deepestStack(root: Node): Stack {
  const depths = new Map<Node, number>();
  const open = new Set([root]);
  const path = [{ node: root, callees: root.callees.values() }];
  let isRecursive = false;
  while (path.length > 0) {
    const { node, callees } = path[path.length - 1];
    const callee: Node | undefined = callees.next().value;
    if (!callee) {
      const below = [...node.callees].reduce((most, each) => Math.max(most, depths.get(each) ?? 0), node.assumedBytes);
      depths.set(node, node.own.scratchBytes + below);
      open.delete(node);
      path.pop();
    } else if (open.has(callee)) {
      isRecursive = true;
    } else if (!depths.has(callee)) {
      open.add(callee);
      path.push({ node: callee, callees: callee.callees.values() });
    }
  }
  return { bytes: depths.get(root) ?? 0, isRecursive };
}

function totalOf(root: Node, graph: ReadonlyMap<string, Node>): { resources: Resources; reason: string } {
  const known = new Set([root]);
  for (const node of known) for (const callee of node.callees) known.add(callee);
  const hasUnknownCallee = [...known].some((node) => node.hasUnknownCallee);
  const candidates = hasUnknownCallee ? [...graph.values()].filter(({ fn }) => !isEntryPoint(fn)) : [];
  const reached = [...known, ...candidates].map(({ own }) => own);
  const most = (key: "vgprs" | "agprs" | "sgprs"): number =>
    reached.reduce((count, own) => Math.max(count, own[key]), 0);
  const any = (key: keyof Resources): boolean => hasUnknownCallee || reached.some((own) => own[key]);
  const stack = deepestStack(root);
  // Assembly can index its frame in ways that cannot be read from the code, so what it declares is never lowered.
  const declared = root.fn.kernel?.descriptor;
  const resources = {
    vgprs: most("vgprs"),
    agprs: most("agprs"),
    sgprs: most("sgprs"),
    scratchBytes: Math.max(stack.bytes, declared?.scratchBytes ?? 0),
    usesVcc: any("usesVcc"),
    usesFlatScratch: any("usesFlatScratch"),
    hasDynamicStack: any("hasDynamicStack") || stack.isRecursive || (declared?.usesDynamicStack ?? false),
  };
  const callees = [...known].slice(1).map(({ fn }) => fn.name);
  const sources = [
    "its own code",
    ...(callees.length > 0 ? [`that of ${callees.join(", ")}`] : []),
    ...(hasUnknownCallee ? ["every function that a call through a pointer could reach"] : []),
  ];
  return { resources, reason: `the most over ${sources.join(", and ")}` };
}

function describe(resources: Resources, fn: MachineFunction, module: MachineModule): string {
  const { vgprs, agprs, scratchBytes, hasDynamicStack } = resources;
  const sgprs = totalSgprs(resources, module);
  const { wavesPerSimd } = occupancyOf({ vgprs, agprs, sgprs, ldsBytes: fn.ldsBytes }, module.target, fn.waveSize);
  const scratch = `${scratchBytes} bytes of scratch${hasDynamicStack ? " and a dynamic stack" : ""}`;
  return `counted ${vgprs} VGPRs, ${agprs} AGPRs, ${sgprs} SGPRs and ${scratch} (occupancy ${wavesPerSimd})`;
}

export function countResources(module: MachineModule, explain?: PassContext["explain"]): MachineModule {
  const graph = callGraphOf(module);
  return mapFunctions(module, (fn) => {
    const node = graph.get(fn.name);
    if (!node) return fn;
    const { resources, reason } = totalOf(node, graph);
    explain?.(fn, describe(resources, fn, module), reason);
    return { ...fn, resources };
  });
}

export const pass: Pass = {
  stage: "machine",
  run: (module, context) => countResources(module, context.explain),
};
