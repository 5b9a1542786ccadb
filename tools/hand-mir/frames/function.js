// One function, as LLVM's tests of frames have them.
import { Body, DEAD_SCC, ERRORS, EXEC } from "./body.js";
import { access, pointer, twoIndices } from "./locals.js";
import { chooseSetting, fileOf, tuple } from "./setting.js";
import { laneSpill, scalarSpill, undefinedSpill, vectorSpill } from "./spills.js";

const DEEPEST = 2;

function addressInto(pair, name) {
  const [low, high] = ["lo", "hi"].map((word) => `target-flags(amdgpu-rel32-${word}) @${name}`);
  return `${pair} = SI_PC_ADD_REL_OFFSET ${low}, ${high}, ${DEAD_SCC}`;
}

function call(body) {
  const { setting, target } = body;
  const isGraphics = setting.convention !== "ccc" && setting.convention !== "amdgpu_kernel";
  const mask = `csr_amdgpu${isGraphics ? "_si_gfx" : ""}${target.accumulators === "unified" ? "_gfx90ainsts" : ""}`;
  const stack = `${DEAD_SCC}, implicit-def $sgpr32, implicit $sgpr32`;
  const descriptor = setting.isFlat ? "" : `, implicit ${body.descriptor}`;
  Object.assign(body, {
    hasCalls: true,
    changesSavedScalars: true,
    calleeConvention: isGraphics ? "amdgpu_gfx" : "ccc",
  });
  body.add(
    `ADJCALLSTACKUP 0, 0, ${stack}`,
    addressInto(body.sgpr(0, 2), "callee"),
    `dead $sgpr30_sgpr31 = SI_CALL killed ${body.sgpr(0, 2)}, @callee, ${mask}${descriptor}, implicit ${ERRORS}, implicit-def ${ERRORS}`,
    `ADJCALLSTACKDOWN 0, ${body.random.pick([0, 4])}, ${stack}`,
  );
}

function loop(body, inner) {
  const [top, counter] = [body.newLabel(), body.lastingSgpr()];
  body.set(counter, 2);
  body.keeping(counter, () => {
    body.startBlock(top);
    inner();
  });
  body.add(
    `${counter} = S_ADD_I32 ${counter}, -1, ${DEAD_SCC}`,
    `S_CMP_LG_U32 ${counter}, 0, implicit-def $scc`,
    `S_CBRANCH_SCC1 %${top}, implicit $scc`,
  );
  body.startBlock(body.newLabel());
}

/** Turns off the first two lanes. */
function branch(body, inner) {
  const { maskType, half } = body;
  const [taken, join, saved] = [body.newLabel(), body.newLabel(), body.lastingSgpr(body.setting.waveSize / 32)];
  body.add(
    `${saved} = S_AND_SAVEEXEC_${maskType} -4, implicit-def $exec, ${DEAD_SCC}, ${EXEC}`,
    `S_CBRANCH_EXECZ %${join}, ${EXEC}`,
  );
  body.keeping(saved, () => {
    body.startBlock(taken);
    inner();
    body.startBlock(join);
  });
  body.add(`$exec${half} = S_OR_${maskType} $exec${half}, killed ${saved}, ${DEAD_SCC}`);
}

function changeSavedRegister(body) {
  const { random, target, setting } = body;
  const vectors = ["$vgpr41", "$vgpr42", "$vgpr56", ...(target.accumulators === "none" ? [] : ["$agpr32"])];
  const isScalar = !setting.isEntry && random.chance(0.3);
  body.changesSavedScalars ||= isScalar;
  body.set(random.pick(isScalar ? ["$sgpr68", "$sgpr69", "$sgpr30"] : vectors), 7);
}

function bundle(body) {
  const [first, second] = [body.vgpr(0), body.vgpr(1)];
  body.add(
    `BUNDLE implicit-def ${first}, implicit-def ${second}, ${EXEC} {`,
    `  ${first} = V_MOV_B32_e32 3, ${EXEC}`,
    `  ${second} = V_MOV_B32_e32 internal ${first}, ${EXEC}`,
    "}",
  );
  body.check(second, 3);
}

const pseudos = (body) =>
  body.add(`${body.vgpr(2, 2)} = IMPLICIT_DEF`, `${body.vgpr(0)} = COPY ${body.vgpr(2)}`, `KILL ${body.vgpr(0)}`);

function statements(body, depth) {
  const { random, setting } = body;
  const nests = depth < DEEPEST ? 1 : 0;
  // With si-lower-sgpr-spills, llc would give such spills virtual registers, and need its allocator to go on.
  const spillsScalars = setting.savesScalars && !setting.isEntry ? 0 : 3;
  const kinds = [
    [6, vectorSpill],
    [spillsScalars, scalarSpill],
    [body.wholeWaveRegisters.length * 3, laneSpill],
    [0.3, undefinedSpill],
    [3, access],
    [7, pointer],
    [0.5, twoIndices],
    [body.makesCalls ? 5 : 0, call],
    [nests, loop],
    [nests, branch],
    [1.5, changeSavedRegister],
    [0.7, bundle],
    [0.7, pseudos],
  ];
  const inner = () => nests && random.chance(0.6) && statements(body, depth + 1);
  for (let left = random.between(1, depth === 0 ? 3 : 2); left > 0; left--) random.weighted(kinds)(body, inner);
}

function exitOf(body, callersExec) {
  const { random, setting } = body;
  const vcc = `$vcc${body.half}`;
  if (callersExec)
    return [`${vcc} = COPY killed ${callersExec}`, `SI_WHOLE_WAVE_FUNC_RETURN killed ${vcc}, implicit ${ERRORS}`];
  if (setting.isEntry || random.chance(setting.isChain ? 0.3 : 0.5)) return [`S_ENDPGM 0, implicit ${ERRORS}`];
  if (!setting.isChain) return [`SI_RETURN implicit ${ERRORS}`];
  body.hasTailCall = true;
  const next = body.sgpr(0, 2);
  return [
    addressInto(next, "next"),
    `SI_CS_CHAIN_TC_W${setting.waveSize} killed ${next}, @next, 0, -1, amdgpu_allvgprs`,
  ];
}

function addPadding(body) {
  const { random } = body;
  if (random.chance(0.3)) body.addObject({ size: random.pick([4, 60, 2040, 4080, 4096, 8192, 20000]) });
  if (random.chance(0.06)) body.addObject({ type: "variable-sized", alignment: 1 });
}

export function writeFunction(random, target) {
  const setting = chooseSetting(random, target);
  const body = new Body(random, setting);
  if (random.chance(0.2)) body.wholeWaveRegisters.push(tuple("vgpr", random.pick([30, 31, 40, 63])));
  addPadding(body);
  body.add("bb.0:", ...body.wholeWaveRegisters.map((register) => `liveins: ${register}`));
  const callersExec = setting.isWholeWave ? body.lastingSgpr(setting.waveSize / 32) : undefined;
  if (callersExec) {
    body.live.push(callersExec);
    body.add(`$vcc${body.half} = SI_WHOLE_WAVE_FUNC_SETUP implicit-def dead $exec, ${EXEC}`);
    body.add(`${callersExec} = COPY killed $vcc${body.half}`);
  }
  body.set(ERRORS, 0);
  statements(body, 0);
  const [last, trap] = [body.newLabel(), body.newLabel()];
  body.add(`V_CMP_NE_U32_e32 0, ${ERRORS}, implicit-def $vcc, ${EXEC}`, `S_CBRANCH_VCCNZ %${trap}, implicit $vcc`);
  body.startBlock(last);
  body.add(...exitOf(body, callersExec), `${trap}:`, "S_TRAP 2");
  return fileOf(random, setting, body);
}
