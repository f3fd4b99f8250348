/** The entry points for buffers, images, pipes and samplers. */

import type { Handle, ImageDescription } from "../../runtime/api-types.js";
import { checkRoom, notNull } from "../../runtime/checks.js";
import * as cl from "../../runtime/constants.js";
import { Context } from "../../runtime/context.js";
import { ClError } from "../../runtime/error.js";
import { ClBuffer, createBuffer, createSubBuffer } from "../../runtime/memory/buffer.js";
import { ClImage, createImage, findImageFormats, imageInfo } from "../../runtime/memory/image.js";
import { MemObject, memInfo } from "../../runtime/memory/mem-object.js";
import { ClPipe, createPipe, pipeInfo } from "../../runtime/memory/pipe.js";
import {
  createSampler,
  createSamplerWithProperties,
  Sampler,
  samplerInfo,
} from "../../runtime/memory/sampler.js";
import type { Platform } from "../../runtime/platform.js";
import type { MemoryCalls } from "../driver.js";
import type { Present } from "./absent-calls.js";
import { infoCall } from "./calls.js";

const PLAIN_IMAGE = {
  depth: 0,
  arraySize: 0,
  slicePitch: 0,
  mipLevels: 0,
  samples: 0,
  memObject: 0,
};

export function memoryCalls({ registry }: Platform): Present<MemoryCalls> {
  const context = (handle: Handle): Context => registry.resolve(Context, handle);
  const mem = (handle: Handle): MemObject => registry.resolve(MemObject, handle);
  const image: MemoryCalls["createImage"] = (owner, flags, format, description, host) =>
    createImage(context(owner), null, flags, format, description, host).handle;
  return {
    createBuffer: (owner, flags, size, host) =>
      createBuffer(context(owner), null, flags, size, host).handle,
    createBufferWithProperties: (owner, properties, flags, size, host) =>
      createBuffer(context(owner), properties, flags, size, host).handle,
    createSubBuffer: (buffer, flags, createType, region) =>
      createSubBuffer(registry.resolve(ClBuffer, buffer), flags, createType, region).handle,
    createImage: image,
    createImageWithProperties: (owner, properties, flags, format, description, host) =>
      createImage(context(owner), properties, flags, format, description, host).handle,
    createImage2D(owner, flags, format, width, height, rowPitch, host) {
      const type = cl.CL_MEM_OBJECT_IMAGE2D;
      const description: ImageDescription = { ...PLAIN_IMAGE, type, width, height, rowPitch };
      return withoutDescription(() => image(owner, flags, format, description, host));
    },
    createImage3D(owner, flags, format, width, height, depth, rowPitch, slicePitch, host) {
      const sizes = { width, height, depth, rowPitch, slicePitch };
      const description = { ...PLAIN_IMAGE, type: cl.CL_MEM_OBJECT_IMAGE3D, ...sizes };
      if (depth === 1) throw new ClError(cl.CL_INVALID_IMAGE_SIZE, "the depth must be over 1");
      return withoutDescription(() => image(owner, flags, format, description, host));
    },
    createPipe: (owner, flags, packetSize, maxPackets, properties) =>
      createPipe(context(owner), flags, packetSize, maxPackets, properties).handle,
    retainMemObject: (handle) => mem(handle).retain(),
    releaseMemObject: (handle) => mem(handle).release(),
    getSupportedImageFormats(owner, flags, type, room) {
      context(owner);
      checkRoom(room);
      return findImageFormats(flags, type);
    },
    getMemObjectInfo: infoCall(registry, MemObject, memInfo),
    getImageInfo: infoCall(registry, ClImage, imageInfo),
    getPipeInfo: infoCall(registry, ClPipe, pipeInfo),
    setMemObjectDestructorCallback(handle, callback) {
      mem(handle).destructorCallbacks.push(notNull(callback, "the callback"));
    },
    createSampler: (owner, normalized, addressing, filter) =>
      createSampler(context(owner), { normalized: Number(normalized), addressing, filter }).handle,
    createSamplerWithProperties: (owner, properties) =>
      createSamplerWithProperties(context(owner), properties).handle,
    retainSampler: (handle) => registry.resolve(Sampler, handle).retain(),
    releaseSampler: (handle) => registry.resolve(Sampler, handle).release(),
    getSamplerInfo: infoCall(registry, Sampler, samplerInfo),
  };
}

/** The calls of OpenCL 1.1 have no description to blame for a wrong pitch. */
function withoutDescription(create: () => Handle): Handle {
  try {
    return create();
  } catch (error) {
    if (!(error instanceof ClError) || error.code !== cl.CL_INVALID_IMAGE_DESCRIPTOR) throw error;
    throw new ClError(cl.CL_INVALID_IMAGE_SIZE, error.reason);
  }
}
