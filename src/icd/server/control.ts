/** The server's view of the control block, and the waits of host threads that it can end. */
import { koffi } from "../../devices/ffi.js";
import { CL_OUT_OF_HOST_MEMORY, ClError } from "../../driver/index.js";
import {
  CONTROL_BYTES,
  REPLY_AT,
  TICKET_BYTES,
  TICKET_COUNT,
  TICKETS_AT,
  WAIT_ASLEEP,
  WAIT_OVER,
  WAIT_SPINNING,
} from "../protocol.js";
import { mapShared, wakeThread } from "./system.js";

const TICKET_STATUS = 4;
const TICKET_IS_OWNED = 8;

/** Offsets are in bytes. */
export class Control {
  readonly bytes: Uint8Array;
  readonly ints: Int32Array;
  readonly words: BigUint64Array;
  /** How many host threads wait on a ticket. */
  openTickets = 0;
  private readonly address: number;

  constructor() {
    const address = mapShared(0, CONTROL_BYTES);
    if (address === undefined) throw new Error("cannot map the memory shared with the host");
    this.address = address;
    const buffer = koffi().view(BigInt(address), CONTROL_BYTES);
    this.bytes = new Uint8Array(buffer);
    this.ints = new Int32Array(buffer);
    this.words = new BigUint64Array(buffer);
  }

  load(offset: number): number {
    return Atomics.load(this.ints, offset >> 2);
  }

  store(offset: number, value: number): void {
    Atomics.store(this.ints, offset >> 2, value);
  }

  /** The 8 bytes there, rounded if they are more than 2^53. */
  readNumber(offset: number): number {
    const low = this.ints[offset >> 2] >>> 0;
    const high = this.ints[(offset >> 2) + 1] >>> 0;
    return high === 0 ? low : high * 2 ** 32 + low;
  }

  writeWord(offset: number, value: number | bigint): void {
    if (typeof value === "bigint") {
      this.words[offset >> 3] = value;
    } else {
      this.ints[offset >> 2] = value;
      this.ints[(offset >> 2) + 1] = Math.floor(value / 2 ** 32);
    }
  }

  wake(offset: number): void {
    wakeThread(this.address + offset);
  }

  endWait(offset: number): void {
    if (Atomics.exchange(this.ints, offset >> 2, WAIT_OVER) === WAIT_ASLEEP) this.wake(offset);
  }

  /** Has the thread that waits for a reply, if there is one, look for an offered job. */
  nudgeCaller(): boolean {
    const state = Atomics.compareExchange(this.ints, REPLY_AT >> 2, WAIT_ASLEEP, WAIT_SPINNING);
    if (state === WAIT_ASLEEP) this.wake(REPLY_AT);
    return state !== WAIT_OVER;
  }

  /** The host gives the ticket up once it has read the status. */
  openTicket(): number {
    for (let ticket = 0; ticket < TICKET_COUNT; ticket++) {
      const offset = TICKETS_AT + ticket * TICKET_BYTES;
      if (this.load(offset + TICKET_IS_OWNED)) continue;
      this.ints[(offset + TICKET_IS_OWNED) >> 2] = 1;
      this.ints[offset >> 2] = WAIT_SPINNING;
      this.openTickets++;
      return ticket;
    }
    throw new ClError(CL_OUT_OF_HOST_MEMORY, `at most ${TICKET_COUNT} threads can wait at once`);
  }

  closeTicket(ticket: number, status: number): void {
    const offset = TICKETS_AT + ticket * TICKET_BYTES;
    this.ints[(offset + TICKET_STATUS) >> 2] = status;
    this.openTickets--;
    this.endWait(offset);
  }
}
