/** All that the runtime knows of OpenGL, which only the host program can call. */

/** What the properties of an OpenCL context say. Both handles are addresses in the host. */
export interface GlContextName {
  binding: "egl" | "glx";
  display: number;
  context: number;
}

/** A buffer, a renderbuffer, or one level of a texture or of a cube's face. */
export interface GlReference {
  target: number;
  name: number;
  level: number;
}

/** What OpenGL says of one. Whatever it does not have is 0. */
export interface GlFacts {
  /** For a buffer, in bytes. */
  width: number;
  /** The last axis of an array counts its layers. */
  height: number;
  depth: number;
  internalFormat: number;
  redBits: number;
  samples: number;
  border: number;
  baseLevel: number;
  maxLevel: number;
  immutableLevels: number;
  minFilter: number;
  /** Where a buffer texture's pixels are. */
  buffer: number;
  offset: number;
}

/** What a memory object stands for: a whole image, or `byteLength` bytes of a buffer from `offset`. */
export interface GlStore extends GlReference, GlFacts {
  byteLength: number;
  /** How an image's pixels lie in memory. */
  format?: number;
  type?: number;
}

export type GlDirection = "read" | "write";

/** The way to the objects of one share group. */
export interface GlLink {
  readonly isEs: boolean;
  /** Nothing if there is no such object. */
  describe(reference: GlReference): GlFacts | undefined;
  /**
   * Copies between the store and the host's memory, and calls `done` in a later turn. By then every
   * context of the group can see a write. It fails if the store's facts no longer hold.
   */
  copy(
    direction: GlDirection,
    store: GlStore,
    address: bigint,
    done: (failure?: string) => void,
  ): void;
  /** No copy may be under way. */
  close(): void;
}

/** Both throw `CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR` unless the name is that of a context. */
export interface GlHost {
  check(name: GlContextName): void;
  connect(name: GlContextName): GlLink;
}
