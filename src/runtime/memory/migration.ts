/**
 * Brings bytes to the device that is about to use them, in a context with several memories.
 *
 * A command's turn has come when all that it waits for has ended or is ahead of it in its stream.
 * It then gathers what its device lacks, waits until no move touches its bytes, and claims those
 * that it writes. A copy counts as current only once it has arrived, so a failed move loses nothing.
 */
import type { DeviceMemory, Command as DeviceWork, HostMemory } from "../../devices/device.js";
import { fromDeviceError } from "../checks.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { Channel } from "../queue/channel.js";
import { Progress } from "../queue/progress.js";
import { type Box, linear, span } from "./box.js";
import type { MemObject } from "./mem-object.js";
import { type ByteRange, intersects, type Stretch } from "./residency.js";
import { allocateHost } from "./storage.js";
import type { Area } from "./transfers.js";

/** An `overwrite` has no use for the bytes that were there. */
export type AccessMode = "read" | "write" | "overwrite";

/** A command's use of a range of an object's storage, in the memory of a root device. */
export interface Access extends ByteRange {
  mem: MemObject;
  device: ClDevice;
  mode: AccessMode;
}

export function objectAccess({ root }: ClDevice, mem: MemObject, mode: AccessMode): Access {
  const { offset, size } = mem.backing;
  return { mem, device: root, mode, start: offset, end: offset + size };
}

/** The access covers the gaps between the box's rows too, and their bytes must be kept. */
export function areaAccess(
  { root }: ClDevice,
  { mem, place, box }: Area,
  mode: AccessMode,
): Access {
  const start = mem.backing.offset + place.offset;
  const length = span(place, box);
  const keepsGaps = mode === "overwrite" && length > box[0] * box[1] * box[2];
  return { mem, device: root, mode: keepsGaps ? "write" : mode, start, end: start + length };
}

function missingOf(access: Access): Stretch<ClDevice>[] {
  if (access.mode === "overwrite") return [];
  return access.mem.backing.storage.residency.missing(access, access.device);
}

export function needsMoves(access: Access): boolean {
  return missingOf(access).length > 0;
}

/** The moves under way that touch the access's bytes. */
export function movesAcross(access: Access): Move[] {
  return access.mem.backing.storage.moves.filter(({ range }) => intersects(range, access));
}

export function startMoves(access: Access): Move[] {
  return missingOf(access).map((stretch) => new Move(access, stretch));
}

/** Shared virtual memory is never claimed, so no device ever lacks it. */
export function claim(access: Access): void {
  const { storage } = access.mem.backing;
  if (access.mode !== "read" && !storage.isShared) storage.residency.claim(access, access.device);
}

function asHost(memory: DeviceMemory): HostMemory {
  const { address, byteLength } = memory;
  return memory.isSandboxed ? memory.view(0, byteLength) : { address, byteLength };
}

/** One copy of a move, and the device that makes it. */
interface Leg {
  device: ClDevice;
  work: DeviceWork;
}

/** A range on its way to a device. It starts when it is made, and ends in a later turn. */
export class Move extends Progress {
  private readonly mem: MemObject;
  private readonly target: ClDevice;
  /** Between two devices that both have memory of their own. */
  private stopover: DeviceMemory | undefined = undefined;

  constructor(
    { mem, device }: Access,
    readonly range: Stretch<ClDevice>,
  ) {
    super(device.platform.scheduler);
    this.mem = mem.hold();
    this.target = device;
    mem.backing.storage.moves.push(this);
    this.attempt(() => this.travel(this.planLegs()));
  }

  private planLegs(): Leg[] {
    const { target } = this;
    const { start, end, holders } = this.range;
    const source = holders.find(({ description }) => description.sharesHostMemory) ?? holders[0];
    const from = this.mem.backing.storage.on(source);
    const to = this.mem.backing.storage.on(target);
    // An image in the host's own memory may lack the padding after its last pixel.
    const length = Math.max(0, Math.min(end, from.byteLength, to.byteLength) - start);
    const box: Box = [length, 1, 1];
    const download = (host: DeviceMemory, offset: number): Leg => ({
      device: source,
      work: { kind: "read", from: linear(from, start), to: linear(asHost(host), offset), box },
    });
    const upload = (host: DeviceMemory, offset: number): Leg => ({
      device: target,
      work: { kind: "write", from: linear(asHost(host), offset), to: linear(to, start), box },
    });
    if (length === 0) return [{ device: target, work: { kind: "marker" } }];
    if (source.description.sharesHostMemory) return [upload(from, start)];
    if (target.description.sharesHostMemory) return [download(to, start)];
    this.stopover = allocateHost(source, length);
    return [download(this.stopover, 0), upload(this.stopover, 0)];
  }

  /** Each leg has a stream of its own, so that it waits for no unrelated command. */
  private travel([{ device, work }, ...later]: Leg[]): void {
    const channel = new Channel(device);
    channel.submit(work, {
      endOnDevice: ({ error }) => {
        channel.release();
        if (error || later.length === 0) this.end(error && fromDeviceError(error));
        else this.attempt(() => this.travel(later));
      },
    });
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof ClError)) throw error;
      this.scheduler.defer(() => this.end(error));
    }
  }

  private end(failure: ClError | undefined): void {
    const { moves, residency } = this.mem.backing.storage;
    this.scheduler.pause();
    moves.splice(moves.indexOf(this), 1);
    if (!failure) residency.share(this.range, this.target);
    this.stopover?.release();
    this.mem.drop();
    this.failure = failure;
    this.reach(failure?.code ?? cl.CL_COMPLETE);
    this.scheduler.resume();
  }
}
