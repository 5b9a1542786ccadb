import { type Dispatch, groupCount, workItemCount } from "./dispatch.js";

// What `hidden_multigrid_sync_arg` points to in a cooperative launch. In any other it is null.

export const GRID_SYNC_ARGUMENT = "hidden_multigrid_sync_arg";
export const COOPERATIVE_FIX =
  'launch the kernel with hipLaunchCooperativeKernel, or with "cooperative": true in a launch file';

/** The offsets in ROCm's `MGSyncInfo`, and then of the counter that several devices would share. */
const GridSync = {
  sharedPointer: 0,
  gridCount: 12,
  workItemsOfAllGrids: 24,
  counter: 32,
  groupCount: 40,
  sharedCounter: 48,
} as const;
export const GRID_SYNC_BYTES = 56;

/** Whether an address is one that a grid barrier uses when the launch is not cooperative. */
export function isNullGridSync({ kernel, cooperation }: Dispatch, address: number): boolean {
  const hasArgument = kernel.metadata?.args?.some(({ kind }) => kind === GRID_SYNC_ARGUMENT) ?? false;
  return hasArgument && !cooperation && (address === GridSync.counter || address === GridSync.groupCount);
}

export function writeGridSync(bytes: Uint8Array, dispatch: Dispatch, address: number): void {
  const view = new DataView(bytes.fill(0).buffer, bytes.byteOffset, bytes.length);
  view.setUint32(GridSync.groupCount, groupCount(dispatch), true);
  if (dispatch.cooperation !== "multi-grid") return;
  view.setBigUint64(GridSync.sharedPointer, BigInt(address + GridSync.sharedCounter), true);
  view.setUint32(GridSync.gridCount, 1, true);
  view.setBigUint64(GridSync.workItemsOfAllGrids, BigInt(workItemCount(dispatch)), true);
}
