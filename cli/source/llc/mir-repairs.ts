// llc cannot read all the MIR that it prints. Each repair says the same in words that its parser takes.

const USES_VCC_UNNAMED = /^.*\b(?:V_\w+_(?:e32|sdwa|dpp8?)|V_DIV_FMAS|V_DUAL_|S_CBRANCH_VCC).*/gm;
const IMPLICIT_VCC_LO = /\b(implicit(?:-def)? (?:(?:dead|killed|undef|internal) )*\$vcc)_lo\b/g;

/** In wave32 it prints an implicit `$vcc_lo`. The parser insists on `$vcc`, and then narrows it again. */
const withWholeVcc = (document: string): string =>
  document.replace(USES_VCC_UNNAMED, (line) => line.replace(IMPLICIT_VCC_LO, "$1"));

/** The parser closes the gaps that dead stack objects leave, but does not renumber `scavengeFI`. */
function withScavengingSlotRenumbered(document: string): string {
  const objects = /^stack:.*\n((?:[ \t].*\n)*)/m.exec(document)?.[1] ?? "";
  const ids = [...objects.matchAll(/[{ ]id: *(\d+)/g)].map(([, id]) => id);
  return document.replace(/(scavengeFI: *'%stack\.)(\d+)/, (whole, start: string, id: string) =>
    ids.includes(id) ? start + ids.indexOf(id) : whole,
  );
}

/** The verifier refuses the placeholder that a kernel has until `finalize-isel`, which gives it the preloaded one. */
function withScratchDescriptor(document: string): string {
  const preloaded = /privateSegmentBuffer: *\{ *reg: *'(\$\w+)'/.exec(document)?.[1];
  return preloaded ? document.replaceAll("$private_rsrc_reg", () => preloaded) : document;
}

const REPAIRS = [withWholeVcc, withScavengingSlotRenumbered, withScratchDescriptor];

export const readableMir = (mir: string): string =>
  mir
    .split(/^(?=---)/m)
    .map((document) => REPAIRS.reduce((text, repair) => repair(text), document))
    .join("");
