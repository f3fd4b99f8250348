/**
 * Runs the native back end's AArch64 code under qemu-user. Each launch is a static program of its
 * own: the kernel's object, linked with aarch64-start.s, on a file that holds all its memory.
 */
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import { launchLayout, scratchBytes, writeLaunchHeader } from "../../src/compiler/cpu/launch.js";
import { planLaunch } from "../../src/compiler/cpu/plan.js";
import { alignUp } from "../../src/compiler/ir/types.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { formatPrintfBuffer, resetPrintfBuffer } from "../../src/compiler/printf/format.js";
import { layoutProgramData } from "../../src/compiler/program-data.js";
import { compileNow } from "../../src/devices/cpu/llvm/compilation.js";
import { llvmInstallation } from "../../src/devices/cpu/llvm/library.js";
import { TRAILING_BYTES } from "../../src/devices/cpu/memory.js";
import { STACK_BYTES } from "../../src/devices/cpu/pool/layout.js";
import { levelTarget } from "../../src/devices/cpu/targets.js";
import { findKernel, packArguments, toNdRange } from "./interpret.js";
import { type KernelRunner, variantOfKind } from "./runner.js";

/** Above 4 GiB, so that a pointer that loses its upper half faults. */
const IMAGE_ADDRESS = 2 ** 40;
const header = { tiles: 0, scratch: 8, floatControl: 16, launch: 128 };
const FLUSH_TO_ZERO = 1n << 24n;
const PRINTF_BYTES = 2 ** 16;
const PLANNED_THREADS = 2;

/** The blocks of a launch's memory, one after another. */
class Image {
  private readonly blocks: { offset: number; bytes: Uint8Array }[] = [];
  private byteLength = 0;

  /** Gives the block's address. */
  add(bytes: Uint8Array, alignment = 128) {
    const offset = alignUp(this.byteLength, Math.max(alignment, 128));
    this.blocks.push({ offset, bytes });
    this.byteLength = offset + bytes.length + TRAILING_BYTES;
    return BigInt(IMAGE_ADDRESS + offset);
  }

  contents() {
    const whole = new Uint8Array(this.byteLength);
    for (const { offset, bytes } of this.blocks) whole.set(bytes, offset);
    return whole;
  }

  /** Copies each block back to the array that it came from. */
  update(whole: Uint8Array) {
    for (const { offset, bytes } of this.blocks) {
      bytes.set(whole.subarray(offset, offset + bytes.length));
    }
  }
}

function emulate(object: Uint8Array, image: Image) {
  const cwd = mkdtempSync(join(tmpdir(), "weftcl-aarch64-"));
  const imagePath = join(cwd, "image");
  writeFileSync(join(cwd, "kernel.o"), object);
  writeFileSync(imagePath, image.contents());
  const descriptor = openSync(imagePath, "r+");
  try {
    const start = join(import.meta.dirname, "aarch64-start.s");
    const symbol = `--defsym=IMAGE=${IMAGE_ADDRESS}`;
    execFileSync("aarch64-linux-gnu-as", [symbol, start, "-o", "start.o"], { cwd });
    const inputs = ["start.o", "kernel.o"];
    execFileSync("aarch64-linux-gnu-ld", [...inputs, "-z", "noexecstack", "-o", "kernel"], { cwd });
    // The oldest 64-bit core, which refuses any instruction beyond the base set.
    execFileSync("qemu-aarch64", ["-cpu", "cortex-a53", "-s", `${STACK_BYTES}`, "kernel"], {
      cwd,
      stdio: [descriptor, "inherit", "inherit"],
      timeout: 100_000,
    });
    image.update(readFileSync(imagePath));
  } finally {
    closeSync(descriptor);
    rmSync(cwd, { recursive: true });
  }
}

const run: KernelRunner["run"] = (module, name, size, args, kind = "full") => {
  const kernel = findKernel(module, name);
  const range = toNdRange(size);
  const image = new Image();
  const front = new Uint8Array(
    header.launch + launchLayout.arguments + kernel.signature.argumentBytes,
  );
  image.add(front);
  const packed = packArguments(kernel, args, (_, bytes) => image.add(bytes));

  const layout = layoutProgramData(module);
  const data = new Uint8Array(layout.size);
  const programData = image.add(data, layout.align);
  data.set(layout.bytesAt(programData));
  const printed = new Uint8Array(PRINTF_BYTES);
  resetPrintfBuffer(printed);
  const printfBuffer = image.add(printed);

  const llvm = llvmInstallation().load();
  const target = levelTarget("neon", llvm.version);
  const { variant, tiling } = planLaunch(
    kernelFacts(kernel),
    range,
    packed.arguments,
    PLANNED_THREADS,
    packed.memoryBytes,
  );
  const code = generateKernel(module, kernel, variantOfKind(variant, kind), target);
  const inputs = { ...packed, range, tiling, scratch: code.scratch, programData, printfBuffer };

  const view = new DataView(front.buffer);
  const [columns, rows, slices] = tiling.tileCount;
  view.setBigUint64(header.tiles, BigInt(columns * rows * slices), true);
  view.setBigUint64(header.scratch, image.add(new Uint8Array(scratchBytes(inputs))), true);
  view.setBigUint64(header.floatControl, module.flushSubnormals ? FLUSH_TO_ZERO : 0n, true);
  writeLaunchHeader(view, header.launch, inputs);
  front.set(packed.arguments, header.launch + launchLayout.arguments);

  emulate(compileNow(llvm, code, target, "object"), image);
  const dataFrom = (address: bigint) =>
    address < programData ? undefined : data.subarray(Number(address - programData));
  return new TextDecoder().decode(formatPrintfBuffer(printed, dataFrom));
};

/** Needs Linux, libLLVM, and the packages qemu-user and binutils-aarch64-linux-gnu. */
export const aarch64Runner: KernelRunner = { name: "AArch64 under qemu", hasFma: true, run };
