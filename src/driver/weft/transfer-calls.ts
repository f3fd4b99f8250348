/** The entry points that enqueue reads, writes, copies and fills. */
import type { Handle } from "../../runtime/api-types.js";
import * as cl from "../../runtime/constants.js";
import { checkExtent, rectangle } from "../../runtime/memory/box.js";
import { ClBuffer } from "../../runtime/memory/buffer.js";
import { ClImage } from "../../runtime/memory/image.js";
import {
  bufferArea,
  bufferRange,
  checkSameFormat,
  copy,
  copyRectangle,
  fillBuffer,
  fillImage,
  imageArea,
  pixelsInBuffer,
  read,
  write,
} from "../../runtime/memory/transfers.js";
import type { Registry } from "../../runtime/object.js";
import type { CommandCalls } from "../commands.js";
import { enqueue } from "./calls.js";

type TransferName = keyof CommandCalls & `enqueue${"Read" | "Write" | "Copy" | "Fill"}${string}`;

export type TransferCalls = Pick<CommandCalls, TransferName>;

type ImageTransferCalls = Pick<CommandCalls, TransferName & `${string}Image${string}`>;

/** A read and a write take the same parameters. */
type Direction = typeof read | typeof write;

export function transferCalls(registry: Registry): TransferCalls {
  return { ...bufferTransferCalls(registry), ...imageTransferCalls(registry) };
}

function rangeCall(
  registry: Registry,
  direction: Direction,
  type: number,
): CommandCalls["enqueueReadBuffer"] {
  return (queueHandle, buffer, offset, size, host, waitList, wantEvent) =>
    enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
      const area = bufferRange(queue, registry.resolve(ClBuffer, buffer), offset, size);
      return direction(queue, type, area, host);
    });
}

function rectangleCall(
  registry: Registry,
  direction: Direction,
  type: number,
): CommandCalls["enqueueReadBufferRect"] {
  return (queueHandle, handle, origin, hostOrigin, region, ...rest) => {
    const [rowPitch, slicePitch, hostRowPitch, hostSlicePitch, host, waitList, wantEvent] = rest;
    return enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
      const buffer = registry.resolve(ClBuffer, handle);
      const box = checkExtent(region);
      const area = bufferArea(queue, buffer, rectangle(origin, box, rowPitch, slicePitch), box);
      const hostPlace = rectangle(hostOrigin, box, hostRowPitch, hostSlicePitch);
      return direction(queue, type, area, host, hostPlace);
    });
  };
}

function imageCall(
  registry: Registry,
  direction: Direction,
  type: number,
): CommandCalls["enqueueReadImage"] {
  return (queueHandle, handle, origin, region, rowPitch, slicePitch, host, waitList, wantEvent) =>
    enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
      const image = registry.resolve(ClImage, handle);
      const area = imageArea(queue, image, origin, region);
      return direction(queue, type, area, host, image.hostPlace(area.box, rowPitch, slicePitch));
    });
}

function bufferTransferCalls(registry: Registry): Omit<TransferCalls, keyof ImageTransferCalls> {
  const buffer = (handle: Handle): ClBuffer => registry.resolve(ClBuffer, handle);
  return {
    enqueueReadBuffer: rangeCall(registry, read, cl.CL_COMMAND_READ_BUFFER),
    enqueueWriteBuffer: rangeCall(registry, write, cl.CL_COMMAND_WRITE_BUFFER),
    enqueueReadBufferRect: rectangleCall(registry, read, cl.CL_COMMAND_READ_BUFFER_RECT),
    enqueueWriteBufferRect: rectangleCall(registry, write, cl.CL_COMMAND_WRITE_BUFFER_RECT),
    enqueueFillBuffer: (queueHandle, to, pattern, patternSize, offset, size, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) =>
        fillBuffer(queue, bufferRange(queue, buffer(to), offset, size), pattern, patternSize),
      ),
    enqueueCopyBuffer: (queueHandle, from, to, fromOffset, toOffset, size, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const source = bufferRange(queue, buffer(from), fromOffset, size);
        const target = bufferRange(queue, buffer(to), toOffset, size);
        return copy(queue, cl.CL_COMMAND_COPY_BUFFER, source, target);
      }),
    enqueueCopyBufferRect(queueHandle, from, to, fromOrigin, toOrigin, region, ...rest) {
      const [fromRowPitch, fromSlicePitch, toRowPitch, toSlicePitch, waitList, wantEvent] = rest;
      return enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const [source, target] = [buffer(from), buffer(to)];
        const box = checkExtent(region);
        return copyRectangle(
          queue,
          bufferArea(queue, source, rectangle(fromOrigin, box, fromRowPitch, fromSlicePitch), box),
          bufferArea(queue, target, rectangle(toOrigin, box, toRowPitch, toSlicePitch), box),
        );
      });
    },
  };
}

function imageTransferCalls(registry: Registry): ImageTransferCalls {
  const buffer = (handle: Handle): ClBuffer => registry.resolve(ClBuffer, handle);
  const image = (handle: Handle): ClImage => registry.resolve(ClImage, handle);
  return {
    enqueueReadImage: imageCall(registry, read, cl.CL_COMMAND_READ_IMAGE),
    enqueueWriteImage: imageCall(registry, write, cl.CL_COMMAND_WRITE_IMAGE),
    enqueueFillImage: (queueHandle, to, color, origin, region, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) =>
        fillImage(queue, image(to), color, origin, region),
      ),
    enqueueCopyImage: (queueHandle, from, to, fromOrigin, toOrigin, region, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        checkSameFormat(image(from), image(to));
        const source = imageArea(queue, image(from), fromOrigin, region);
        const target = imageArea(queue, image(to), toOrigin, region);
        return copy(queue, cl.CL_COMMAND_COPY_IMAGE, source, target);
      }),
    enqueueCopyImageToBuffer: (
      queueHandle,
      from,
      to,
      origin,
      region,
      offset,
      waitList,
      wantEvent,
    ) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const source = imageArea(queue, image(from), origin, region);
        const target = pixelsInBuffer(queue, buffer(to), offset, source);
        return copy(queue, cl.CL_COMMAND_COPY_IMAGE_TO_BUFFER, source, target);
      }),
    enqueueCopyBufferToImage: (
      queueHandle,
      from,
      to,
      offset,
      origin,
      region,
      waitList,
      wantEvent,
    ) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const target = imageArea(queue, image(to), origin, region);
        const source = pixelsInBuffer(queue, buffer(from), offset, target);
        return copy(queue, cl.CL_COMMAND_COPY_BUFFER_TO_IMAGE, source, target);
      }),
  };
}
