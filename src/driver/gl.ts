/** The entry points of `Driver` for `cl_khr_gl_sharing`. A `name` of an object is OpenGL's. */
import type { Handle, List, Properties } from "../runtime/api-types.js";

type CreateFromTexture = (
  context: Handle,
  flags: number,
  target: number,
  level: number,
  name: number,
) => Handle;

type HandOver = (
  queue: Handle,
  mems: List<Handle>,
  waitList: List<Handle>,
  wantEvent: boolean,
) => Handle;

export interface GlCalls {
  getGLContextInfoKHR(properties: Properties, query: number, capacity?: number): Uint8Array;
  createFromGLBuffer(context: Handle, flags: number, name: number): Handle;
  createFromGLRenderbuffer(context: Handle, flags: number, name: number): Handle;
  createFromGLTexture: CreateFromTexture;
  createFromGLTexture2D: CreateFromTexture;
  createFromGLTexture3D: CreateFromTexture;
  getGLObjectInfo(mem: Handle): [type: number, name: number];
  /** This query alone is refused if C's caller wants neither the answer nor its size. */
  getGLTextureInfo(mem: Handle, query: number, capacity?: number, wantsSize?: boolean): Uint8Array;
  enqueueAcquireGLObjects: HandOver;
  enqueueReleaseGLObjects: HandOver;
}
