/** The kinds of OpenGL object that can be shared, and what each is to OpenCL. */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";
import * as gl from "./constants.js";
import type { GlFacts, GlLink, GlReference } from "./host.js";

export interface Target {
  noun: string;
  /** Its `cl_mem_object_type`. */
  memType: number;
  /** Its `cl_gl_object_type`. */
  objectType: number;
  /** How many of its axes halve from one level to the next. */
  shrinkingAxes: number;
}

function target(noun: string, memType: number, objectType: number, shrinkingAxes = 0): Target {
  return { noun, memType, objectType, shrinkingAxes };
}

export const CUBE_FACES = [0, 1, 2, 3, 4, 5].map(
  (face) => gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + face,
);

const CUBE_FACE = target("cube map", cl.CL_MEM_OBJECT_IMAGE2D, cl.CL_GL_OBJECT_TEXTURE2D, 2);

// biome-ignore format: one row to a line
export const TARGETS: Readonly<Record<number, Target>> = {
  [gl.GL_BUFFER]: target("buffer", cl.CL_MEM_OBJECT_BUFFER, cl.CL_GL_OBJECT_BUFFER),
  [gl.GL_RENDERBUFFER]: target("renderbuffer", cl.CL_MEM_OBJECT_IMAGE2D, cl.CL_GL_OBJECT_RENDERBUFFER),
  [gl.GL_TEXTURE_1D]: target("1D texture", cl.CL_MEM_OBJECT_IMAGE1D, cl.CL_GL_OBJECT_TEXTURE1D, 1),
  [gl.GL_TEXTURE_2D]: target("2D texture", cl.CL_MEM_OBJECT_IMAGE2D, cl.CL_GL_OBJECT_TEXTURE2D, 2),
  [gl.GL_TEXTURE_3D]: target("3D texture", cl.CL_MEM_OBJECT_IMAGE3D, cl.CL_GL_OBJECT_TEXTURE3D, 3),
  [gl.GL_TEXTURE_1D_ARRAY]: target("1D array texture", cl.CL_MEM_OBJECT_IMAGE1D_ARRAY, cl.CL_GL_OBJECT_TEXTURE1D_ARRAY, 1),
  [gl.GL_TEXTURE_2D_ARRAY]: target("2D array texture", cl.CL_MEM_OBJECT_IMAGE2D_ARRAY, cl.CL_GL_OBJECT_TEXTURE2D_ARRAY, 2),
  [gl.GL_TEXTURE_RECTANGLE]: target("rectangle texture", cl.CL_MEM_OBJECT_IMAGE2D, cl.CL_GL_OBJECT_TEXTURE2D),
  [gl.GL_TEXTURE_BUFFER]: target("buffer texture", cl.CL_MEM_OBJECT_IMAGE1D_BUFFER, cl.CL_GL_OBJECT_TEXTURE_BUFFER),
  ...Object.fromEntries(CUBE_FACES.map((face) => [face, CUBE_FACE])),
};

export function isTextureTarget(candidate: number): boolean {
  return candidate in TARGETS && candidate !== gl.GL_BUFFER && candidate !== gl.GL_RENDERBUFFER;
}

/** The calls of OpenCL 1.1 each take the targets of one `memType`. */
export function checkTextureTarget(candidate: number, memType: number | undefined): void {
  if (isTextureTarget(candidate) && (!memType || TARGETS[candidate].memType === memType)) return;
  throw new ClError(cl.CL_INVALID_VALUE, `${hex(candidate)} is no texture target of this call`);
}

export function nameOf(reference: GlReference): string {
  return `OpenGL's ${TARGETS[reference.target].noun} ${reference.name}`;
}

export function invalidObject(reason: string): ClError {
  return new ClError(cl.CL_INVALID_GL_OBJECT, reason);
}

export function describe(link: GlLink, reference: GlReference): GlFacts {
  const facts = link.describe(reference);
  if (facts) return facts;
  const { noun } = TARGETS[reference.target];
  throw invalidObject(`the OpenGL context has no ${noun} named ${reference.name}`);
}

/** The same for one that must have a store. */
export function describeDefined(link: GlLink, reference: GlReference): GlFacts {
  const facts = describe(link, reference);
  if (facts.width > 0 && (reference.target === gl.GL_BUFFER || facts.height * facts.depth > 0)) {
    return facts;
  }
  const level = isTextureTarget(reference.target) ? ` at level ${reference.level}` : "";
  throw invalidObject(`${nameOf(reference)} has no data${level}`);
}
