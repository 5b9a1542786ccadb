import { FAMILIES } from "#isa/targets/table.js";
import { hazardsIn } from "../hazards/findings.js";
import { KINDS } from "../hazards/kinds.js";
import { outline } from "../hazards/outline.js";
import { write } from "../hazards/write.js";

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
