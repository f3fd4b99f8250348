/**
 * The OpenGL object behind a memory object. They are two copies: an acquire fetches OpenGL's bytes,
 * and a release gives them back if OpenCL may have changed them.
 */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { type InfoTable, int32 } from "../info.js";
import type { Progress } from "../queue/progress.js";
import type { GlReference, GlStore } from "./host.js";
import { nameOf } from "./targets.js";

/** The time from the call that acquires an object to the call that releases it. */
export interface Lease {
  mayBeWritten: boolean;
  /** The copy from OpenGL, once an acquire has had its turn. */
  arrival?: Progress;
}

export class SharedObject {
  lease: Lease | undefined = undefined;

  constructor(
    /** As the application named it. A buffer texture's store is another object. */
    readonly reference: GlReference,
    readonly store: GlStore,
  ) {}

  /** For each command that uses the bytes. Outside a lease it would meet stale ones, in silence. */
  noteUse(isWrite: boolean): void {
    if (!this.lease) {
      throw new ClError(
        cl.CL_INVALID_OPERATION,
        `${nameOf(this.reference)} is not acquired; call clEnqueueAcquireGLObjects first`,
      );
    }
    this.lease.mayBeWritten ||= isWrite;
  }
}

export const textureInfo: InfoTable<GlReference> = {
  [cl.CL_GL_TEXTURE_TARGET]: ({ target }) => int32(target),
  [cl.CL_GL_MIPMAP_LEVEL]: ({ level }) => int32(level),
};
