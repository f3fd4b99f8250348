/** The entry points of `cl_khr_gl_sharing`. Where the host has no OpenGL, no context shares. */
import type { Handle, Properties } from "../../runtime/api-types.js";
import { checkList } from "../../runtime/checks.js";
import * as cl from "../../runtime/constants.js";
import { Context, checkContextProperties } from "../../runtime/context.js";
import { ClError } from "../../runtime/error.js";
import { invalidShareGroup } from "../../runtime/gl/properties.js";
import type { ShareGroup } from "../../runtime/gl/share-group.js";
import { answerInfo, handles, type InfoTable } from "../../runtime/info.js";
import { MemObject } from "../../runtime/memory/mem-object.js";
import type { Platform } from "../../runtime/platform.js";
import { emptyOrder } from "../../runtime/queue/queue.js";
import type { GlCalls } from "../gl.js";
import { enqueue } from "./calls.js";

/** Every device shares by copies through the host, so the default one serves as well as any. */
const glContextInfo: InfoTable<Platform> = {
  [cl.CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR]: (platform) =>
    handles(...platform.findDevices(cl.CL_DEVICE_TYPE_DEFAULT)),
  [cl.CL_DEVICES_FOR_GL_CONTEXT_KHR]: (platform) =>
    handles(...platform.findDevices(cl.CL_DEVICE_TYPE_ALL)),
};

function groupOf({ shareGroup }: Context, code: number = cl.CL_INVALID_CONTEXT): ShareGroup {
  if (shareGroup) return shareGroup;
  throw new ClError(code, "the context was not created from an OpenGL context");
}

function checkGlContext(platform: Platform, properties: Properties): void {
  const name = checkContextProperties(platform, properties, cl.CL_INVALID_VALUE);
  if (!name) throw invalidShareGroup("the properties name no OpenGL context");
  platform.environment.gl?.check(name);
}

export function glCalls(platform: Platform): GlCalls {
  const { registry } = platform;
  const create = (
    handle: Handle,
    make: (group: ShareGroup, owner: Context) => MemObject,
  ): Handle => {
    const context = registry.resolve(Context, handle);
    return make(groupOf(context), context).handle;
  };
  const texture =
    (memType?: number): GlCalls["createFromGLTexture"] =>
    (handle, flags, target, level, name) =>
      create(handle, (group, owner) =>
        group.createTexture(owner, flags, { target, name, level }, memType),
      );
  const handOver =
    (verb: "acquire" | "release", type: number): GlCalls["enqueueAcquireGLObjects"] =>
    (queueHandle, list, waitList, wantEvent) =>
      enqueue(registry, queueHandle, waitList, wantEvent, (queue) => {
        const given = checkList(list, "memory objects");
        if (given.length === 0) return emptyOrder(type);
        const mems = given.map((mem) => registry.resolve(MemObject, mem));
        return groupOf(queue.context)[verb](queue, mems);
      });
  return {
    getGLContextInfoKHR(properties, name, capacity) {
      checkGlContext(platform, properties);
      return answerInfo(glContextInfo, platform, name, capacity);
    },
    createFromGLBuffer: (handle, flags, name) =>
      create(handle, (group, owner) => group.createBuffer(owner, flags, name)),
    createFromGLRenderbuffer: (handle, flags, name) =>
      create(handle, (group, owner) => group.createRenderbuffer(owner, flags, name)),
    createFromGLTexture: texture(),
    createFromGLTexture2D: texture(cl.CL_MEM_OBJECT_IMAGE2D),
    createFromGLTexture3D: texture(cl.CL_MEM_OBJECT_IMAGE3D),
    getGLObjectInfo(handle) {
      const mem = registry.resolve(MemObject, handle);
      return groupOf(mem.context, cl.CL_INVALID_GL_OBJECT).objectInfo(mem);
    },
    getGLTextureInfo(handle, name, capacity, wantsSize) {
      const mem = registry.resolve(MemObject, handle);
      const answer = groupOf(mem.context, cl.CL_INVALID_GL_OBJECT).textureInfo(mem, name, capacity);
      if (capacity !== undefined || wantsSize !== false) return answer;
      throw new ClError(cl.CL_INVALID_VALUE, "there is room for neither the answer nor its size");
    },
    enqueueAcquireGLObjects: handOver("acquire", cl.CL_COMMAND_ACQUIRE_GL_OBJECTS),
    enqueueReleaseGLObjects: handOver("release", cl.CL_COMMAND_RELEASE_GL_OBJECTS),
  };
}
