/**
 * The server's loop. It spins briefly after each piece of work, since the next call is mostly a
 * microsecond away, and then sleeps until the host rings or a command ends.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import { type CpuDevice, openCpuDevice } from "../../devices/cpu/index.js";
import { chooseBackend } from "../../devices/cpu-backend.js";
import { type CudaDevice, openCudaDevices, rememberedGpuCount } from "../../devices/cuda/index.js";
import type { Heap } from "../../devices/heap.js";
import { openWasmDevice } from "../../devices/wasm/index.js";
import { CL_DEVICE_TYPE_CPU, ClError, type DriverExtras } from "../../driver/index.js";
import { openWeftDriver } from "../../driver/weft/index.js";
import { glSharing } from "../../runtime/gl/share-group.js";
import {
  GPU_SPIN_MICROSECONDS,
  HANDLE_COUNT_AT,
  ONLY_GPU_BUSY_AT,
  SERVER_ASLEEP_AT,
  SOCKET_DESCRIPTOR,
} from "../protocol.js";
import { bufferAllocator } from "./buffer-allocator.js";
import { Control } from "./control.js";
import { Dispatcher } from "./dispatcher.js";
import { HandleSlots } from "./handle-slots.js";
import { Host } from "./host.js";
import { HostGl } from "./host-gl.js";
import type { Lane } from "./lane.js";
import { Placement } from "./placement.js";
import { Rehearsal } from "./rehearsal.js";
import { type Relay, RelayDevice } from "./relay-device.js";
import { awaitHost, receive, report } from "./system.js";
import { WasmAdapter } from "./wasm-adapter.js";

/** Longer than the host takes to wake, so that after a pause both sides get back to spinning. */
const SPIN_MILLISECONDS = 0.1;
/** While commands run, the core is better spent on them. */
const BUSY_SPIN_MILLISECONDS = 0.02;
/** A GPU leaves cores free, and a host that wakes from a long wait calls again about 0.2 ms later. */
const GPU_PAUSE_SPIN_MILLISECONDS = 0.5;
/** Promises and finalizers need the event loop, even under a host that never pauses. */
const TURN_MILLISECONDS = 10;

/** While the CPU and a GPU both have commands, the sleep on one ends this often for the other. */
const SHARED_SLEEP_MILLISECONDS = 1;

const NO_LIMIT = -1;

/** The global is a getter, which shows in the profile of a call. */
const clock = performance;

export class Server implements Relay {
  readonly transfers: Lane;
  submitted = 0;
  reported = 0;
  private readonly control = new Control();
  private readonly placement = new Placement(this.control);
  private readonly host: Host;
  private readonly gl: HostGl;
  private readonly dispatcher: Dispatcher;
  private readonly extras: DriverExtras;
  private readonly doorbell = new Uint8Array(64);
  private device?: CpuDevice | WasmAdapter;
  /** The first GPU, which answers for all in polls and sleeps. */
  private gpu?: CudaDevice;
  private wasOnlyGpuBusy = false;
  private rehearsal?: Rehearsal;

  constructor(
    readonly heap: Heap,
    handleBase: number,
    usedHandles: number,
  ) {
    const { control } = this;
    this.host = new Host(control, heap);
    this.transfers = this.host.transfers;
    this.gl = new HostGl(this, (pointer, link) => this.dispatcher.callBack(pointer, link, 0));
    const handles = new HandleSlots(handleBase, (count) => control.store(HANDLE_COUNT_AT, count));
    const driver = openWeftDriver({
      handles,
      mapsToAddresses: true,
      gl: glSharing(this.gl),
      openDevices: () => {
        this.device = this.openCpu();
        return [new RelayDevice(this.device, this)];
      },
      openGpus: () => {
        const gpus = openCudaDevices();
        [this.gpu] = gpus;
        handles.expectGpus(gpus.length);
        return gpus.map((gpu) => new RelayDevice(gpu, this));
      },
      countGpus: rememberedGpuCount,
      currentFolder: () => this.dispatcher.currentFolder,
      print: (text) => this.print(text),
      onCommandFailure: (error) => report(error.reason),
    });
    this.extras = driver.extras;
    this.dispatcher = new Dispatcher(control, this.host, driver, this.extras);

    // The platform and the CPU take the first slots, in every server of a host.
    try {
      driver.getDeviceIDs(driver.getPlatformIDs()[0], CL_DEVICE_TYPE_CPU);
    } catch (error) {
      if (!(error instanceof ClError)) throw error;
      report(error.reason);
    }
    handles.skipTo(usedHandles);
  }

  private openCpu(): CpuDevice | WasmAdapter {
    if (chooseBackend().name !== "native") return new WasmAdapter(openWasmDevice());
    const device = openCpuDevice({ allocator: bufferAllocator(this.heap) });
    this.rehearsal = new Rehearsal(device.rehearse());
    return device;
  }

  async run(): Promise<never> {
    for (;;) {
      const hadWork = this.serveOneTurn();
      const { reported } = this;
      await nextTurn();
      if (!hadWork && this.reported === reported) this.sleep(this.hasNews, NO_LIMIT);
    }
  }

  runUntil(condition: () => boolean): void {
    const poll = (): boolean => {
      this.device?.poll();
      this.gpu?.poll();
      this.transfers.poll();
      return condition();
    };
    const hasNews = (): boolean => this.transfers.hasNews();
    while (!this.spinUntil(poll, true)) this.sleep(hasNews, NO_LIMIT);
  }

  /** The one wait for the host: the text must be out before any thread can see its kernel end. */
  private print(text: Uint8Array): void {
    const { output } = this.host;
    this.host.print(text);
    const isWritten = (): boolean => output.hasNews();
    while (!output.poll()) this.sleepUnless(isWritten, () => awaitHost(NO_LIMIT));
  }

  /** Does what there is to do, and tells whether there was anything. */
  private readonly step = (): boolean => {
    const { reported } = this;
    this.extras.poll();
    const hadCalls = this.host.pollCalls() || this.gl.poll();
    if (!this.dispatcher.hasRequest()) return hadCalls || this.reported > reported;
    if (this.gpu) this.tellOfGpus();
    this.dispatcher.answer();
    return true;
  };

  private get isOnlyGpuBusy(): boolean {
    return this.gpu?.isBusy === true && !this.device?.isBusy;
  }

  private tellOfGpus(): void {
    const { control } = this;
    const flag = Number(this.isOnlyGpuBusy);
    if (flag !== control.load(ONLY_GPU_BUSY_AT)) control.store(ONLY_GPU_BUSY_AT, flag);
  }

  private readonly hasNews = (): boolean =>
    this.dispatcher.hasRequest() || this.transfers.hasNews() || this.host.hasFinishedCalls();

  /** Serves until the event loop is due, and tells whether there was any work. */
  private serveOneTurn(): boolean {
    const end = clock.now() + TURN_MILLISECONDS;
    const { settledPromises } = this.host;
    let hadWork = false;
    while (clock.now() < end && this.host.settledPromises === settledPromises) {
      if (this.spinUntil(this.step, this.control.openTickets > 0)) hadWork = true;
      else if (this.rehearseInPause()) hadWork = true;
      else if (hadWork) this.sleep(this.hasNews, TURN_MILLISECONDS);
      else break;
    }
    return hadWork;
  }

  /** Between a host's first context and its first launch. Tells whether that is so now. */
  private rehearseInPause(): boolean {
    const { rehearsal, dispatcher } = this;
    if (!rehearsal?.isDue || this.gpu || this.submitted > this.reported) return false;
    if (!dispatcher.hasBeenAsked("createContext", "createContextFromType")) return false;
    if (dispatcher.hasBeenAsked("enqueueNDRangeKernel", "enqueueTask")) return false;
    this.sleep(this.hasNews, rehearsal.pauseMilliseconds);
    rehearsal.continueUntil(this.hasNews);
    return true;
  }

  /** `mayAssist` lets this thread run commands, which is right only while the host waits for them. */
  private spinUntil(condition: () => boolean, mayAssist: boolean): boolean {
    if (condition()) return true;
    const isBusy = this.submitted > this.reported;
    // On the host's own core, spinning only keeps the host from going on.
    const isInTheWay = this.placement.staysOnHostCpu(!isBusy);
    if (isInTheWay && isBusy && !mayAssist) {
      // The device's own sleep would call a worker to the other core, and so keep both sides on this one.
      this.sleepUnless(this.hasNews, () => awaitHost(SPIN_MILLISECONDS));
      return condition();
    }
    const end = clock.now() + (isInTheWay ? 0 : this.spinMilliseconds(isBusy, mayAssist));
    for (;;) {
      const hasAssisted = mayAssist && isBusy && this.device?.assist();
      if (condition()) return true;
      if (!hasAssisted && clock.now() >= end) break;
    }
    if (mayAssist && isBusy) this.placement.noteLongCommand();
    return false;
  }

  private spinMilliseconds(isBusy: boolean, isAwaited: boolean): number {
    if (isBusy) this.wasOnlyGpuBusy = this.isOnlyGpuBusy;
    if (!this.wasOnlyGpuBusy) return isBusy ? BUSY_SPIN_MILLISECONDS : SPIN_MILLISECONDS;
    return isBusy && isAwaited ? GPU_SPIN_MICROSECONDS / 1000 : GPU_PAUSE_SPIN_MILLISECONDS;
  }

  /** `block` must end when the host rings. */
  private sleepUnless(hasNews: () => boolean, block: () => void): void {
    this.control.store(SERVER_ASLEEP_AT, 1);
    const shouldSleep = !hasNews();
    if (shouldSleep) block();
    this.control.store(SERVER_ASLEEP_AT, 0);
    if (shouldSleep) receive(this.doorbell, false);
  }

  /** Until the host rings, a command ends or the time is up. */
  private sleep(hasNews: () => boolean, milliseconds: number): void {
    const { device, gpu } = this;
    this.sleepUnless(hasNews, () => {
      if (gpu?.isBusy && device?.isBusy) device.sleep(SOCKET_DESCRIPTOR, SHARED_SLEEP_MILLISECONDS);
      else if (gpu?.isBusy) gpu.sleep(SOCKET_DESCRIPTOR, milliseconds);
      else if (device) device.sleep(SOCKET_DESCRIPTOR, milliseconds);
      else awaitHost(milliseconds);
    });
  }
}
