import { test } from "uvu";
import * as assert from "uvu/assert";
import { ENGINES } from "../vector/run.js";
import { CORNER_CASES, EVERY_KIND } from "./corner-cases.js";
import { modeOf } from "./formats.js";
import { compute, formsOf } from "./forms.js";

for (const engine of ENGINES) {
  for (const [behaviour, operation, sources, expected, { on = EVERY_KIND, vcc, carry, ...mode } = {}] of CORNER_CASES) {
    test(`${engine}: v_${operation} ${behaviour}`, async () => {
      const forms = (await Promise.all(on.map((target) => formsOf(target, operation)))).flat();
      assert.ok(forms.length > 0, "no target has the instruction");
      for (const form of forms) {
        const { results, carries } = await compute(engine, form, [sources], {
          mode: modeOf(mode),
          vcc_lo: vcc ? -1 : 0,
        });
        const where = `${form.target}: ${form.mnemonic}`;
        for (const result of results[0]) assert.is(result.toString(16), expected.toString(16), where);
        if (carry !== undefined) assert.is(carries !== 0, carry, `${where}, VCC`);
      }
    });
  }
}

test.run();
