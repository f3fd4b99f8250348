/**
 * The WebAssembly device as the server needs a CPU device. The host cannot map its memory, so it
 * counts as a device with memory of its own, and the shared heap is its staging area.
 */
import { constants } from "node:buffer";
import type { Triple } from "../../compiler/cpu/launch.js";
import type { Module } from "../../compiler/ir/ir.js";
import { isEmpty } from "../../devices/box.js";
import { viewAt } from "../../devices/cpu/native.js";
import type {
  Command,
  Device,
  DeviceDescription,
  DeviceMemory,
  DeviceProgram,
  HostMemory,
  Region,
  Stream,
} from "../../devices/device.js";
import type { WasmDevice } from "../../devices/wasm/index.js";
import { awaitHost } from "./system.js";

/**
 * One wait cannot cover both the Workers and the host's socket. So while commands run, the server
 * waits for the Workers in naps, which grow as long as the host stays quiet.
 */
const FIRST_NAP_MILLISECONDS = 0.25;
const LONGEST_NAP_MILLISECONDS = 4;

/** The device takes only arrays, and refuses a stretch that is too long for one. */
function asArray(region: Region<HostMemory>, [width, rows, slices]: Triple): Region<HostMemory> {
  const { memory, offset, rowPitch, slicePitch } = region;
  const span = (slices - 1) * slicePitch + (rows - 1) * rowPitch + width;
  if (memory instanceof Uint8Array || span > constants.MAX_LENGTH) return region;
  const array = new Uint8Array(viewAt(Number(memory.address) + offset, span));
  return { memory: array, offset: 0, rowPitch, slicePitch };
}

function withArrays(command: Command): Command {
  if (!("box" in command) || isEmpty(command.box)) return command;
  if (command.kind === "read") return { ...command, to: asArray(command.to, command.box) };
  if (command.kind === "write") return { ...command, from: asArray(command.from, command.box) };
  return command;
}

export class WasmAdapter implements Device {
  readonly description: DeviceDescription;
  private napMilliseconds = FIRST_NAP_MILLISECONDS;

  constructor(private readonly device: WasmDevice) {
    this.description = { ...device.description, sharesHostMemory: false };
  }

  get isBusy(): boolean {
    return this.device.isBusy;
  }

  allocate(byteLength: number): DeviceMemory {
    return this.device.allocate(byteLength);
  }

  adopt(): undefined {
    return undefined;
  }

  loadProgram(module: Module): DeviceProgram {
    return this.device.loadProgram(module);
  }

  createStream(): Stream {
    const stream = this.device.createStream();
    return {
      submit: (command, observer) => stream.submit(withArrays(command), observer),
      release: () => stream.release(),
    };
  }

  subDevice(firstUnit: number, unitCount: number): WasmAdapter {
    return new WasmAdapter(this.device.subDevice(firstUnit, unitCount));
  }

  now(): bigint {
    return this.device.now();
  }

  poll(): void {
    this.device.poll();
  }

  wait(): void {
    this.device.wait();
  }

  /** The device itself runs brief commands on this thread, as they are submitted. */
  assist(): boolean {
    return false;
  }

  /** Until the host rings, a command ends or the time is up, or for less. */
  sleep(_descriptor: number, timeoutMilliseconds: number): void {
    if (this.isBusy) this.device.nap(this.napMilliseconds);
    const hasRung = awaitHost(this.isBusy ? 0 : timeoutMilliseconds);
    this.napMilliseconds = hasRung
      ? FIRST_NAP_MILLISECONDS
      : Math.min(2 * this.napMilliseconds, LONGEST_NAP_MILLISECONDS);
  }
}
