/** The devices that the libraries' tests run on, and what those tests share. */
import { createHash } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import {
  type ArrayType,
  ClError,
  type Context,
  type ContextOptions,
  createContext,
  type Device,
  type TypedArray,
} from "../../src/index.js";

export interface Target {
  name: "cpu" | "pocl" | "gpu";
  context: Context;
  /** A program takes seconds to build there, so a test should use few distinct ones. */
  buildsSlowly: boolean;
  hasDoubles: boolean;
}

const OPTIONS: Record<Target["name"], ContextOptions> = {
  cpu: {},
  pocl: { platform: "pocl" },
  gpu: { device: "gpu" },
};

/** `WEFTCL_TEST_TARGETS=cpu,gpu` keeps a run to those. */
const wanted = process.env.WEFTCL_TEST_TARGETS?.split(",") ?? Object.keys(OPTIONS);

/** The target, or why the machine has none. */
async function open(name: Target["name"]): Promise<Target | string> {
  try {
    const context = await createContext(OPTIONS[name]);
    afterAll(() => context.release());
    const hasDoubles = context.device.extensions.includes("cl_khr_fp64");
    return { name, context, buildsSlowly: name === "pocl", hasDoubles };
  } catch (error) {
    if (name === "cpu" || !(error instanceof ClError)) throw error;
    return `needs ${name === "gpu" ? "a GPU" : "the package pocl-opencl-icd"}: ${error.reason}`;
  }
}

/** Declares a suite once for each target. Await it at the top level of a test file. */
export async function onEachTarget(suite: (target: Target) => void): Promise<void> {
  for (const name of wanted as Target["name"][]) {
    const target = await open(name);
    if (typeof target === "string") test(name, ({ skip }) => skip(target));
    else describe(name, () => suite(target));
  }
}

/** Makes the library take the paths that it has for another kind of device. */
export function posingAs(context: Context, traits: Partial<Device>): Context {
  afterAll(() => context.release());
  const { device } = context;
  const posing = new Proxy(device, {
    get: (_, name) => (name in traits ? traits : device)[name],
  });
  return Object.defineProperty(context, "device", { value: posing });
}

/** The same bytes on every call. */
export function randomBits<Data extends TypedArray>(type: ArrayType<Data>, length: number): Data {
  const hash = createHash("shake128", { outputLength: length * type.BYTES_PER_ELEMENT });
  return new type(Uint8Array.from(hash.digest()).buffer, 0, length) as Data;
}

/** Like `toEqual`, which is slow on long arrays. */
export function expectSame(found: TypedArray, expected: TypedArray) {
  expect([found.constructor, found.length]).toEqual([expected.constructor, expected.length]);
  const index = expected.findIndex((value, i) => !Object.is(value, found[i]));
  expect(found[index], `element ${index}`).toBe(expected[index]);
}

/** Rows for `test.each` whose first column is a class's name. */
export const named = <Class extends { name: string }>(classes: Class[]) =>
  classes.map((each) => [each.name, each] as const);
