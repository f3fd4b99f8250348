/** Runs OpenCL C on the reference interpreter. */
import { bytesOf, SCALAR_ARRAYS } from "../../src/api/arrays.js";
import { build } from "../../src/compiler/compile.js";
import type { NdRange, Triple } from "../../src/compiler/cpu/launch.js";
import { interpretKernel } from "../../src/compiler/ir/interpreter.js";
import type { Kernel, Module } from "../../src/compiler/ir/ir.js";
import { Memory } from "../../src/compiler/ir/memory.js";
import { alignUp } from "../../src/compiler/ir/types.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { formatPrintfBuffer, resetPrintfBuffer } from "../../src/compiler/printf/format.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import type { KernelArgument, ScalarName } from "../../src/compiler/signature.js";
import { extensions, languageFeatures } from "../../src/runtime/capabilities.js";

/**
 * A buffer is a typed array, which the kernel changes in place, or `null`. A value is a number, a
 * bigint, a vector's components, or a typed array of its bytes. An image is its pixels and its
 * descriptor, whose `data` field is filled in here.
 */
export type Argument =
  | ArrayBufferView
  | null
  | number
  | bigint
  | (number | bigint)[]
  | { localBytes: number }
  | { pixels: ArrayBufferView; descriptor: Uint8Array };

export type Range = number | { global: number[]; local?: number[]; offset?: number[] };

export interface Settings {
  /** Build options. */
  options?: string;
  /** Whether the target has FMA, so that `mad` fuses. True by default. */
  hasFma?: boolean;
  subGroupWidth?: number;
}

const environment = {
  readInclude: () => undefined,
  extensions: extensions.map(({ name }) => name),
  features: languageFeatures.map(({ name }) => name),
};

function encode(scalar: ScalarName, values: (number | bigint)[]) {
  const array = new SCALAR_ARRAYS[scalar](values.length);
  const isLong = scalar === "long" || scalar === "ulong";
  for (const [i, value] of values.entries()) array[i] = isLong ? BigInt(value) : Number(value);
  return array;
}

/** Fills a kernel's argument block. `addressOf` places a buffer in the device's memory. */
export function packArguments(
  kernel: Kernel,
  args: Argument[],
  addressOf: (name: string, bytes: Uint8Array) => bigint,
) {
  const { signature } = kernel;
  if (args.length !== signature.args.length) {
    throw new Error(`'${signature.name}' takes ${signature.args.length} arguments`);
  }
  const block = new Uint8Array(signature.argumentBytes);
  let localArgumentBytes = 0;

  function contents(param: KernelArgument, arg: Argument): ArrayBufferView {
    if (ArrayBuffer.isView(arg)) {
      return param.kind === "buffer" ? encode("ulong", [addressOf(param.name, bytesOf(arg))]) : arg;
    }
    if (arg === null) return encode("ulong", [0]);
    if (typeof arg === "object" && "localBytes" in arg) {
      const offset = localArgumentBytes;
      localArgumentBytes = alignUp(offset, 128) + arg.localBytes;
      return encode("ulong", [alignUp(offset, 128)]);
    }
    if (typeof arg === "object" && "pixels" in arg) {
      const descriptor = arg.descriptor.slice();
      descriptor.set(bytesOf(encode("ulong", [addressOf(param.name, bytesOf(arg.pixels))])));
      return descriptor;
    }
    if (param.kind === "sampler") return encode("uint", [arg].flat());
    if (param.kind === "value" && "scalar" in param.type) {
      return encode(param.type.scalar, [arg].flat());
    }
    throw new Error(`argument '${param.name}' cannot be ${arg}`);
  }

  for (const [index, param] of signature.args.entries()) {
    block.set(bytesOf(contents(param, args[index])), param.offset);
  }
  const memoryBytes = args
    .map((arg) => (arg && typeof arg === "object" && "pixels" in arg ? arg.pixels : arg))
    .reduce((sum: number, arg) => sum + (ArrayBuffer.isView(arg) ? arg.byteLength : 0), 0);
  return { arguments: block, localArgumentBytes, memoryBytes };
}

export function toNdRange(range: Range): NdRange {
  const { global, local, offset = [] } = typeof range === "number" ? { global: [range] } : range;
  const padded = (sizes: number[], filler: number) =>
    [0, 1, 2].map((dimension) => sizes[dimension] ?? filler) as Triple;
  return {
    workDim: global.length,
    globalSize: padded(global, 1),
    globalOffset: padded(offset, 0),
    localSize: local && padded(local, 1),
  };
}

/** Builds, links and verifies. Throws the build's diagnostics if it fails. */
export function buildModule(text: string, { options = "", hasFma = true }: Settings = {}): Module {
  const { module, diagnostics } = build(
    { name: "test.cl", text },
    parseBuildOptions(options, "build"),
    { ...environment, hasFma },
  );
  if (!module) throw new Error(renderDiagnostics(diagnostics));
  verifyModule(module);
  return module;
}

export function findKernel(module: Module, name: string): Kernel {
  const kernel = module.kernels.find(({ signature }) => signature.name === name);
  if (!kernel) throw new Error(`there is no kernel '${name}'`);
  return kernel;
}

/** Runs a kernel, from source or from a linked module. Gives what it printed. */
export function interpret(
  program: string | Module,
  kernelName: string,
  range: Range,
  args: Argument[],
  settings: Settings = {},
): string {
  const module = typeof program === "string" ? buildModule(program, settings) : program;
  const kernel = findKernel(module, kernelName);
  const memory = new Memory();
  const printfBuffer = new Uint8Array(1 << 16);
  resetPrintfBuffer(printfBuffer);
  interpretKernel(module, kernel, {
    range: toNdRange(range),
    memory,
    ...packArguments(kernel, args, (name, bytes) => memory.map(`'${name}'`, bytes)),
    printfBuffer,
    fusesMad: settings.hasFma ?? true,
    subGroupWidth: settings.subGroupWidth,
  });
  const printed = formatPrintfBuffer(printfBuffer, (address) => memory.bytesFrom(address));
  return new TextDecoder().decode(printed);
}
