/**
 * `cl_khr_gl_sharing`: the OpenGL objects that a context can reach. Only a host with OpenGL imports
 * this file, so the rest of the runtime knows it by its types.
 */
import type { ImageDescription } from "../api-types.js";
import { checkFlags } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import { ClError } from "../error.js";
import { answerInfo } from "../info.js";
import { createBuffer } from "../memory/buffer.js";
import { checkMemFlags, KERNEL_ACCESS } from "../memory/flags.js";
import { imageOfShape } from "../memory/image.js";
import { checkShape } from "../memory/image-shape.js";
import type { MemObject } from "../memory/mem-object.js";
import { pixelBytes } from "../memory/pixel.js";
import type { Order } from "../queue/command.js";
import type { Queue } from "../queue/queue.js";
import * as gl from "./constants.js";
import { sharedFormat } from "./formats.js";
import { acquire, release, type SharedPair } from "./handover.js";
import type { GlContextName, GlFacts, GlHost, GlLink, GlReference, GlStore } from "./host.js";
import { SharedObject, textureInfo } from "./shared-object.js";
import {
  checkTextureTarget,
  describeDefined,
  invalidObject,
  isTextureTarget,
  nameOf,
  TARGETS,
} from "./targets.js";
import { describeTexture } from "./textures.js";

export interface GlSharing {
  /** Both refuse a name that is no context's. */
  check(name: GlContextName): void;
  join(name: GlContextName): ShareGroup;
}

export function glSharing(host: GlHost): GlSharing {
  return { check: (name) => host.check(name), join: (name) => new ShareGroup(host.connect(name)) };
}

function checkAccess(flags: number): void {
  checkFlags(flags, KERNEL_ACCESS, "memory flags");
  checkMemFlags(flags);
}

function descriptionOf(type: number, { width, height, depth }: GlFacts): ImageDescription {
  const arraySize = type === cl.CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth;
  const plain = { rowPitch: 0, slicePitch: 0, mipLevels: 0, samples: 0, memObject: 0 };
  return { type, width, height, depth, arraySize, ...plain };
}

function share(mem: MemObject, reference: GlReference, store: Omit<GlStore, "byteLength">): void {
  mem.backing.storage.glObject = new SharedObject(reference, { ...store, byteLength: mem.size });
}

/** An object made from a part of a shared one has its storage, but no OpenGL object of its own. */
function objectOf({ backing: { parent, storage } }: MemObject): SharedObject {
  if (storage.glObject && !parent) return storage.glObject;
  throw invalidObject("the memory object was not made from an OpenGL object");
}

function resolveShared(queue: Queue, mems: readonly MemObject[]): SharedPair[] {
  return [...new Set(mems)].map((mem) => {
    const object = objectOf(mem);
    queue.context.checkOwns(mem, "memory object");
    return { mem, object };
  });
}

export class ShareGroup {
  constructor(private readonly link: GlLink) {}

  createBuffer(context: Context, flags: number, name: number): MemObject {
    checkAccess(flags);
    const reference = { target: gl.GL_BUFFER, name, level: 0 };
    const facts = describeDefined(this.link, reference);
    const buffer = createBuffer(context, null, flags, facts.width, null);
    share(buffer, reference, { ...reference, ...facts });
    return buffer;
  }

  createRenderbuffer(context: Context, flags: number, name: number): MemObject {
    checkAccess(flags);
    const reference = { target: gl.GL_RENDERBUFFER, name, level: 0 };
    const facts = describeDefined(this.link, reference);
    if (facts.samples > 0) {
      throw new ClError(cl.CL_INVALID_OPERATION, `${nameOf(reference)} is multisampled`);
    }
    return this.createImage(context, flags, reference, facts);
  }

  /** `memType` is the only type of image that the caller takes, if it has one. */
  createTexture(
    context: Context,
    flags: number,
    texture: GlReference,
    memType?: number,
  ): MemObject {
    checkAccess(flags);
    checkTextureTarget(texture.target, memType);
    return this.createImage(context, flags, texture, describeTexture(this.link, texture));
  }

  private createImage(
    context: Context,
    flags: number,
    reference: GlReference,
    facts: GlFacts,
  ): MemObject {
    const { image: format, ...layout } = sharedFormat(facts);
    const description = descriptionOf(TARGETS[reference.target].memType, facts);
    const shape = checkShape(description, pixelBytes(format));
    const store =
      reference.target === gl.GL_TEXTURE_BUFFER
        ? this.bufferBehind(facts)
        : { ...reference, ...facts, ...layout };
    const image = imageOfShape(context, flags, [], format, shape, undefined);
    share(image, reference, store);
    return image;
  }

  private bufferBehind({ buffer, offset }: GlFacts): Omit<GlStore, "byteLength"> {
    const reference = { target: gl.GL_BUFFER, name: buffer, level: 0 };
    return { ...reference, ...describeDefined(this.link, reference), offset };
  }

  acquire(queue: Queue, mems: readonly MemObject[]): Order {
    return acquire(this.link, queue, resolveShared(queue, mems));
  }

  release(queue: Queue, mems: readonly MemObject[]): Order {
    return release(this.link, queue, resolveShared(queue, mems));
  }

  objectInfo(mem: MemObject): [type: number, name: number] {
    const { target, name } = objectOf(mem).reference;
    return [TARGETS[target].objectType, name];
  }

  textureInfo(mem: MemObject, name: number, capacity: number | undefined): Uint8Array {
    const { reference } = objectOf(mem);
    if (!isTextureTarget(reference.target))
      throw invalidObject(`${nameOf(reference)} is no texture`);
    return answerInfo(textureInfo, reference, name, capacity);
  }

  leave(): void {
    this.link.close();
  }
}
