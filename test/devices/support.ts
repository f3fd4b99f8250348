/** Devices to test. The native one's kernels are LLVM text, to keep the code generator out. */
import { launchLayout } from "../../src/compiler/cpu/launch.js";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { generateWasm } from "../../src/compiler/wasm/generate.js";
import { CpuDevice } from "../../src/devices/cpu/cpu-device.js";
import { systemAllocator } from "../../src/devices/cpu/memory.js";
import { readSettings } from "../../src/devices/cpu/settings.js";
import type {
  Command,
  Device,
  DeviceKernel,
  DeviceMemory,
  LaunchCommand,
  Outcome,
  Stream,
} from "../../src/devices/device.js";
import type { WasmHost } from "../../src/devices/wasm/host.js";
import { nodeHost } from "../../src/devices/wasm/node-host.js";
import { WasmDevice } from "../../src/devices/wasm/wasm-device.js";
import { buildModule } from "../support/interpret.js";
import { lackOfNative } from "../support/needs.js";

/** The body runs for each `%tile`, with the 8-byte arguments `%data` (a pointer) and `%value`. */
function tileKernel(body: string, declarations = "") {
  return `
    define void @weft_kernel(ptr %launch, i64 %first, i64 %end, ptr %scratch) nounwind {
    entry:
      %dataArgument = getelementptr i8, ptr %launch, i64 ${launchLayout.arguments}
      %data = load ptr, ptr %dataArgument
      %valueArgument = getelementptr i64, ptr %dataArgument, i64 1
      %value = load i64, ptr %valueArgument
      br label %top
    top:
      %tile = phi i64 [%first, %entry], [%next, %latch]
      %slot = getelementptr i64, ptr %data, i64 %tile
      ${body}
      br label %latch
    latch:
      %next = add i64 %tile, 1
      %more = icmp ult i64 %next, %end
      br i1 %more, label %top, label %exit
    exit:
      ret void
    }
    ${declarations}`;
}

export const kernels = {
  empty: tileKernel(""),
  /** data[tile] = data[tile] * 31 + value, which shows both a lost tile and a wrong order. */
  mix: tileKernel(`
    %old = load i64, ptr %slot
    %scaled = mul i64 %old, 31
    %new = add i64 %scaled, %value
    store i64 %new, ptr %slot`),
  /** Counts itself in data[0], and then waits until data[1] is set. */
  gate: tileKernel(`
    %count = atomicrmw add ptr %data, i64 1 seq_cst
    %flag = getelementptr i64, ptr %data, i64 1
    br label %wait
  wait:
    %open = load atomic i64, ptr %flag seq_cst, align 8
    %closed = icmp eq i64 %open, 0
    br i1 %closed, label %wait, label %passed
  passed:`),
  /** Writes the thread pointer, which tells threads apart. */
  thread: tileKernel(
    `%thread = call ptr @llvm.thread.pointer()
     store ptr %thread, ptr %slot`,
    "declare ptr @llvm.thread.pointer()",
  ),
  halve: tileKernel(`
    %old = load double, ptr %slot
    %new = fmul double %old, 0.5
    store double %new, ptr %slot`),
  /** Fills `value` bytes of scratch memory, and as many of a 12 MiB stack frame. */
  roomy: tileKernel(
    `%frame = alloca i8, i64 12582912
     call void @llvm.memset.p0.i64(ptr %frame, i8 1, i64 %value, i1 true)
     call void @llvm.memset.p0.i64(ptr %scratch, i8 1, i64 %value, i1 true)
     store ptr %scratch, ptr %slot`,
    "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
  ),
  /** Its text depends on the effort: it writes whether that was full. */
  effort: tileKernel("store i1 IS_FULL, ptr %slot"),
  stray: tileKernel("call i32 @getpid()", "declare i32 @getpid()"),
  unparsable: "define void @weft_kernel( {",
  invalid: "define void @weft_kernel() {\n %a = add i32 %b, 1\n %b = add i32 %a, 1\n ret void\n}",
};

export type KernelName = keyof typeof kernels;

/** It has a barrier, so a tile is a work-group. */
function moduleWith(name: string, flushSubnormals: boolean) {
  const module = parseModule(`
    func @entry(): void export {
    b0:
      barrier
      return
    }
    kernel @entry {"name":"${name}","args":[],"argumentBytes":16,"attributes":""}`);
  return { ...module, flushSubnormals };
}

export function openTestDevice(
  environment: Record<string, string> = {},
  allocator = systemAllocator,
) {
  const generated: string[] = [];
  const efforts: string[] = [];
  const settings = readSettings({ WEFTCL_CACHE_SIZE: "0", WEFTCL_THREADS: "2", ...environment });
  const device = CpuDevice.open(settings, allocator, (_module, { signature }, variant) => {
    generated.push(`${signature.name} ${variant.localSize ?? "general"}`);
    efforts.push(variant.effort);
    return {
      llvm: kernels[signature.name as KernelName].replace(
        "IS_FULL",
        `${variant.effort === "full"}`,
      ),
      passes: "early-cse",
      codegenLevel: 1,
      scratch: {
        localVariableBytes: 0,
        frameBytes: 0,
        framePerVector: false,
        lanes: 1,
        laneDimension: 0,
      },
    };
  });

  function load(name: KernelName, { flushSubnormals = false, identity = "" } = {}) {
    const module = moduleWith(name, flushSubnormals);
    const program = device.loadProgram(module, `${name} ${flushSubnormals} ${identity}`);
    return { program, kernel: program.kernel(name) };
  }

  return { device, generated, efforts, load, ...helpersFor(device) };
}

/** The twins of those kernels that both back ends can have. */
const wasmKernels: Record<string, string> = {
  empty: "barrier(CLK_GLOBAL_MEM_FENCE);",
  mix: "data[get_group_id(0)] = data[get_group_id(0)] * 31 + value;",
  gate: "barrier(CLK_GLOBAL_MEM_FENCE); atom_inc(data); while (atom_add(data + 1, 0) == 0);",
};

/** `load` takes a kernel's name, or the body of one with the same arguments. */
export function openWasmTestDevice(threads: number, host: Partial<WasmHost> = {}) {
  const device = WasmDevice.open({ ...nodeHost(threads), ...host }, generateWasm);

  function load(nameOrBody: string) {
    const body = wasmKernels[nameOrBody] ?? nameOrBody;
    const source = `kernel void test(global ulong *data, ulong value) { ${body} }`;
    const program = device.loadProgram(buildModule(source, { hasFma: false }));
    return { program, kernel: program.kernel("test") };
  }

  return { device, load, ...helpersFor(device) };
}

/** For the tests that hold on both CPU back ends. */
export const backends = [
  {
    name: "native",
    lack: lackOfNative,
    open: (threads: number) => openTestDevice({ WEFTCL_THREADS: `${threads}` }),
  },
  { name: "wasm", lack: () => undefined, open: openWasmTestDevice },
];

export type Backend = (typeof backends)[number];

function helpersFor(device: Device) {
  /** Zeroed. */
  function words(count: number) {
    const memory = device.allocate(8 * count);
    const { buffer, byteOffset } = memory.view(0, 8 * count).fill(0);
    return { memory, values: new BigUint64Array(buffer, byteOffset, count) };
  }

  /** Blocks for the outcome. */
  function run(command: Command, stream: Stream = device.createStream()) {
    let outcome: Outcome | undefined;
    stream.submit(command, (result) => {
      outcome = result;
    });
    while (!outcome) device.wait();
    return outcome as Outcome;
  }

  return { words, run };
}

export function launch(
  { kernel }: { kernel: DeviceKernel },
  groups: number,
  data?: DeviceMemory,
  value = 0,
  localSize = 1,
): LaunchCommand {
  return {
    kind: "launch",
    kernel,
    range: {
      workDim: 1,
      globalSize: [groups * localSize, 1, 1],
      globalOffset: [0, 0, 0],
      localSize: [localSize, 1, 1],
    },
    arguments: new Uint8Array(BigUint64Array.of(data?.address ?? 0n, BigInt(value)).buffer),
    localArgumentBytes: 0,
    memoryBytes: 0,
    namedBytes: 0,
  };
}

export function outcomeOf(stream: Stream, command: Command) {
  return new Promise<Outcome>((resolve) => stream.submit(command, resolve));
}

/** Lets the event loop turn until the condition holds. */
export async function until(condition: () => boolean) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 1));
}
