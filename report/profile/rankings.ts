import type { Profile } from "../../emulator/profile/profile.js";
import { instructions, lines } from "./costs.js";
import { loops } from "./loops.js";
import { bankConflicts, scatteredAccesses, spills } from "./memory.js";
import { causes, pipes, throughput } from "./overview.js";
import type { Ranking } from "./ranking.js";
import { ProfileReader } from "./reader.js";
import { waits } from "./waits.js";

const TABLES = [pipes, throughput, causes, loops, lines, instructions, waits, bankConflicts, scatteredAccesses, spills];

/** The tables that have a row. `top` is how many rows each list may have. */
export function rankingsOf(profile: Profile, top: number): Ranking[] {
  const reader = new ProfileReader(profile, top);
  return TABLES.map((table) => table(reader)).filter(({ rows }) => rows.length > 0);
}
