/**
 * The entry points of `Driver` that enqueue a command. None blocks. Each gives its event if
 * `wantEvent` is true, which the caller then releases, and 0 otherwise.
 */
import type { HostMemory } from "../devices/device.js";
import type { Handle, List, Mapping, NativeKernel, Sizes } from "../runtime/api-types.js";

export interface CommandCalls {
  enqueueReadBuffer(
    queue: Handle,
    buffer: Handle,
    offset: number,
    size: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueWriteBuffer(
    queue: Handle,
    buffer: Handle,
    offset: number,
    size: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueReadBufferRect(
    queue: Handle,
    buffer: Handle,
    bufferOrigin: Sizes,
    hostOrigin: Sizes,
    region: Sizes,
    bufferRowPitch: number,
    bufferSlicePitch: number,
    hostRowPitch: number,
    hostSlicePitch: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueWriteBufferRect(
    queue: Handle,
    buffer: Handle,
    bufferOrigin: Sizes,
    hostOrigin: Sizes,
    region: Sizes,
    bufferRowPitch: number,
    bufferSlicePitch: number,
    hostRowPitch: number,
    hostSlicePitch: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  /** `pattern` has `patternSize` bytes, unless that is more than any pattern can have. */
  enqueueFillBuffer(
    queue: Handle,
    buffer: Handle,
    pattern: Uint8Array | null,
    patternSize: number,
    offset: number,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueCopyBuffer(
    queue: Handle,
    from: Handle,
    to: Handle,
    fromOffset: number,
    toOffset: number,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueCopyBufferRect(
    queue: Handle,
    from: Handle,
    to: Handle,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    fromRowPitch: number,
    fromSlicePitch: number,
    toRowPitch: number,
    toSlicePitch: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueReadImage(
    queue: Handle,
    image: Handle,
    origin: Sizes,
    region: Sizes,
    rowPitch: number,
    slicePitch: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueWriteImage(
    queue: Handle,
    image: Handle,
    origin: Sizes,
    region: Sizes,
    rowPitch: number,
    slicePitch: number,
    host: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  /** The colour has 16 bytes: four floats, ints or uints. */
  enqueueFillImage(
    queue: Handle,
    image: Handle,
    color: Uint8Array | null,
    origin: Sizes,
    region: Sizes,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueCopyImage(
    queue: Handle,
    from: Handle,
    to: Handle,
    fromOrigin: Sizes,
    toOrigin: Sizes,
    region: Sizes,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueCopyImageToBuffer(
    queue: Handle,
    image: Handle,
    buffer: Handle,
    origin: Sizes,
    region: Sizes,
    offset: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueCopyBufferToImage(
    queue: Handle,
    buffer: Handle,
    image: Handle,
    offset: number,
    origin: Sizes,
    region: Sizes,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    flags: number,
    offset: number,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Mapping;
  /** The two flags tell whether C's pointers for the pitches are not null. */
  enqueueMapImage(
    queue: Handle,
    image: Handle,
    flags: number,
    origin: Sizes,
    region: Sizes,
    wantRowPitch: boolean,
    wantSlicePitch: boolean,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Mapping;
  enqueueUnmapMemObject(
    queue: Handle,
    mem: Handle,
    mapped: HostMemory | null,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueMigrateMemObjects(
    queue: Handle,
    mems: List<Handle>,
    flags: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    dimensions: number,
    globalOffset: Sizes,
    globalSize: Sizes,
    localSize: Sizes,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueTask(queue: Handle, kernel: Handle, waitList: List<Handle>, wantEvent: boolean): Handle;
  /** `memOffsets` gives the place in `args` of each buffer's address. */
  enqueueNativeKernel(
    queue: Handle,
    run: NativeKernel | null,
    args: Uint8Array | null,
    argsSize: number,
    mems: List<Handle>,
    memOffsets: List<number>,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueMarkerWithWaitList(queue: Handle, waitList: List<Handle>, wantEvent: boolean): Handle;
  enqueueBarrierWithWaitList(queue: Handle, waitList: List<Handle>, wantEvent: boolean): Handle;
  enqueueMarker(queue: Handle, wantEvent: boolean): Handle;
  enqueueWaitForEvents(queue: Handle, events: List<Handle>): void;
  enqueueBarrier(queue: Handle): void;
  enqueueSVMFree(
    queue: Handle,
    addresses: List<bigint>,
    free: (() => void | Promise<void>) | undefined,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueSVMMemcpy(
    queue: Handle,
    to: bigint,
    from: bigint,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueSVMMemFill(
    queue: Handle,
    address: bigint,
    pattern: Uint8Array | null,
    patternSize: number,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueSVMMap(
    queue: Handle,
    flags: number,
    address: bigint,
    size: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueSVMUnmap(
    queue: Handle,
    address: bigint,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
  enqueueSVMMigrateMem(
    queue: Handle,
    addresses: List<bigint>,
    sizes: Sizes,
    flags: number,
    waitList: List<Handle>,
    wantEvent: boolean,
  ): Handle;
}
