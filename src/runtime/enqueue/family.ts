/**
 * Runs a launch that may enqueue, and then its descendants, as one command of a host queue.
 *
 * The work goes in _steps_: commands that may run in any order, spread over streams of the family's own.
 * A step starts when the one before has ended. A _batch_ is a step of kernels. If any of them can enqueue,
 * steps before and after it hand the family's memory to the device and take it back.
 */
import { contextFields } from "../../compiler/enqueue/layout.js";
import {
  type Command,
  DeviceError,
  type LaunchCommand,
  type Outcome,
  type Submission,
} from "../../devices/device.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { Channel } from "../queue/channel.js";
import type { ChildLaunches } from "./child-launches.js";
import { type Branch, Descendants } from "./descendants.js";
import { FamilyMemory, type FamilyRules } from "./family-memory.js";
import { type ChildCommand, damagedQueue } from "./records.js";

/** The times are the parent's own. */
export interface FamilyOutcome extends Outcome {
  /** When its last descendant ended. */
  completeTime?: bigint;
  failure?: ClError;
}

type Steps<Result = void> = Generator<Command[], Result, Outcome[]>;

interface Member {
  launch: LaunchCommand;
  branch: Branch;
  enqueues: boolean;
}

const MAX_BATCH = 1024;
/** Each launch that may print has a buffer of its own until it is reported. */
const MAX_PRINTING_BATCH = 16;
/** A batch is cut so that it should fill no more of the free room, which its descendants need too. */
const ROOM_SHARE = 1 / 8;
/** What a kernel is expected to enqueue, until one has enqueued more: about four commands. */
const USUAL_OFFSPRING_BYTES = 512;

function stuck(count: number): ClError {
  return new ClError(
    cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    `${count} of the commands on the device queue can never start: they wait for a user event that ` +
      "no kernel has set, or for an ancestor's event",
  );
}

export class Family implements Submission {
  readonly kind = "family";
  private readonly channels: Channel[] = [];
  private submissions: Submission[] = [];
  private isCancelled = false;
  private offspringBytes = USUAL_OFFSPRING_BYTES;
  private memory: FamilyMemory | undefined = undefined;
  private trunk: Branch | undefined = undefined;

  /** The parent's arguments are the family's own, to put a context in. */
  constructor(
    private readonly context: Context,
    private readonly device: ClDevice,
    private readonly rules: FamilyRules,
    private readonly parent: LaunchCommand,
    private readonly children: ChildLaunches,
  ) {}

  hasStarted(): boolean {
    return this.channels.length > 0;
  }

  cancel(): void {
    this.isCancelled = true;
    for (const submission of this.submissions) submission.cancel();
  }

  run(done: (outcome: FamilyOutcome) => void): void {
    const steps = this.steps();
    const { scheduler } = this.context.platform;
    const advance = (outcomes: Outcome[]): void => {
      scheduler.pause();
      const outcome = this.takeStep(steps, outcomes, advance);
      if (outcome) {
        this.release(outcome);
        done(outcome);
      }
      scheduler.resume();
    };
    advance([]);
  }

  /** After a failure it is not known what kernels have left in the memory. */
  private release({ error, failure }: FamilyOutcome): void {
    const { memory, rules } = this;
    for (const channel of this.channels) channel.release();
    if (memory && rules.queues.length > 0 && !error && !failure) rules.queues[0].keepSpare(memory);
    else memory?.release();
  }

  /** Gives the family's outcome if there is no further step. A failure of the device ends it at once. */
  private takeStep(
    steps: Steps,
    outcomes: Outcome[],
    next: (outcomes: Outcome[]) => void,
  ): FamilyOutcome | undefined {
    const { context } = this;
    for (const { printed } of outcomes) {
      if (printed) context.platform.scheduler.defer(() => context.print(printed));
    }
    try {
      if (this.isCancelled) throw new DeviceError("cancelled", "the command was cancelled");
      for (const { error } of outcomes) if (error) throw error;
      const step = steps.next(outcomes);
      if (step.done) return { ...this.times(), failure: this.trunk?.failure };
      this.submit(step.value, next);
      return undefined;
    } catch (error) {
      if (error instanceof DeviceError) return { ...this.times(), error };
      if (error instanceof ClError) return { ...this.times(), failure: error };
      // Only a damaged record leads outside the tables.
      if (error instanceof RangeError) return { ...this.times(), failure: damagedQueue() };
      throw error;
    }
  }

  private times(): FamilyOutcome {
    const now = this.device.backend.now();
    const { startTime = now, endTime = now } = this.trunk?.own ?? {};
    return { startTime, endTime, completeTime: this.trunk?.lastEndTime };
  }

  private submit(commands: Command[], next: (outcomes: Outcome[]) => void): void {
    const { channels, context, device } = this;
    const isChecked = context.checks(device);
    const isSerial = isChecked || this.parent.onCallingThread;
    const width = Math.min(commands.length, isSerial ? 1 : device.description.computeUnits);
    while (channels.length < width) channels.push(new Channel(device, true, isChecked));
    const outcomes = new Array<Outcome>(commands.length);
    let pending = commands.length;
    this.submissions = commands.map((command, index) =>
      channels[index % width].submit(command, {
        endOnDevice(outcome): void {
          outcomes[index] = outcome;
          if (--pending === 0) next(outcomes);
        },
      }),
    );
  }

  private *steps(): Steps {
    const memory = FamilyMemory.open(this.device.backend, this.rules);
    this.memory = memory;
    const sizes = this.rules.queues.map(({ size }) => size);
    const descendants = new Descendants(memory.events, sizes);
    this.trunk = descendants.trunk;
    yield* memory.clearEvents();
    let batch: Member[] = [{ launch: this.parent, branch: descendants.trunk, enqueues: true }];
    while (batch.length > 0) {
      yield* this.runBatch(this.withoutTiny(batch, descendants), memory, descendants);
      batch = this.nextBatch(descendants);
      const stores = descendants.stores.splice(0);
      if (stores.length > 0) yield stores.map((store) => this.children.launchOfStore(store));
    }
    if (descendants.waitingCount > 0) throw stuck(descendants.waitingCount);
  }

  /** Runs here the launches that take less time than submitting them would, and need no own times. */
  private withoutTiny(batch: Member[], descendants: Descendants): Member[] {
    const channel: Channel | undefined = this.channels[0];
    const tiny: Branch[] = [];
    const others = batch.filter(({ launch, branch, enqueues }) => {
      const hasRun = !enqueues && branch.own && channel?.runAtOnce(launch);
      if (hasRun) tiny.push(branch);
      return !hasRun;
    });
    const now = this.device.backend.now();
    for (const branch of tiny) descendants.endLaunch(branch, { startTime: now, endTime: now });
    return others;
  }

  private *runBatch(batch: Member[], memory: FamilyMemory, descendants: Descendants): Steps {
    if (batch.length === 0) return;
    const mayEnqueue = batch.some(({ enqueues }) => enqueues);
    for (const [index, { launch, enqueues }] of batch.entries()) {
      if (enqueues) writeContext(launch.arguments, memory.address, index);
    }
    if (mayEnqueue) yield [memory.publish(descendants.rooms)];
    const outcomes = yield batch.map(({ launch }) => launch);
    if (mayEnqueue) this.adopt(yield* memory.collect(), batch, descendants);
    for (const [index, { branch }] of batch.entries()) {
      descendants.endLaunch(branch, outcomes[index]);
    }
  }

  private adopt(commands: ChildCommand[], batch: Member[], descendants: Descendants): void {
    const bytesByLaunch = new Uint32Array(batch.length);
    // Launches append in turns, and each one's children should start in the order that it gave.
    for (const command of commands.sort((a, b) => a.launch - b.launch)) {
      const parent: Member | undefined = batch[command.launch];
      if (!parent) throw damagedQueue();
      descendants.add(command, parent.branch);
      bytesByLaunch[command.launch] += command.bytes;
    }
    descendants.noteUserEvents();
    if (batch[0].launch === this.parent) return;
    this.offspringBytes = Math.max(this.offspringBytes, ...bytesByLaunch);
  }

  private nextBatch(descendants: Descendants): Member[] {
    const { children } = this;
    const batch: Member[] = [];
    let limit = MAX_BATCH;
    let room = ROOM_SHARE * Math.min(...descendants.rooms);
    do {
      const ready = descendants.takeKernel();
      if (!ready) break;
      const { signature, usesPrintf } = children.codeOf(ready.kernel.index);
      const { enqueues = false } = signature;
      batch.push({ launch: children.launchOf(ready.kernel), branch: ready.branch, enqueues });
      if (enqueues) room -= this.offspringBytes;
      if (usesPrintf) limit = Math.min(limit, batch.length + MAX_PRINTING_BATCH);
    } while (room >= 0 && batch.length < limit);
    return batch;
  }
}

function writeContext(block: Uint8Array, family: bigint, launch: number): void {
  const view = new DataView(block.buffer, block.byteOffset);
  view.setBigUint64(contextFields.family, family, true);
  view.setUint32(contextFields.launch, launch, true);
}
