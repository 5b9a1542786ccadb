// Decoding and lowering take most of a short run, and differ between runs only at the changed waits.

/** Gives a site back as if it had never run, so that the JIT learns nothing from other runs. */
function renew(site, machine) {
  const { accesses, result } = site.steps;
  Object.assign(site, {
    runs: 0,
    branchesTaken: 0,
    isTranslated: false,
    sawPartialExec: false,
    needsEachDword: false,
    multipliedUnset: false,
    multiply: undefined,
  });
  result.seenUnset.length = 0;
  for (const access of accesses) {
    access.loadedUnset = false;
    access.bytesInside = 0;
    access.staging.seenUnset.length = 0;
  }
  machine.showSite(site);
  return site;
}

/** The sites of one kernel, for all its runs, which must follow one another. */
export class SiteCache {
  /** By address, or by address and wait. */
  sites = new Map();
  byId = [];
  /** The automaton over these sites, for the runs that have checks. */
  paths;

  /** `changedWaits` are by address. */
  lendTo(machine, changedWaits) {
    if (machine.paths.isActive) machine.paths = this.paths ??= machine.paths;
    const { sites } = machine;
    sites.byId = this.byId;
    const [decodeAt, lowerAt] = [sites.decodeAt.bind(sites), sites.lowerAt.bind(sites)];
    const variantsAt = (address) => {
      const key = changedWaits.has(address) ? `${address} ${changedWaits.get(address)}` : address;
      if (!this.sites.has(key)) this.sites.set(key, []);
      return this.sites.get(key);
    };
    sites.decodeAt = (address) => variantsAt(address)[0]?.instruction ?? decodeAt(address);
    sites.lowerAt = (address, instruction, wave) => {
      const variants = variantsAt(address);
      const known = variants.find((site) => site.suits(wave));
      if (known) return renew(known, machine);
      const site = lowerAt(address, instruction, wave);
      variants.push(site);
      return site;
    };
  }
}
