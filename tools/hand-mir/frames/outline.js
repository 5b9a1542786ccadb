/** LLVM keeps these as hints, and they are no part of the code. */
const HINTS = /\b(renamable|killed|dead) /g;

/** Each function's size and the offsets of its objects, then its instructions with all their operands. */
export function outline(mir) {
  return mir
    .split(/^name:/m)
    .slice(1)
    .flatMap((text) => {
      const [header, body] = text.split(/^body:.*/m);
      const entries = (header.split(/^stack:/m)[1] ?? "").match(/\{ id:[^}]*\}/g) ?? [];
      const inMemory = entries.filter((entry) => !entry.includes("sgpr-spill"));
      const objects = inMemory.map((entry) => Number(/offset:\s+(\d+)/.exec(entry)[1])).sort((a, b) => a - b);
      // llc numbers the blocks in their order.
      const labels = body.match(/^ *bb\.\d+/gm).map((label) => label.trim());
      const lines = body
        .replace(/\bbb\.\d+/g, (label) => `bb.${labels.indexOf(label)}`)
        .split("\n")
        .map((line) =>
          line
            .replace(/ :: .*/, "")
            .replace(HINTS, "")
            .trim(),
        )
        .map((line) => line.replace(/(implicit(-def)? \$vcc)_lo/g, "$1"))
        .filter((line) => line && !/^(liveins:|successors:|[;#]|\.\.\.|---)/.test(line));
      return [`${/stackSize:\s+(\d+)/.exec(header)?.[1]} bytes, objects at ${objects.join(", ")}`, ...lines];
    });
}
