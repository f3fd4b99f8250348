/** Writes functions as a module in WebAssembly's binary format. */
import { CompileLimitError } from "../limits.js";
import type { Instruction, WasmFunction } from "./code.js";
import { allocateLocals } from "./locals.js";
import { MAX_PAGES } from "./memory-map.js";
import { opcode, type ValueType } from "./opcodes.js";

/** Of one function, in every engine: the limits of WebAssembly's JavaScript interface. */
const MAX_LOCALS = 50_000;
const MAX_BODY_BYTES = 7_654_321;

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const sections = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const typeCodes = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };
const FUNCTION_TYPE = 0x60;
const NO_RESULT = 0x40;
const kinds = { function: 0, memory: 2 };
const limitFlags = { unshared: 1, shared: 3 };

class Bytes {
  private buffer = new Uint8Array(256);
  length = 0;

  get written(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  byte(value: number): void {
    if (this.length === this.buffer.length) this.reserve(1);
    this.buffer[this.length++] = value;
  }

  bytes(values: ArrayLike<number>): void {
    this.reserve(values.length);
    this.buffer.set(values, this.length);
    this.length += values.length;
  }

  unsigned(value: number): void {
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.byte(rest | 0x80);
    this.byte(rest);
  }

  signed(value: bigint): void {
    let rest = value;
    for (; rest > 63n || rest < -64n; rest >>= 7n) this.byte(Number(rest & 0x7fn) | 0x80);
    this.byte(Number(rest & 0x7fn));
  }

  littleEndian(bits: bigint, size: number): void {
    for (let shift = 0; shift < 8 * size; shift += 32) {
      const word = Number(BigInt.asUintN(32, bits >> BigInt(shift)));
      for (let bit = 0; bit < 32; bit += 8) this.byte(word >>> bit);
    }
  }

  sized(values: Uint8Array): void {
    this.unsigned(values.length);
    this.bytes(values);
  }

  name(text: string): void {
    this.sized(new TextEncoder().encode(text));
  }

  vector<T>(items: T[], write: (item: T, index: number) => void): void {
    this.unsigned(items.length);
    items.forEach(write);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.buffer);
    this.buffer = larger;
  }
}

function writeConstant(out: Bytes, type: ValueType, bits: bigint): void {
  const width = Number(type.slice(1));
  if (type[0] === "i") out.signed(BigInt.asIntN(width, bits));
  else out.littleEndian(bits, width / 8);
}

function writeInstruction(out: Bytes, instruction: Instruction, functions: WasmFunction[]): void {
  const { op, immediates, tee } = instruction;
  const { local, bits, offset = 0, indices, callee } = immediates;
  if (op.prefix === undefined) {
    out.byte(op.code);
  } else {
    out.byte(op.prefix);
    out.unsigned(op.code);
  }
  if (local) out.unsigned(local.index);
  else if (bits !== undefined) writeConstant(out, op.type, bits);
  else if (callee) out.unsigned(functions.indexOf(callee));
  else if (op.name === "block" || op.name === "loop" || op.name === "if") out.byte(NO_RESULT);
  else if (op.name === "atomic.fence") out.byte(0);
  else if (op.accessBytes) {
    // Only atomics are held to their stated alignment, and theirs must be the natural one.
    out.byte(op.name.includes("atomic") ? Math.log2(op.accessBytes) : 0);
    out.unsigned(offset);
  }
  if (indices) {
    if (op.name === "br_table") out.unsigned(indices.length - 1);
    for (const index of indices) out.unsigned(index);
  }
  if (tee) {
    out.byte(opcode("local.tee").code);
    out.unsigned(tee.index);
  }
}

function checkLimit(kernelName: string, count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new CompileLimitError(
    `kernel '${kernelName}' needs ${count} ${what} of WebAssembly; the limit is ${limit}`,
  );
}

function encodeBody(fn: WasmFunction, { functions, kernelName }: WasmModule): Uint8Array {
  const out = new Bytes();
  const locals = allocateLocals(fn);
  checkLimit(kernelName, fn.params.length + locals.length, MAX_LOCALS, "locals");
  out.vector(locals, (type) => {
    out.unsigned(1);
    out.byte(typeCodes[type]);
  });
  for (const instruction of fn.instructions) writeInstruction(out, instruction, functions);
  out.byte(opcode("end").code);
  checkLimit(kernelName, out.length, MAX_BODY_BYTES, "bytes");
  return out.written;
}

export interface WasmModule {
  kernelName: string;
  sharedMemory: boolean;
  /** The first is exported under its name. */
  functions: WasmFunction[];
}

/** Throws `CompileLimitError` for a function that engines would refuse as too large. */
export function encodeModule(module: WasmModule): Uint8Array<ArrayBuffer> {
  const { functions, sharedMemory } = module;
  const binary = new Bytes();
  binary.bytes(HEADER);
  const section = <T>(id: number, items: T[], write: (out: Bytes, item: T) => void): void => {
    const out = new Bytes();
    out.vector(items, (item) => write(out, item));
    binary.byte(id);
    binary.sized(out.written);
  };
  section(sections.type, functions, (out, { params, result }) => {
    out.byte(FUNCTION_TYPE);
    out.vector(params, ({ type }) => out.byte(typeCodes[type]));
    out.vector(result ? [result] : [], (type) => out.byte(typeCodes[type]));
  });
  section(sections.import, ["memory"], (out, name) => {
    out.name("env");
    out.name(name);
    out.bytes([kinds.memory, limitFlags[sharedMemory ? "shared" : "unshared"], 0]);
    out.unsigned(MAX_PAGES);
  });
  section(sections.function, functions, (out, fn) => out.unsigned(functions.indexOf(fn)));
  section(sections.export, [functions[0]], (out, { name }) => {
    out.name(name);
    out.bytes([kinds.function, 0]);
  });
  section(sections.code, functions, (out, fn) => out.sized(encodeBody(fn, module)));
  return binary.written.slice();
}
