import type { Socket } from "node:net";
import { HostGone } from "../../hip/host.js";
import { COMMAND_WORDS, Frame, Kind } from "./frames.js";

interface Awaited {
  resolve(result: bigint): void;
  reject(error: unknown): void;
}

/** The socket of one thread of the program. */
export class Connection {
  private received: Buffer = Buffer.alloc(0);
  /** The functions that the thread has been told to call, the innermost last. One of them may call HIP in turn. */
  private readonly awaited: Awaited[] = [];

  constructor(
    private readonly socket: Socket,
    /** Gets every frame but results. */
    private readonly onFrame: (kind: number, frame: DataView) => void,
    onClose: () => void,
  ) {
    socket.on("data", (bytes: Buffer) => this.receive(bytes));
    // A close follows.
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const { reject } of this.awaited.splice(0)) reject(new HostGone());
      onClose();
    });
  }

  call(address: number, args: readonly (number | bigint)[]): Promise<bigint> {
    if (this.socket.destroyed) return Promise.reject(new HostGone());
    this.send([address, ...args]);
    return new Promise((resolve, reject) => this.awaited.push({ resolve, reject }));
  }

  answer(value: number): void {
    this.send([0, value]);
  }

  close(): void {
    this.socket.destroy();
  }

  private send(words: readonly (number | bigint)[]): void {
    const command = new BigUint64Array(COMMAND_WORDS);
    for (const [index, word] of words.entries()) command[index] = BigInt(word);
    this.socket.write(new Uint8Array(command.buffer));
  }

  private receive(bytes: Buffer): void {
    this.received = this.received.length === 0 ? bytes : Buffer.concat([this.received, bytes]);
    for (; this.received.length >= Frame.bytes; this.received = this.received.subarray(Frame.bytes)) {
      const frame = new DataView(this.received.buffer, this.received.byteOffset, Frame.bytes);
      const kind = frame.getInt32(Frame.kind, true);
      if (kind === Kind.result) this.awaited.pop()?.resolve(frame.getBigUint64(Frame.words, true));
      else this.onFrame(kind, frame);
    }
  }
}
