/** What the server can have done in the host program while no call is in progress. */

import type { Heap } from "../../devices/heap.js";
import { CL_OUT_OF_HOST_MEMORY, ClError, type Handle } from "../../driver/index.js";
import {
  CALLBACK_BYTES,
  CALLBACK_COUNT,
  CALLBACK_COUNT_AT,
  CALLBACKS_AT,
  JOB_CALL,
  JOB_EVENT_CALLBACK,
  JOB_PRINT,
  LANE_CALLBACKS,
  LANE_NATIVE_KERNELS,
  LANE_OUTPUT,
  LANE_TRANSFERS,
} from "../protocol.js";
import type { Control } from "./control.js";
import { type Job, Lane } from "./lane.js";
import { copyTo } from "./system.js";

export type Word = number | bigint;

export interface EventCallback {
  run(status: number): void;
  /** For one that will never be due. */
  drop(): void;
}

export class Host {
  readonly transfers: Lane;
  readonly output: Lane;
  /** When this changes, the runtime needs a turn of the event loop to hear of a native kernel's end. */
  settledPromises = 0;
  private readonly callbacks: Lane;
  private readonly nativeKernels: Lane;
  private readonly freeCallbackEntries: number[] = [];

  constructor(
    private readonly control: Control,
    private readonly heap: Heap,
  ) {
    this.transfers = new Lane(control, LANE_TRANSFERS);
    this.output = new Lane(control, LANE_OUTPUT);
    this.callbacks = new Lane(control, LANE_CALLBACKS);
    this.nativeKernels = new Lane(control, LANE_NATIVE_KERNELS);
  }

  hasFinishedCalls(): boolean {
    return this.callbacks.hasNews() || this.nativeKernels.hasNews();
  }

  pollCalls(): boolean {
    if (!this.nativeKernels.poll()) return this.callbacks.poll();
    this.settledPromises++;
    return true;
  }

  call(pointer: bigint, ...args: Word[]): void {
    this.callbacks.add({ kind: JOB_CALL, operands: [pointer, ...args] });
  }

  /** `args` gets the address at which the function can read `bytes`. */
  callWithBytes(pointer: bigint, bytes: Uint8Array, args: (address: bigint) => Word[]): void {
    this.callbacks.add(this.lending(bytes, JOB_CALL, (address) => [pointer, ...args(address)]));
  }

  /** The same for a function that a command waits for. The address is null if there are no bytes. */
  runCommand(pointer: bigint, bytes: Uint8Array, args: (address: Word) => Word[]): Promise<void> {
    const operands = (address: bigint): Word[] => [
      pointer,
      ...args(bytes.length > 0 ? address : 0),
    ];
    return new Promise((done) =>
      this.nativeKernels.add(this.lending(bytes, JOB_CALL, operands, done)),
    );
  }

  print(text: Uint8Array): void {
    this.output.add(this.lending(text, JOB_PRINT, (address) => [address, text.length]));
  }

  addEventCallback(pointer: bigint, event: Handle, userData: bigint): EventCallback {
    const { control } = this;
    const entry = this.freeCallbackEntries.pop() ?? this.freshCallbackEntry();
    const offset = CALLBACKS_AT + entry * CALLBACK_BYTES;
    control.writeWord(offset + 8, event);
    control.writeWord(offset + 16, userData);
    control.writeWord(offset, pointer);
    const drop = (): void => {
      control.writeWord(offset, 0);
      this.freeCallbackEntries.push(entry);
    };
    return {
      drop,
      run: (status) =>
        this.callbacks.add({ kind: JOB_EVENT_CALLBACK, operands: [entry, status], done: drop }),
    };
  }

  private freshCallbackEntry(): number {
    const entry = this.control.load(CALLBACK_COUNT_AT);
    if (entry === CALLBACK_COUNT) {
      throw new ClError(
        CL_OUT_OF_HOST_MEMORY,
        `at most ${CALLBACK_COUNT} event callbacks can wait`,
      );
    }
    this.control.store(CALLBACK_COUNT_AT, entry + 1);
    return entry;
  }

  /** A job during which the host can read a copy of `bytes`. */
  private lending(
    bytes: Uint8Array,
    kind: number,
    operands: (address: bigint) => Word[],
    done?: () => void,
  ): Job {
    const address = this.heap.allocate(bytes.length);
    if (address === undefined)
      throw new ClError(CL_OUT_OF_HOST_MEMORY, "the shared memory is full");
    copyTo(address, bytes);
    const release = (): void => {
      this.heap.free(address, bytes.length);
      done?.();
    };
    return { kind, operands: operands(address), done: release };
  }
}
