import { afterAll } from "vitest";
import { type ContextOptions, createContext } from "../../src/index.js";

/** Set WEFTCL_TEST_PLATFORM to run the portable tests on an installed driver instead. */
export const platform = process.env.WEFTCL_TEST_PLATFORM;
export const isOwnPlatform = platform === undefined;

/** A context that lasts for the calling test file. */
export async function sharedContext(options: ContextOptions = {}) {
  const context = await createContext({ platform, ...options });
  afterAll(() => context.release());
  return context;
}

export const iota = (length: number) => Int32Array.from({ length }, (_, index) => index);
