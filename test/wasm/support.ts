/** Runs lane code as WebAssembly in this process, with no device. */
import { byteSize, type Type } from "../../src/compiler/ir/types.js";
import { LaneBuilder } from "../../src/compiler/spmd/lane-builder.js";
import { orderBlocks } from "../../src/compiler/spmd/lane-cleanup.js";
import { type Operand, register } from "../../src/compiler/spmd/lane-ir.js";
import { encodeModule } from "../../src/compiler/wasm/encode.js";
import { LOW_MARGIN, MAX_PAGES } from "../../src/compiler/wasm/memory-map.js";
import { writeWasm } from "../../src/compiler/wasm/writer.js";

const SCRATCH = LOW_MARGIN;
/** Where the tests' own bytes start. */
export const DATA = SCRATCH + 4096;

const memories = [false, true].map(
  (shared) => new WebAssembly.Memory({ initial: 32, maximum: MAX_PAGES, shared }),
);

/** Values of one type, as their bits. */
export class Cells {
  private readonly bytes: Uint8Array;

  constructor(sharedMemory = true) {
    this.bytes = new Uint8Array(memories[Number(sharedMemory)].buffer);
  }

  write(type: Type, address: number, values: bigint[]) {
    const size = byteSize(type);
    values.forEach((value, index) => {
      for (let i = 0; i < size; i++) {
        this.bytes[address + index * size + i] = Number((value >> BigInt(8 * i)) & 0xffn);
      }
    });
  }

  read(type: Type, address: number, count: number) {
    const size = byteSize(type);
    return Array.from({ length: count }, (_, index) =>
      this.bytes
        .subarray(address + index * size, address + (index + 1) * size)
        .reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n),
    );
  }
}

/** `write` gets a global pointer and an `i64`, which are the arguments of the function given back. */
export function compile(
  lanes: number,
  write: (builder: LaneBuilder, pointer: Operand, number: Operand) => void,
  sharedMemory = true,
) {
  const builder = new LaneBuilder();
  const entry = builder.block;
  const params = (["ptr.global", "i64", "i64", "ptr.local"] as const).map((type) =>
    register(type, false),
  );
  write(builder, params[0], params[1]);
  const functions = writeWasm({ lanes, params, blocks: orderBlocks(entry, true) }, sharedMemory);
  const module = new WebAssembly.Module(encodeModule({ kernelName: "k", sharedMemory, functions }));
  const env = { memory: memories[Number(sharedMemory)] };
  const run = new WebAssembly.Instance(module, { env }).exports.weft_kernel as CallableFunction;
  return (pointer = DATA, number = 0) => run(pointer, number, 0, SCRATCH);
}

/** A condition is kept in memory as an `i32`. */
export function storedType(type: Type): Type {
  return type === "i1" ? "i32" : type;
}

export function loadValue(builder: LaneBuilder, type: Type, wide: boolean, address: Operand) {
  return builder.cast("trunc", builder.load(storedType(type), wide, address, "ordinary"), type);
}

export function storeValue(builder: LaneBuilder, address: Operand, value: Operand) {
  builder.store(address, builder.cast("zext", value, storedType(value.type)));
}

/** A seeded source of bits (SplitMix64). */
export function randomBits(seed: number) {
  let state = BigInt(seed);
  return (width: number) => {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    let mixed = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return BigInt.asUintN(width, mixed ^ (mixed >> 31n));
  };
}
