/** Every instruction with its operands and flags, without what llc's printer alone adds or respells. */
export function outline(mir) {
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
