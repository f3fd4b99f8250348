/** The entry points that enqueue launches, maps, migrations, markers and barriers. */
import type { Handle, List, Mapping } from "../../runtime/api-types.js";
import { checkList, invalidValue, nonEmpty, notNull } from "../../runtime/checks.js";
import * as cl from "../../runtime/constants.js";
import { ClBuffer } from "../../runtime/memory/buffer.js";
import { ClImage } from "../../runtime/memory/image.js";
import { map, unmap } from "../../runtime/memory/maps.js";
import { MemObject } from "../../runtime/memory/mem-object.js";
import { bufferRange, imageArea, migrate } from "../../runtime/memory/transfers.js";
import type { Registry } from "../../runtime/object.js";
import { ClKernel } from "../../runtime/program/kernel.js";
import { launch, launchNative, toRange } from "../../runtime/program/launch.js";
import { emptyOrder, Queue } from "../../runtime/queue/queue.js";
import type { CommandCalls } from "../commands.js";
import type { Present } from "./absent-calls.js";
import { enqueue, resolveAll } from "./calls.js";
import type { TransferCalls } from "./transfer-calls.js";

type Calls<Name extends string> = Pick<Present<CommandCalls>, keyof Present<CommandCalls> & Name>;

export function commandCalls(registry: Registry): Omit<Present<CommandCalls>, keyof TransferCalls> {
  return { ...launchCalls(registry), ...mapCalls(registry), ...fenceCalls(registry) };
}

function launchCalls(registry: Registry): Calls<`${string}${"Kernel" | "Task"}`> {
  return {
    enqueueNDRangeKernel: (queueHandle, handle, workDim, offset, global, local, waits, wantEvent) =>
      enqueue(registry, queueHandle, waits, wantEvent, (queue) => {
        const kernel = registry.resolve(ClKernel, handle);
        const range = toRange(workDim, offset, global, local);
        return launch(queue, cl.CL_COMMAND_NDRANGE_KERNEL, kernel, range);
      }),
    enqueueTask: (queueHandle, handle, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const kernel = registry.resolve(ClKernel, handle);
        return launch(queue, cl.CL_COMMAND_TASK, kernel, toRange(1, null, [1], [1]));
      }),
    enqueueNativeKernel: (queueHandle, run, args, argsSize, mems, offsets, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) =>
        launchNative(queue, {
          run: notNull(run, "the function"),
          args,
          argsSize,
          offsets: checkList(offsets, "places of buffers"),
          buffers: checkList(mems, "buffers").map((mem) => registry.resolve(ClBuffer, mem)),
        }),
      ),
  };
}

function mapCalls(registry: Registry): Calls<`enqueue${"Map" | "Unmap" | "Migrate"}${string}`> {
  return {
    enqueueMapBuffer(queueHandle, handle, flags, offset, size, waitList, wantEvent): Mapping {
      const queue = registry.resolve(Queue, queueHandle);
      const events = queue.resolveWaitList(waitList);
      const area = bufferRange(queue, registry.resolve(ClBuffer, handle), offset, size);
      const { memory, order } = map(queue, cl.CL_COMMAND_MAP_BUFFER, area, flags);
      return { memory, rowPitch: 0, slicePitch: 0, event: queue.enqueue(order, events, wantEvent) };
    },
    enqueueMapImage(queueHandle, handle, flags, origin, region, ...rest): Mapping {
      const [wantRowPitch, wantSlicePitch, waitList, wantEvent] = rest;
      const queue = registry.resolve(Queue, queueHandle);
      const events = queue.resolveWaitList(waitList);
      const image = registry.resolve(ClImage, handle);
      const area = imageArea(queue, image, origin, region);
      const pitches = { rowPitch: image.shape.rowPitch, slicePitch: image.reportedSlicePitch };
      if (!wantRowPitch || (pitches.slicePitch !== 0 && !wantSlicePitch)) {
        throw invalidValue("there is no room for a pitch that the mapping needs");
      }
      const { memory, order } = map(queue, cl.CL_COMMAND_MAP_IMAGE, area, flags);
      return { memory, ...pitches, event: queue.enqueue(order, events, wantEvent) };
    },
    enqueueUnmapMemObject: (queueHandle, mem, mapped, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) =>
        unmap(queue, registry.resolve(MemObject, mem), mapped),
      ),
    enqueueMigrateMemObjects: (queueHandle, mems, flags, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) =>
        migrate(queue, resolveAll(registry, MemObject, mems), flags),
      ),
  };
}

function fenceCalls(registry: Registry): Calls<`enqueue${"Marker" | "Barrier" | "Wait"}${string}`> {
  const fence =
    (type: number) =>
    (queue: Handle, waitList: List<Handle>, wantEvent: boolean): Handle =>
      enqueue(registry, queue, waitList, wantEvent, () => emptyOrder(type));
  const marker = fence(cl.CL_COMMAND_MARKER);
  const barrier = fence(cl.CL_COMMAND_BARRIER);
  return {
    enqueueMarkerWithWaitList: marker,
    enqueueBarrierWithWaitList: barrier,
    enqueueMarker(queue, wantEvent) {
      registry.resolve(Queue, queue);
      if (!wantEvent) throw invalidValue("there is no room for the marker's event");
      return marker(queue, [], true);
    },
    enqueueBarrier: (queue) => void barrier(queue, [], false),
    enqueueWaitForEvents(queueHandle, handles) {
      const queue = registry.resolve(Queue, queueHandle);
      const events = queue.resolveWaitList(nonEmpty(handles, "events"), cl.CL_INVALID_EVENT);
      queue.enqueue(emptyOrder(cl.CL_COMMAND_BARRIER), events, false);
    },
  };
}
