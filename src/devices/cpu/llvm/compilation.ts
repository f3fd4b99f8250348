/**
 * LLVM IR text to an object file or assembly.
 *
 * A compilation is a list of calls into LLVM, held in native memory. JavaScript can make the calls
 * itself, or a thread of the pool can, with no help from the event loop between them.
 */
import type { CpuTarget } from "../../../compiler/cpu/target.js";
import { DeviceError } from "../../device.js";
import { type Address, libc, Words } from "../native.js";
import { CALL_ARGUMENTS, callLayout } from "../pool/layout.js";
import type { Llvm, LlvmApi } from "./library.js";

export interface LlvmSource {
  llvm: string;
  /** A pipeline for `LLVMRunPasses`, or "" for none. */
  passes: string;
  codegenLevel: 0 | 1 | 2 | 3;
}

const fileTypes = { assembly: 0, object: 1 } as const;
const RETURN_STATUS = 2;

/**
 * On Linux, LLJIT maps code and its constants separately, perhaps gigabytes apart, which only the
 * large code model survives. On macOS it keeps them together.
 */
const addressing =
  process.platform === "darwin"
    ? { relocation: 2 /* PIC */, codeModel: 3 /* small */ }
    : { relocation: 1 /* static */, codeModel: 6 /* large */ };

/** Serves one compilation at a time. Its first use is slow, so it is kept for the next. */
interface Machine {
  handle: Address;
  dataLayout: Address;
}

const idleMachines = new Map<string, Machine[]>();
let passOptions: Address | undefined;

function createMachine(llvm: Llvm, target: CpuTarget, level: number): Machine {
  llvm.initializeBackEnd(target.architecture);
  const { api } = llvm;
  const [found, message] = [new BigUint64Array(1), new BigUint64Array(1)];
  if (api.LLVMGetTargetFromTriple(target.triple, found, message)) {
    throw new DeviceError("compilation", `LLVM: ${llvm.takeMessage(Number(message[0]))}`);
  }
  const handle = api.LLVMCreateTargetMachine(
    found[0],
    target.triple,
    target.cpu,
    target.features,
    level,
    addressing.relocation,
    addressing.codeModel,
  );
  return { handle, dataLayout: api.LLVMCreateTargetDataLayout(handle) };
}

/** Byte offsets of the words that the calls fill in. The list of calls follows them. */
const cells = { module: 0, message: 8, verdict: 16, output: 24, calls: 32 } as const;
const MAX_CALLS = 8;
const TEXT_OFFSET = cells.calls + MAX_CALLS * callLayout.size;

/** Which bits of a function's result tell of failure. */
const failureMasks = { void: 0, bool: 2 ** 32 - 1, error: -1 } as const;

/** Stands for the module, which the first call makes. */
const MODULE = "module";

interface Call {
  name: keyof LlvmApi;
  result: keyof typeof failureMasks;
  args: (number | typeof MODULE)[];
}

export class Compilation {
  private readonly memory: Words;
  private readonly machine: Machine;
  private readonly idleMachines: Machine[];
  private readonly context: Address;
  private readonly calls: Call[];

  constructor(
    private readonly llvm: Llvm,
    source: LlvmSource,
    target: CpuTarget,
    output: keyof typeof fileTypes,
  ) {
    const key = [target.triple, target.cpu, target.features, source.codegenLevel].join(" ");
    this.idleMachines = idleMachines.get(key) ?? [];
    idleMachines.set(key, this.idleMachines);
    this.machine = this.idleMachines.pop() ?? createMachine(llvm, target, source.codegenLevel);
    this.context = llvm.api.LLVMContextCreate();

    const text = Buffer.from(`${target.triple}\0${source.passes}\0`);
    this.memory = new Words(TEXT_OFFSET + text.length);
    this.memory.bytes.set(text, TEXT_OFFSET);
    const triple = this.memory.address + TEXT_OFFSET;
    const passes = source.passes ? triple + target.triple.length + 1 : undefined;
    this.calls = this.listCalls(source.llvm, triple, passes, fileTypes[output]);
  }

  private listCalls(
    text: string,
    triple: Address,
    passes: Address | undefined,
    fileType: number,
  ): Call[] {
    const { handle, dataLayout } = this.machine;
    const cell = (name: keyof typeof cells): Address => this.memory.address + cells[name];
    const buffer = this.llvm.createBuffer(Buffer.from(text));
    const calls: Call[] = [
      {
        name: "LLVMParseIRInContext",
        result: "bool",
        args: [this.context, buffer, cell("module"), cell("message")],
      },
      { name: "LLVMSetTarget", result: "void", args: [MODULE, triple] },
      { name: "LLVMSetModuleDataLayout", result: "void", args: [MODULE, dataLayout] },
      // Code generation would abort the process on invalid IR.
      { name: "LLVMVerifyModule", result: "bool", args: [MODULE, RETURN_STATUS, cell("verdict")] },
    ];
    if (passes) {
      passOptions ??= this.llvm.api.LLVMCreatePassBuilderOptions() as Address;
      calls.push({
        name: "LLVMRunPasses",
        result: "error",
        args: [MODULE, passes, handle, passOptions],
      });
    }
    calls.push({
      name: "LLVMTargetMachineEmitToMemoryBuffer",
      result: "bool",
      args: [handle, MODULE, fileType, cell("message"), cell("output")],
    });
    return calls;
  }

  /** Makes the calls on this thread. */
  run(): void {
    for (const [index, { name, args }] of this.calls.entries()) {
      const module = this.memory.get(cells.module);
      const failure = this.llvm.api[name](...args.map((arg) => (arg === MODULE ? module : arg)));
      if (failure) {
        this.memory.set(callOffset(index) + callLayout.failure, failure);
        return;
      }
    }
  }

  /** Writes the calls down for the pool's `runCalls`, and gives the address of the first. */
  encode(): Address {
    const { memory } = this;
    for (const [index, { name, result, args }] of this.calls.entries()) {
      const call = callOffset(index);
      memory.set(call + callLayout.function, this.llvm.symbol(name));
      memory.set(call + callLayout.failureMask, failureMasks[result]);
      for (let position = 0; position < CALL_ARGUMENTS; position++) {
        const arg = args[position] ?? 0;
        const value = call + callLayout.values + 8 * position;
        if (arg !== MODULE) memory.set(value, arg);
        const source = arg === MODULE ? cells.module : value;
        memory.set(call + callLayout.sources + 8 * position, memory.address + source);
      }
    }
    return memory.address + cells.calls;
  }

  /** Once the calls are made: frees what they used, and gives the output or throws. */
  finish(): Buffer {
    const { llvm, memory } = this;
    llvm.api.LLVMContextDispose(this.context);
    this.idleMachines.push(this.machine);
    const messages = [cells.message, cells.verdict]
      .map((cell) => memory.get(cell))
      .map((message) => (message === 0 ? "" : llvm.takeMessage(message)));
    for (const [index, { result }] of this.calls.entries()) {
      if (result === "error") llvm.check(memory.get(callOffset(index) + callLayout.failure));
    }
    const output = memory.get(cells.output);
    if (output === 0) throw new DeviceError("compilation", `LLVM: ${messages.join("").trim()}`);

    const bytes = Buffer.allocUnsafe(llvm.api.LLVMGetBufferSize(output));
    libc().memmove(bytes, llvm.api.LLVMGetBufferStart(output), bytes.length);
    llvm.api.LLVMDisposeMemoryBuffer(output);
    return bytes;
  }
}

function callOffset(index: number): number {
  return cells.calls + index * callLayout.size;
}

/** Compiles on this thread. */
export function compileNow(
  llvm: Llvm,
  source: LlvmSource,
  target: CpuTarget,
  output: keyof typeof fileTypes,
): Buffer {
  const compilation = new Compilation(llvm, source, target, output);
  compilation.run();
  return compilation.finish();
}
