/**
 * What the server asks of OpenGL in the host. A request lies in the shared heap, and its answer is
 * written into it. The shim gets the numbers here as macros, and the fields as `struct gl_request`.
 */
import type { GlFacts } from "../runtime/gl/host.js";

/** Whether `context` is one of `display` under `binding`. */
export const GL_OPERATION_CHECK = 0;
/** The same, and sets `link`, `isEs` and `closer`, a function that takes the link. */
export const GL_OPERATION_OPEN = 1;
/** Sets the facts of the object that `link`, `target`, `name` and `level` give. */
export const GL_OPERATION_DESCRIBE = 2;
/** Each copies between such an object, which must still have the facts given, and `address`. */
export const GL_OPERATION_READ = 3;
export const GL_OPERATION_WRITE = 4;

export const GL_BINDING_EGL = 0;
export const GL_BINDING_GLX = 1;

// biome-ignore format: related fields share a line
export const GL_FACT_FIELDS = [
  "width", "height", "depth", "internalFormat", "redBits", "samples", "border",
  "baseLevel", "maxLevel", "immutableLevels", "minFilter", "buffer", "offset",
] as const satisfies (keyof GlFacts)[];

/** Each is a signed word. */
// biome-ignore format: related fields share a line
export const GL_REQUEST_FIELDS = [
  "operation",
  "binding", "display", "context", "link", "isEs", "closer",
  "target", "name", "level",
  "address", "byteLength", "format", "type",
  ...GL_FACT_FIELDS,
] as const;

/** After the fields comes the reason why the request failed, as a C string. It is empty if not. */
export const GL_FAILURE_BYTES = 256;
