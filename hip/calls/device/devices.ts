import type { Context } from "../../context.js";
import { check } from "../../status.js";
import { type Definition, type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";
import { type Layout, R0000, R0600, structOf } from "./layouts.js";
import { type Properties, propertiesOf, TOTAL_MEMORY, versionOf } from "./properties.js";

// There is one device, number 0.

/** The minor version that each soname tells: the last whose functions it exports. */
const MINOR_VERSIONS: Readonly<Record<number, number>> = { 5: 7, 6: 4, 7: 2 };
const PCI_ADDRESS = /^([0-9a-f]+):([0-9a-f]+):([0-9a-f]+)\.([0-9a-f])/i;

export const checkDevice = (device: number): void => check(device === 0, "invalidDevice");

const getProperties = (layout: Layout<Properties>): Definition =>
  hipFunction([pointer, int], ({ runtime, memory }, result, device) => {
    check(result !== 0);
    checkDevice(device);
    memory.setBytes(result, structOf(propertiesOf(runtime.session), layout));
  });

const choose = hipFunction([pointer, pointer], ({ memory }, result, wanted) => {
  check(wanted !== 0);
  memory.setInt(result, 0);
});

const getVersion = hipFunction([pointer], ({ runtime, memory }, result) => {
  const major = runtime.process.hipVersion;
  memory.setInt(result, major * 10_000_000 + MINOR_VERSIONS[major] * 100_000);
});

/** As much of it as fits, with its terminator. */
function setText({ memory }: Context, result: number, room: number, text: string): void {
  check(room > 0);
  memory.setBytes(result, Buffer.from(`${text.slice(0, room - 1)}\0`));
}

export const DEVICES: Definitions = {
  hipInit: hipFunction([unsigned], (_, flags) => check(flags === 0)),
  hipDriverGetVersion: getVersion,
  hipRuntimeGetVersion: getVersion,
  hipGetDeviceCount: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, 1)),
  hipGetDevice: hipFunction([pointer], ({ memory }, result) => memory.setInt(result, 0)),
  hipSetDevice: hipFunction([int], (_, device) => checkDevice(device)),
  hipDeviceSynchronize: hipFunction([], (context) => context.runtime.wait(context, context.runtime.queue.endOfAll)),
  hipSetValidDevices: hipFunction([pointer, int], ({ memory }, devices, count) => {
    check(count === 0 || count === 1);
    if (count === 1) checkDevice(memory.int(devices));
  }),
  hipDeviceGet: hipFunction([pointer, int], ({ memory }, result, device) => {
    check(result !== 0);
    checkDevice(device);
    memory.setInt(result, device);
  }),
  hipChooseDevice: choose,
  hipChooseDeviceR0000: choose,
  hipChooseDeviceR0600: choose,
  hipGetDeviceProperties: getProperties(R0000),
  hipGetDevicePropertiesR0000: getProperties(R0000),
  hipGetDevicePropertiesR0600: getProperties(R0600),
  hipDeviceTotalMem: hipFunction([pointer, int], ({ memory }, result, device) => {
    checkDevice(device);
    memory.setLong(result, TOTAL_MEMORY);
  }),
  hipDeviceComputeCapability: hipFunction(
    [pointer, pointer, int],
    ({ runtime, memory }, majorResult, minorResult, device) => {
      checkDevice(device);
      const { major, minor } = versionOf(runtime.session.target);
      memory.setInt(majorResult, major);
      memory.setInt(minorResult, minor);
    },
  ),
  hipDeviceGetName: hipFunction([pointer, int, int], (context, result, room, device) => {
    checkDevice(device);
    setText(context, result, room, propertiesOf(context.runtime.session).name);
  }),
  hipDeviceGetUuid: hipFunction([pointer, int], ({ runtime, memory }, result, device) => {
    checkDevice(device);
    memory.setBytes(result, Buffer.from(propertiesOf(runtime.session).uuid));
  }),
  hipDeviceGetPCIBusId: hipFunction([pointer, int, int], (context, result, room, device) => {
    checkDevice(device);
    const address = `0000:${propertiesOf(context.runtime.session).pciBusID.toString(16).padStart(2, "0")}:00.0`;
    setText(context, result, room, address);
    check(room > address.length);
  }),
  hipDeviceGetByPCIBusId: hipFunction([pointer, pointer], ({ runtime, memory }, result, address) => {
    const parts = PCI_ADDRESS.exec(memory.string(address))?.slice(1) ?? [];
    const own = [0, propertiesOf(runtime.session).pciBusID, 0, 0];
    check(own.every((part, index) => part === Number.parseInt(parts[index], 16)));
    memory.setInt(result, 0);
  }),
};
