import { FAMILIES } from "#isa/targets/table.js";
import { hazardsIn } from "../hazards/findings.js";
import { KINDS } from "../hazards/kinds.js";
import { write } from "../hazards/write.js";

/** Every instruction with its operands and flags, without what llc's printer alone adds or respells. */
function outline(mir) {
  return mir
    .slice(mir.search(/^body:/m))
    .split("\n")
    .slice(1)
    .map((line) =>
      line
        .replaceAll(/ \/\*.*?\*\//g, "")
        .replaceAll(/(implicit[\w -]* \$(?:vcc|exec))_lo/g, "$1")
        .replaceAll(/\(tied-def \d+\)/g, "")
        .replaceAll("early-clobber ", "")
        .replace(/&"(\w*)"/, "&$1")
        .trim(),
    )
    .filter((line) => line && !line.startsWith("successors:"));
}

export const recipe = {
  passes: ["insert-wait-states"],
  llcPasses: "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards",
  targets: FAMILIES,
  write,
  outline,
  kinds: KINDS,
  async fault({ ours, target }) {
    const [finding] = await hazardsIn(ours, target);
    return finding && `lint finds ${finding.kind} at ${finding.at.instruction}`;
  },
};
