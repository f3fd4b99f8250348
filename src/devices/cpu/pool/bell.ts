/** The pipe by which the pool tells JavaScript of a completion, in the event loop or out of it. */
import { Socket } from "node:net";
import { DeviceError } from "../../device.js";
import { libc } from "../native.js";

const F_SETFD = 2;
const F_SETFL = 4;
const FD_CLOEXEC = 1;
const O_NONBLOCK = process.platform === "darwin" ? 0x4 : 0x800;
const POLLIN = 1;

/** Two `struct pollfd`: each a descriptor, then the events wanted and those that came. */
const polled = new Int32Array(4);

/**
 * Blocks until either descriptor is readable, a signal arrives or the time is up, and tells
 * whether the first one is. -1 stands for no descriptor, and for no limit.
 */
export function awaitReadable(first: number, second: number, timeoutMilliseconds: number): boolean {
  polled[0] = first;
  polled[1] = POLLIN;
  polled[2] = second;
  polled[3] = POLLIN;
  libc().poll(polled, 2, timeoutMilliseconds);
  return polled[1] !== POLLIN;
}

export class Bell {
  readonly reader: number;
  readonly writer: number;
  private socket: Socket | undefined;
  private readonly discarded = new Uint8Array(256);

  constructor() {
    const ends = new Int32Array(2);
    if (libc().pipe(ends) !== 0) {
      throw new DeviceError("resources", "cannot make a pipe: too many files are open");
    }
    for (const end of ends) {
      libc().fcntl(end, F_SETFD, "int", FD_CLOEXEC);
      libc().fcntl(end, F_SETFL, "int", O_NONBLOCK);
    }
    [this.reader, this.writer] = ends;
  }

  /** Blocks until it rings, as far as `awaitReadable` does. */
  block(other: number, timeoutMilliseconds: number): void {
    if (awaitReadable(this.reader, other, timeoutMilliseconds)) {
      libc().read(this.reader, this.discarded, this.discarded.length);
    }
  }

  /** Holds the event loop open, and has it call `onRing`. Node closes the reader from then on. */
  watch(onRing: () => void): void {
    this.socket ??= new Socket({ fd: this.reader, readable: true, writable: false }).on(
      "data",
      onRing,
    );
    this.socket.ref();
  }

  letLoopEnd(): void {
    this.socket?.unref();
  }
}
