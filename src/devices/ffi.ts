/**
 * The one way to koffi, which calls native code. It is an optional dependency, and has no binary for
 * some systems, so it is loaded at its first use: whatever does not use it works without it.
 */
import { createRequire } from "node:module";
import type Koffi from "koffi";
import { DeviceError } from "./device.js";

let loaded: typeof Koffi | undefined;

/** Throws a `DeviceError` if it cannot be loaded. */
export function koffi(): typeof Koffi {
  loaded ??= load();
  return loaded;
}

function load(): typeof Koffi {
  try {
    return createRequire(import.meta.url)("koffi").default;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const state = code === "MODULE_NOT_FOUND" ? "is not installed" : `does not load (${message})`;
    throw new DeviceError("resources", `the package koffi ${state}`);
  }
}
