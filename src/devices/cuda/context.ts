/**
 * One GPU's CUDA context, with the streams and events that its commands borrow. It is the primary
 * context, which other users of CUDA in the process share, and it lasts as long as the process.
 */
import { libc, Words } from "../cpu/native.js";
import { DeviceError } from "../device.js";
import { check, cuda, describeStatus, type Handle, obtain, Status } from "./driver.js";
import { rehearseDuring } from "./meanwhile.js";

const STREAM_NON_BLOCKING = 1;
const EVENT_DISABLE_TIMING = 2;

/** The driver would load this at the first kernel, in 5 ms, or 90 from a cold disk. */
const ASSEMBLER_LIBRARY = "libnvidia-ptxjitcompiler.so.1";
const RTLD_LAZY = 1;

/** Keeps what is given back for the next taker. */
export class Spares<Item> {
  private readonly items: Item[] = [];

  constructor(private readonly make: () => Item) {}

  take(): Item {
    return this.items.pop() ?? this.make();
  }

  giveBack(item: Item): void {
    this.items.push(item);
  }
}

function makeEvent(flags: number): Handle {
  return obtain("create an event", cuda().cuEventCreate, flags);
}

function retainContext(device: number): Handle {
  const { cuDevicePrimaryCtxRetain } = cuda();
  const { dlopen } = libc();
  rehearseDuring(() => {
    const result = new Words(8);
    dlopen.async(ASSEMBLER_LIBRARY, RTLD_LAZY, () => {});
    // The callback keeps the result's memory alive.
    cuDevicePrimaryCtxRetain.async(result.address, device, () => result);
    return () => result.get(0) !== 0;
  });
  // Waits for the other thread: the process must not exit while a library is loading.
  dlopen(ASSEMBLER_LIBRARY, RTLD_LAZY);
  return obtain("open the GPU", cuDevicePrimaryCtxRetain, device);
}

export class Context {
  readonly streams = new Spares(() =>
    obtain("create a stream", cuda().cuStreamCreate, STREAM_NON_BLOCKING),
  );
  readonly plainEvents = new Spares(() => makeEvent(EVENT_DISABLE_TIMING));
  readonly timedEvents = new Spares(() => makeEvent(0));
  /** After a kernel's fault the driver refuses all further work from the process. */
  loss: DeviceError | undefined = undefined;
  private readonly handle: Handle;
  /** Never recorded, so only a fault keeps it from having happened. */
  private readonly probe: Handle;
  private busyStreams = 0;
  private readonly disposals: (() => void)[] = [];

  constructor(device: number) {
    this.handle = retainContext(device);
    this.makeCurrent();
    this.probe = this.plainEvents.take();
  }

  /** Other GPUs and other libraries use this thread too, so each way into the device calls this. */
  makeCurrent(): void {
    cuda().cuCtxSetCurrent(this.handle);
  }

  /** As `makeCurrent`, for new work, which a lost GPU refuses. */
  enter(): void {
    if (this.loss) throw this.loss;
    this.makeCurrent();
  }

  /** Whether there is no more to wait for: the event has happened, or the GPU is lost. */
  hasPassed(event: Handle): boolean {
    if (this.loss) return true;
    const status = cuda().cuEventQuery(event);
    if (status === Status.notReady) return false;
    if (status !== Status.success) {
      const reason = `the GPU is lost until the process ends: ${describeStatus(status)}`;
      this.loss = new DeviceError("lost", reason);
    }
    return true;
  }

  /** A fault shows in whichever call comes next. This tells it from that call's own failure. */
  noticeLoss(): void {
    this.hasPassed(this.probe);
  }

  /** Runs work outside of any stream, and waits for it. */
  runAlone(enqueue: (stream: Handle) => void): void {
    const stream = this.streams.take();
    try {
      enqueue(stream);
      check(cuda().cuStreamSynchronize(stream), "copy to the GPU");
    } finally {
      this.streams.giveBack(stream);
    }
  }

  noteBusyStream(): void {
    this.busyStreams++;
  }

  noteIdleStream(): void {
    if (--this.busyStreams === 0) this.disposeNow();
  }

  /** Freeing memory or code blocks until every kernel has ended, so it waits for an idle GPU. */
  dispose(disposal: () => void): void {
    this.disposals.push(disposal);
    if (this.busyStreams === 0) this.disposeNow();
  }

  /** Tells whether there was anything to dispose of. */
  disposeNow(): boolean {
    if (this.disposals.length === 0) return false;
    this.makeCurrent();
    for (const disposal of this.disposals.splice(0)) disposal();
    return true;
  }
}
