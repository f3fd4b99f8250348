/**
 * Checks generated kernels over a range of seeds, by hand:
 *
 *     npx tsx test/generated/long-run.ts 0 5000 --on optimized avx2 pocl
 *     npx tsx test/generated/long-run.ts 1234 --on avx2 --variant full --shrink
 */
import { Command, Option } from "commander";
import { isCpuLevel } from "../../src/devices/cpu/targets.js";
import { createContext } from "../../src/index.js";
import { nativeRunner } from "../support/native.js";
import { type VariantKind, variantKinds } from "../support/runner.js";
import { openRunner } from "../support/runners.js";
import {
  findDifference,
  onDevice,
  onLevel,
  optimized,
  type Runner,
  runReference,
} from "./compare.js";
import { generateIdiom } from "./idioms.js";
import { type GeneratedKernel, generateKernel } from "./kernel.js";
import { render } from "./scope.js";
import { shrink } from "./shrink.js";

const command = new Command()
  .argument("<first>", "the first seed", Number)
  .argument("[last]", "the last seed; by default the first", Number)
  .option(
    "--on <targets...>",
    "'optimized' for the interpreter, CPU levels, 'wasm', 'aarch64', 'gpu', or names of platforms",
    ["optimized", "weftcl"],
  )
  .addOption(
    new Option("--variant <kind>", "for CPU levels; by default it varies").choices(variantKinds),
  )
  .option("--idioms", "small kernels in common styles, in place of large and tangled ones")
  .option("--shrink", "cut each failing kernel down, and print it")
  .option("--print", "print each kernel before it runs, for one that crashes or hangs")
  .parse();
const [first, last = first] = command.processedArgs as number[];
const options = command.opts<{
  on: string[];
  variant?: VariantKind;
  idioms?: boolean;
  shrink?: boolean;
  print?: boolean;
}>();

function describe(kernel: GeneratedKernel) {
  const scalars = Object.entries(kernel.makeArguments()).filter(
    ([, value]) => typeof value === "number",
  );
  const launch = { ...kernel.range, ...Object.fromEntries(scalars) };
  return `// ${JSON.stringify(launch)}\n${render(kernel.program)}`;
}

function firstLine(error: unknown) {
  const { message, cause } = error as Error;
  return [message, (cause as Error | undefined)?.message]
    .map((text) => text?.split("\n")[0])
    .join(" ");
}

/** Throws if the reference itself cannot be had. */
function failureOf(kernel: GeneratedKernel, runner: Runner, reference = runReference(kernel)) {
  return findDifference(kernel, reference, runner).catch((error) => `threw ${firstLine(error)}`);
}

/** A wrong result must stay a wrong result, and an error an error. */
async function shrinkFailure(kernel: GeneratedKernel, runner: Runner, failure: string) {
  await shrink(kernel.program, async () => {
    try {
      const now = await failureOf(kernel, runner);
      return now?.startsWith("threw") === failure.startsWith("threw");
    } catch {
      // The statement declared something that is still used.
      return false;
    }
  });
  console.log(`${describe(kernel)}// ${await failureOf(kernel, runner)}`);
}

async function runnerFor(target: string) {
  if (target === "optimized") return optimized;
  if (isCpuLevel(target)) return onLevel(nativeRunner(target), options.variant);
  if (["wasm", "aarch64", "gpu"].includes(target)) {
    return onLevel(openRunner(target), options.variant);
  }
  return onDevice(await createContext({ platform: target }));
}

const runners = new Map<string, Runner>();
for (const target of options.on) runners.set(target, await runnerFor(target));

const generate = options.idioms ? generateIdiom : generateKernel;
let failures = 0;
for (let seed = first; seed <= last; seed++) {
  const kernel = generate(seed);
  if (options.print) console.log(`// seed ${seed}\n${describe(kernel)}`);
  try {
    const reference = runReference(kernel);
    for (const [name, runner] of runners) {
      const failure = await failureOf(kernel, runner, reference);
      if (!failure) continue;
      failures++;
      console.log(`seed ${seed} on ${name}: ${failure}`);
      if (options.shrink) await shrinkFailure(generate(seed), runner, failure);
    }
  } catch (error) {
    failures++;
    console.log(`seed ${seed} has no reference: ${firstLine(error)}`);
  }
  if (seed % 100 === 99) console.error(`up to seed ${seed}: ${failures} failures`);
}
console.log(`${last - first + 1} kernels, ${failures} failures`);
process.exitCode = failures > 0 ? 1 : 0;
