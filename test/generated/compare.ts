/** Runs a generated kernel in several ways, and compares each with the interpreter on unoptimized IR. */
import type { Module } from "../../src/compiler/ir/ir.js";
import type { Arguments, Context } from "../../src/index.js";
import { optimizeModule } from "../support/canonical-form.js";
import { type Argument, buildModule, interpret } from "../support/interpret.js";
import { type KernelRunner, type VariantKind, variantKinds } from "../support/runner.js";
import { type GeneratedKernel, KERNEL_NAME, type Launch } from "./kernel.js";
import { render } from "./scope.js";

type Buffers = Record<string, Argument>;

export interface Reference {
  source: string;
  module: Module;
  /** The arguments after the run. */
  expected: Buffers;
}

/** Runs the kernel on `args`, which it changes in place. */
export type Runner = (reference: Reference, range: Launch, args: Buffers) => Promise<void>;

export function runReference(kernel: GeneratedKernel): Reference {
  const source = render(kernel.program);
  const module = buildModule(source);
  const expected = kernel.makeArguments();
  interpret(module, KERNEL_NAME, kernel.range, Object.values(expected));
  return { source, module, expected };
}

export const optimized: Runner = async ({ module }, range, args) => {
  interpret(optimizeModule(module), KERNEL_NAME, range, Object.values(args));
};

/** The source picks the kind of variant, so that a failing kernel fails again. */
export function onLevel(runner: KernelRunner, wanted?: VariantKind): Runner {
  return async ({ module, source }, range, args) => {
    const kind = wanted ?? variantKinds[source.length % variantKinds.length];
    runner.run(module, KERNEL_NAME, range, Object.values(args), kind);
  };
}

export function onDevice(context: Context): Runner {
  return async ({ source }, range, args) => {
    const program = await context.build(source);
    try {
      await program.kernel(KERNEL_NAME).run(args as Arguments, range);
    } finally {
      program.release();
    }
  };
}

/** Describes the first element that differs from the reference's, if one does. */
export async function findDifference(kernel: GeneratedKernel, reference: Reference, run: Runner) {
  const args = kernel.makeArguments();
  await run(reference, kernel.range, args);
  for (const [name, buffer] of Object.entries(args)) {
    if (!ArrayBuffer.isView(buffer)) continue;
    const [actual, expected] = [buffer, reference.expected[name]] as Float64Array[];
    const at = actual.findIndex((value, i) => !Object.is(value, expected[i]));
    if (at >= 0) return `${name}[${at}] is ${actual[at]}, not ${expected[at]}`;
  }
  return undefined;
}
