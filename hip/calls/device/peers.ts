import { check, fail } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";

// The only device has no peer, and is not its own.

export const PEERS: Definitions = {
  hipDeviceCanAccessPeer: hipFunction([pointer, int, int], ({ memory }, result, device, peer) => {
    check(result !== 0);
    check(device === peer, "invalidDevice");
    memory.setInt(result, 0);
  }),
  hipDeviceEnablePeerAccess: hipFunction([int, unsigned], (_, _peer, flags) =>
    fail(flags === 0 ? "invalidDevice" : "invalidValue"),
  ),
  hipDeviceDisablePeerAccess: hipFunction([], () => fail("invalidDevice")),
  hipDeviceGetP2PAttribute: hipFunction([pointer], (_, result) => fail(result ? "invalidDevice" : "invalidValue")),
  hipExtGetLinkTypeAndHopCount: hipFunction([int, int, pointer, pointer], (_, device, peer, type, hops) => {
    check(type !== 0 && hops !== 0 && device !== peer && device >= 0 && peer >= 0);
    fail("invalidDevice");
  }),
};
