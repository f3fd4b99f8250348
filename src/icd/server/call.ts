/** One call from the host: its request, read from first to last, and its reply. See `protocol.ts`. */
import { CL_OUT_OF_HOST_MEMORY, ClError } from "../../driver/index.js";
import {
  ACTION_CALL,
  ACTION_STORE,
  CONTROL_BYTES,
  REPLY_ACTIONS_AT,
  REPLY_AT,
  REQUEST_AT,
} from "../protocol.js";
import type { Control } from "./control.js";
import type { Word } from "./host.js";

const FIRST_ARGUMENT_AT = REQUEST_AT + 8;
const NULL_LENGTH = -1;

const padded = (length: number): number => (length + 7) & ~7;

export class Call {
  /** The count that later parameters share: that of the last list, or of the dimensions. */
  count = 0;
  /** The list of addresses, which a callback may be given back. */
  addresses: bigint[] = [];
  isBlocking = false;
  /** Where the host wants its event, or 0. */
  eventPointer = 0n;
  /** Gives the method's result to the host. */
  onResult?: (result: never) => void;
  /** Runs whether or not the call is refused. */
  onEnd?: (isRefused: boolean) => void;

  /** The arguments of the `Driver` method, as far as they are decoded. */
  readonly args: unknown[] = [];

  private argumentAt = FIRST_ARGUMENT_AT;
  private attachmentAt: number;
  private actionAt = REPLY_ACTIONS_AT;
  private actionCount = 0;

  constructor(
    private readonly control: Control,
    argumentCount: number,
  ) {
    this.attachmentAt = FIRST_ARGUMENT_AT + 8 * argumentCount;
  }

  /** The object that the call is about. */
  get subject(): number {
    return this.control.readNumber(FIRST_ARGUMENT_AT);
  }

  number(): number {
    this.argumentAt += 8;
    return this.control.readNumber(this.argumentAt - 8);
  }

  pointer(): bigint {
    this.argumentAt += 8;
    return this.control.words[(this.argumentAt - 8) >> 3];
  }

  /** Passes over a pointer argument, and gives what it points to. Valid until the reply. */
  pointee(): Uint8Array | null {
    this.argumentAt += 8;
    return this.attachment();
  }

  /** The same for a list of words. */
  numbers(): number[] | null {
    this.argumentAt += 8;
    const start = this.attachmentAt + 8;
    const length = this.passAttachment();
    if (length === NULL_LENGTH) return null;
    const numbers: number[] = [];
    for (let at = start; at < start + length; at += 8) numbers.push(this.control.readNumber(at));
    return numbers;
  }

  attachment(): Uint8Array | null {
    const start = this.attachmentAt + 8;
    const length = this.passAttachment();
    return length === NULL_LENGTH ? null : this.control.bytes.subarray(start, start + length);
  }

  /** Does nothing if the address is null, as do the other stores. */
  store(address: bigint, bytes: Uint8Array): void {
    if (address === 0n) return;
    this.control.bytes.set(
      bytes,
      this.addAction(ACTION_STORE, address, bytes.length, bytes.length),
    );
  }

  storeInteger(address: bigint, value: Word, size: 4 | 8): void {
    if (address === 0n) return;
    this.control.writeWord(this.addAction(ACTION_STORE, address, size, size), value);
  }

  /** Has the calling thread run a callback before the call returns. */
  callBack(pointer: bigint, first: Word, second: Word): void {
    this.control.writeWord(this.addAction(ACTION_CALL, pointer, first, 8), second);
  }

  /** `ticket` is where the caller then waits for its status, or -1. */
  reply(status: number, result: Word, ticket: number, verdict: number): void {
    const { control } = this;
    const header = REPLY_AT >> 2;
    control.ints[header + 1] = status;
    control.ints[header + 2] = ticket;
    control.ints[header + 3] = this.actionCount;
    control.writeWord(REPLY_AT + 16, result);
    control.writeWord(REPLY_AT + 24, verdict);
    control.endWait(REPLY_AT);
  }

  private passAttachment(): number {
    const length = this.control.ints[this.attachmentAt >> 2];
    this.attachmentAt += 8 + (length === NULL_LENGTH ? 0 : padded(length));
    return length;
  }

  /** Gives the offset of the action's further bytes. */
  private addAction(action: number, first: Word, second: Word, furtherBytes: number): number {
    const { control, actionAt } = this;
    if (actionAt + 24 + furtherBytes > CONTROL_BYTES) {
      throw new ClError(CL_OUT_OF_HOST_MEMORY, "the answer is too long to pass to the host");
    }
    control.writeWord(actionAt, action);
    control.writeWord(actionAt + 8, first);
    control.writeWord(actionAt + 16, second);
    this.actionAt += 24 + padded(furtherBytes);
    this.actionCount++;
    return actionAt + 24;
  }
}
