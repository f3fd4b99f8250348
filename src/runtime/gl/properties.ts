/** The properties by which an OpenCL context names an OpenGL context. */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { GlContextName } from "./host.js";

export const GL_PROPERTIES = [
  cl.CL_GL_CONTEXT_KHR,
  cl.CL_EGL_DISPLAY_KHR,
  cl.CL_GLX_DISPLAY_KHR,
  cl.CL_WGL_HDC_KHR,
  cl.CL_CGL_SHAREGROUP_KHR,
];

export function invalidShareGroup(reason: string): ClError {
  return new ClError(cl.CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, reason);
}

/** Nothing if they all have their default, which is 0. */
export function glContextIn(values: ReadonlyMap<number, number>): GlContextName | undefined {
  if (values.has(cl.CL_CONTEXT_INTEROP_USER_SYNC) && GL_PROPERTIES.some((key) => values.has(key))) {
    throw new ClError(cl.CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC excludes OpenGL");
  }
  const [context, egl, glx, wgl, cgl] = GL_PROPERTIES.map((key) => values.get(key));
  if (wgl || cgl) throw new ClError(cl.CL_INVALID_OPERATION, "only EGL and GLX contexts can share");
  if (egl && glx) {
    throw new ClError(cl.CL_INVALID_OPERATION, "there is both an EGL and a GLX display");
  }
  const display = egl || glx;
  if (!context && !display) return undefined;
  if (!context) throw invalidShareGroup("there is a display, but CL_GL_CONTEXT_KHR is null");
  if (!display) throw invalidShareGroup("there is an OpenGL context, but no EGL or GLX display");
  return { binding: egl ? "egl" : "glx", display, context };
}
