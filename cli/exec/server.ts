import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ThreadState } from "../../hip/context.js";
import { answer, answerFault } from "../../hip/dispatch.js";
import { HostGone, type HostThread } from "../../hip/host.js";
import { longAt } from "../../hip/host-memory.js";
import { Runtime } from "../../hip/runtime.js";
import type { Session } from "../../hip/session.js";
import { SYMBOLS } from "../../hip/symbols.js";
import { failureTo } from "../files.js";
import { Connection } from "./connection.js";
import { Frame, Kind, WORD_BYTES } from "./frames.js";
import { LinuxProcess } from "./process.js";

/** Opens a file only to name it. */
const O_PATH = 0o10000000;

const wordOf = (frame: DataView, index: number): number => longAt(frame, Frame.words + index * WORD_BYTES);

/** A process that has connected. Its first connection is its lifeline, and carries no calls. */
interface Client {
  readonly process: LinuxProcess;
  readonly runtime: Runtime;
  readonly threads: Set<Thread>;
}

/** Answers the calls of one thread. */
class Thread implements HostThread {
  private readonly state = new ThreadState(this);
  private callsUnanswered = 0;

  constructor(
    readonly connection: Connection,
    private readonly client: Client,
  ) {}

  call(...[callee, ...args]: Parameters<HostThread["call"]>): Promise<bigint> {
    return this.connection.call(
      typeof callee === "string" ? this.client.process.addressOfService(callee) : callee,
      args,
    );
  }

  async take(kind: number, frame: DataView): Promise<void> {
    const { process, runtime } = this.client;
    process.journalLength = Math.max(process.journalLength, longAt(frame, Frame.journalLength));
    this.callsUnanswered++;
    try {
      const value = await this.valueOf(kind, frame);
      if (runtime.signal.aborted) return;
      this.connection.answer(value);
      this.callsUnanswered--;
    } catch (error) {
      runtime.fail(error);
    }
  }

  /** It flushes the program's output, and exits. */
  quit(status: number): void {
    this.call("quit", status).catch(() => {});
  }

  get isWaiting(): boolean {
    return this.callsUnanswered > 0;
  }

  private async valueOf(kind: number, frame: DataView): Promise<number> {
    const { runtime } = this.client;
    const caller = longAt(frame, Frame.caller);
    if (kind === Kind.fault)
      return Number(await answerFault(runtime, this.state, caller, wordOf(frame, 0), wordOf(frame, 1) !== 0));
    if (kind === Kind.helper) return runtime.helpers.arrive(wordOf(frame, 0), this).then(() => 0);
    const words = new DataView(frame.buffer, frame.byteOffset + Frame.words, Frame.bytes - Frame.words);
    return answer(runtime, this.state, { name: SYMBOLS[kind], caller, words });
  }
}

/** The emulated GPU's end of the channel. */
export class Server {
  private readonly listener = createServer((socket) => this.accept(socket));
  private readonly clients = new Map<string, Client>();
  private readonly connections = new Set<Connection>();
  private readonly closings = new Set<Promise<void>>();
  private socketFile: number | undefined;
  /** Once the run is to end: the status with which each process exits at its next call. */
  private quitStatus: number | undefined;
  /** How many processes have called HIP. */
  processes = 0;

  constructor(private readonly session: Session) {}

  /**
   * Gives the path to connect to. The socket is unlinked at once, so that nothing stays behind however the run ends. It
   * is reached through this process's own descriptor, which only the same user may follow.
   */
  async listen(): Promise<string> {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(tmpdir(), "wavesan-"));
      // The path of a socket may have only 107 bytes.
      const directory = openSync(folder, O_PATH);
      await once(this.listener.listen(`/proc/self/fd/${directory}/socket`), "listening");
      this.socketFile = openSync(join(folder, "socket"), O_PATH);
      return `/proc/${process.pid}/fd/${this.socketFile}`;
    } catch (error) {
      throw failureTo("make a socket in", tmpdir(), error);
    } finally {
      if (folder) rmSync(folder, { recursive: true });
    }
  }

  /** Ends every launch, and every process that calls HIP. */
  stop(status: number): void {
    this.quitStatus ??= status;
    for (const { runtime, threads } of this.clients.values()) {
      runtime.abort();
      for (const thread of threads) if (thread.isWaiting) thread.quit(status);
    }
  }

  async close(): Promise<void> {
    this.listener.close();
    if (this.socketFile !== undefined) closeSync(this.socketFile);
    for (const connection of this.connections) connection.close();
    for (const key of this.clients.keys()) this.drop(key);
    await Promise.all(this.closings);
  }

  private accept(socket: Socket): void {
    let thread: Thread | undefined;
    let leave = (): void => {};
    const onFrame = (kind: number, frame: DataView): void => {
      if (kind === Kind.hello) ({ thread, leave } = this.greet(connection, frame));
      else if (this.quitStatus !== undefined) thread?.quit(this.quitStatus);
      else thread?.take(kind, frame);
    };
    const connection = new Connection(socket, onFrame, () => {
      this.connections.delete(connection);
      leave();
    });
    this.connections.add(connection);
  }

  private greet(connection: Connection, frame: DataView): { thread: Thread | undefined; leave(): void } {
    const [pid, identity, hipVersion, services, journal, isLifeline] = [0, 1, 2, 3, 4, 5].map((index) =>
      wordOf(frame, index),
    );
    const key = [pid, identity, services].join();
    try {
      if (!this.clients.has(key))
        this.clients.set(key, this.newClient(new LinuxProcess({ pid, hipVersion, services, journal })));
    } catch (error) {
      if (!(error instanceof HostGone)) this.session.options.onFailure(error);
      connection.close();
      return { thread: undefined, leave: () => {} };
    }
    if (isLifeline) return { thread: undefined, leave: () => this.drop(key) };
    const client = this.clients.get(key) as Client;
    const thread = new Thread(connection, client);
    client.threads.add(thread);
    return { thread, leave: () => client.threads.delete(thread) };
  }

  private newClient(process: LinuxProcess): Client {
    this.processes++;
    return { process, runtime: new Runtime(this.session, process), threads: new Set() };
  }

  private drop(key: string): void {
    const client = this.clients.get(key);
    if (!client) return;
    this.clients.delete(key);
    const closing = client.runtime.close().then(() => {
      client.process.close();
      this.closings.delete(closing);
    });
    this.closings.add(closing);
  }
}
