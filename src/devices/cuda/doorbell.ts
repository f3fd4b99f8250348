/**
 * Lets a CUDA stream wake this thread, in the event loop or out of it.
 *
 * A stream can call a C function of one argument on a thread of the driver's. That function is
 * `fflush`, on a file over a pipe with a byte in its buffer: so ringing needs no code of ours, and
 * no turn of the event loop as a JavaScript callback would.
 */
import { ADDRESS, type Address, POINTER, processFunction, symbolAddress } from "../cpu/native.js";
import { Bell } from "../cpu/pool/bell.js";
import { cuda, type Handle } from "./driver.js";

const POLLIN = 1;

export class Doorbell extends Bell {
  private readonly file: Address;
  private readonly flush = symbolAddress("fflush");
  private readonly putByte = processFunction(`int fputc(int, ${POINTER})`);
  private readonly ppoll = processFunction("int ppoll(void *, unsigned long, void *, void *)");

  constructor() {
    super();
    this.file = processFunction(`${ADDRESS} fdopen(int, str)`)(this.writer, "w");
  }

  /** A ring is lost unless this came before it, so look for news after this and before sleeping. */
  prime(): void {
    this.putByte(0, this.file);
  }

  readonly ringAfter = (stream: Handle): void => {
    cuda().cuLaunchHostFunc(stream, this.flush, this.file);
  };

  /** As `block`, for a time that need not be whole milliseconds. It must be under a second. */
  nap(other: number, milliseconds: number): void {
    const descriptors = Int32Array.of(this.reader, POLLIN, other, POLLIN);
    const timeout = BigInt64Array.of(0n, BigInt(Math.round(milliseconds * 1e6)));
    if (this.ppoll(descriptors, 2, timeout, null) > 0) this.block(-1, 0);
  }
}
