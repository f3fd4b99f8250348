/** The devices that the libraries' tests run on. */
import { afterAll, describe, test } from "vitest";
import { ClError, type Context, type ContextOptions, createContext } from "../../src/index.js";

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
