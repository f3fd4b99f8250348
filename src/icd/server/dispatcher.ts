/**
 * Answers the host's calls: finds the row, decodes the arguments, calls the driver and replies.
 * No call waits here. One that blocks in C gets a ticket, which is closed when its events end.
 */
import {
  CL_DEVICE_TYPE_GPU,
  CL_INVALID_DEVICE,
  CL_OUT_OF_HOST_MEMORY,
  CL_QUEUE_PROPERTIES,
  CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL,
  CL_SUCCESS,
  ClError,
  type Driver,
  type DriverExtras,
  type Handle,
  LinkError,
  type List,
  type Mapping,
} from "../../driver/index.js";
import {
  API_TABLE,
  cName,
  cParameters,
  ENTRY_NAMES,
  type EntryName,
  type Returns,
} from "../../driver/table.js";
import { isCheckingProcess } from "../../driver/weft/check-log.js";
import { REQUEST_AT } from "../protocol.js";
import { Call } from "./call.js";
import type { Control } from "./control.js";
import { DECODERS, type Decoder, type Surroundings } from "./decode.js";
import type { Host, Word } from "./host.js";
import { isHarmless, Promises } from "./promises.js";
import { report } from "./system.js";

const NO_TICKET = -1;

interface Entry {
  name: EntryName;
  returns: Returns;
  argumentCount: number;
  decoders: Decoder[];
  isCommand: boolean;
  isHarmless: boolean;
  /** Builds and releases, whose callbacks programs expect to have run when the call returns. */
  runsCallbacks: boolean;
}

function entryAt(slot: number): Entry {
  const name = ENTRY_NAMES.find((candidate) => API_TABLE[candidate].slot === slot);
  if (!name) throw new Error(`no entry point has slot ${slot}`);
  const row = API_TABLE[name];
  return {
    name,
    returns: row.returns,
    argumentCount: cParameters(row).length,
    decoders: row.kinds.map((kind) => DECODERS[kind]),
    isCommand: row.kinds.at(-1) === "eventOut" && row.kinds.at(-2) === "handles",
    isHarmless: isHarmless(name),
    runsCallbacks: name.startsWith("release") || row.kinds.includes("buildNotify"),
  };
}

export class Dispatcher implements Surroundings {
  currentFolder = "/";
  private readonly entries: Entry[] = [];
  /** Queues whose every command blocks. */
  private readonly immediateQueues = new Set<Handle>();
  private readonly logsErrors = Boolean(process.env.WEFTCL_LOG_ERRORS) || isCheckingProcess();
  private readonly promises: Promises;
  private callThatRunsCallbacks?: Call;
  /** The serial number of the last request. */
  private answered = 0;
  private status = CL_SUCCESS;
  private ticket = NO_TICKET;
  private hasSoughtGpus = false;

  constructor(
    private readonly control: Control,
    readonly host: Host,
    readonly driver: Driver,
    private readonly extras: DriverExtras,
  ) {
    this.promises = new Promises(control, driver, extras);
  }

  callBack(pointer: bigint, first: Word, second: Word): void {
    if (this.callThatRunsCallbacks) this.callThatRunsCallbacks.callBack(pointer, first, second);
    else this.host.call(pointer, first, second);
  }

  hasBeenAsked(...names: EntryName[]): boolean {
    return names.some((name) => this.entries[API_TABLE[name].slot] !== undefined);
  }

  hasRequest(): boolean {
    return this.control.load(REQUEST_AT) !== this.answered || this.promises.hasPost();
  }

  /** Takes the host's next call. The posts that came before a request are there once it is. */
  answer(): void {
    if (this.promises.hasPost()) this.promises.takePost();
    else this.answerRequest();
  }

  private answerRequest(): void {
    this.answered = this.control.ints[REQUEST_AT >> 2];
    const slotAndPlace = this.control.ints[(REQUEST_AT >> 2) + 1];
    const slot = slotAndPlace & 0xffff;
    this.entries[slot] ??= entryAt(slot);
    const entry = this.entries[slot];
    const call = new Call(this.control, entry.argumentCount);
    this.callThatRunsCallbacks = entry.runsCallbacks ? call : undefined;
    this.status = CL_SUCCESS;
    this.ticket = NO_TICKET;
    let result: Word = 0;
    try {
      result = this.perform(entry, call);
    } catch (error) {
      if (this.findsGpusFor(error)) {
        this.answerRequest();
        return;
      }
      this.status = this.statusOf(entry, error);
      if (error instanceof LinkError) result = error.program;
    }
    call.onEnd?.(this.status !== CL_SUCCESS);
    this.callThatRunsCallbacks = undefined;
    const verdict =
      this.status === CL_SUCCESS
        ? this.promises.judge(entry.name, call.args, entry.isHarmless, slotAndPlace >> 16)
        : this.promises.withoutPromise(entry.isHarmless);
    call.reply(this.status, result, this.ticket, verdict);
  }

  /** After a fork or a crash the host may name a GPU that only an earlier server has opened. */
  private findsGpusFor(error: unknown): boolean {
    const isUnknownDevice = error instanceof ClError && error.code === CL_INVALID_DEVICE;
    if (!isUnknownDevice || this.hasSoughtGpus) return false;
    this.hasSoughtGpus = true;
    try {
      this.driver.getDeviceIDs(this.driver.getPlatformIDs()[0], CL_DEVICE_TYPE_GPU);
      return true;
    } catch {
      return false;
    }
  }

  /** Gives what the C function returns, if that is not a status. */
  private perform(entry: Entry, call: Call): Word {
    const { name, isCommand, returns } = entry;
    call.isBlocking =
      isCommand && this.immediateQueues.size > 0 && this.immediateQueues.has(call.subject);
    const { args } = call;
    for (const decode of entry.decoders) {
      const decoded = decode(call, this);
      // Arrays of so many shapes come here that V8 would iterate them on its slow path.
      for (let index = 0; index < decoded.length; index++) args.push(decoded[index]);
    }
    if (name === "finish")
      return this.defer(entry, (done) => this.extras.whenFinished(call.subject, done));
    if (name === "waitForEvents")
      return this.defer(entry, (done) => this.extras.whenEnded(args[0] as List<Handle>, done));

    const result = Reflect.apply(this.driver[name], this.driver, args);
    call.onResult?.(result as never);
    if (returns === "mapping") {
      const { event, memory } = result as Mapping;
      this.deliverEvent(entry, call, event);
      return this.status === CL_SUCCESS ? (memory as { address: bigint }).address : 0;
    }
    if (isCommand || name === "enqueueMarker") this.deliverEvent(entry, call, result);
    else if (name === "setCommandQueueProperty") this.noteQueue(call.subject);
    else if (returns === "object" && name.startsWith("createCommandQueue")) this.noteQueue(result);
    return returns === "object" || returns === "address" ? result : 0;
  }

  private deliverEvent(entry: Entry, call: Call, event: Handle): void {
    call.storeInteger(call.eventPointer, event, 8);
    if (!call.isBlocking) return;
    this.defer(entry, (done) => this.extras.whenEnded([event], done));
    if (call.eventPointer === 0n) this.driver.releaseEvent(event);
  }

  /** Sets the status if the wait is over at once, and a ticket if not. */
  private defer(entry: Entry, wait: (done: (error?: ClError) => void) => void): 0 {
    let ticket = NO_TICKET;
    let status: number | undefined;
    wait((error) => {
      status = error ? this.statusOf(entry, error) : CL_SUCCESS;
      if (ticket !== NO_TICKET) this.control.closeTicket(ticket, status);
    });
    if (status === undefined) this.ticket = ticket = this.control.openTicket();
    else this.status = status;
    return 0;
  }

  private noteQueue(queue: Handle): void {
    const flags = Buffer.from(
      this.driver.getCommandQueueInfo(queue, CL_QUEUE_PROPERTIES),
    ).readUInt32LE();
    if (flags & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL) this.immediateQueues.add(queue);
    else this.immediateQueues.delete(queue);
  }

  private statusOf({ name }: Entry, error: unknown): number {
    if (error instanceof ClError) {
      if (this.logsErrors) report(`${cName(name)}: ${error.message}`);
      return error.code;
    }
    report(`internal error in ${cName(name)}: ${error instanceof Error ? error.stack : error}`);
    return CL_OUT_OF_HOST_MEMORY;
  }
}
