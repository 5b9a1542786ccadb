import { settingsOf } from "../run-options.js";
import type { Device, DeviceOptions } from "./device.js";

/** Opens an emulated GPU. Its options hold for all its launches. */
export async function openDevice(options: DeviceOptions = {}): Promise<Device> {
  const settings = await settingsOf(options);
  const [library, emulator, engine] = await Promise.all([
    import("./device.js"),
    import("../../emulator/device/device.js"),
    import("../../emulator/engines/index.js").then(({ loadEngine }) => loadEngine(settings.engine)),
  ]);
  return new library.Device(new emulator.Device(settings, engine));
}
