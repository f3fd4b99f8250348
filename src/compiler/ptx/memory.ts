/** Loads, stores and atomics in PTX. */
import { type Address, accessSize, splitAddress } from "../analysis/memory.js";
import type { Access, Atomic, Inst, Value } from "../ir/ir.js";
import type { AtomicOp } from "../ir/ops.js";
import { type AddressSpace, bitWidth, spaceOf } from "../ir/types.js";
import { launchLayout } from "./launch.js";
import { type PtxText, registerBits } from "./text.js";

/** The kernel's parameter. */
export const LAUNCH_BLOCK = "launch";

/**
 * A `__local` or `__private` pointer is this far above its address, since a variable's address must
 * not be null. Shared memory may start at 0, and so does an array that the assembler keeps in
 * registers. An access takes it off again with its constant offset.
 */
export const POINTER_BIAS = 2 ** 16;

const MAX_FOLDED_OFFSET = 2 ** 30;

const stateSpaces: Record<AddressSpace, string> = {
  private: ".local",
  local: ".shared",
  global: ".global",
  constant: ".global",
  generic: "",
};

/** Without their widths. */
const atomicInstructions: Record<AtomicOp, string> = {
  add: "add.u",
  sub: "add.u",
  and: "and.b",
  or: "or.b",
  xor: "xor.b",
  smin: "min.s",
  smax: "max.s",
  umin: "min.u",
  umax: "max.u",
  xchg: "exch.b",
  cmpxchg: "cas.b",
};

export function isArgumentBlock(value: Value): boolean {
  return value.op === "launch" && value.value === "arguments";
}

/** A pointer as a register and the constant that an instruction adds to it. */
export function foldAddress(pointer: Value): Address {
  const address = splitAddress(pointer);
  return Math.abs(address.offset) < MAX_FOLDED_OFFSET ? address : { base: pointer, offset: 0 };
}

function dataType(bytes: number): string {
  return bytes < 4 ? `u${8 * bytes}` : `b${8 * bytes}`;
}

export class MemoryWriter {
  constructor(
    private readonly text: PtxText,
    private readonly readOnly: Set<Inst>,
    /** The argument block's address is a value, so a constant pointer need not be to global memory. */
    private readonly argumentsEscape: boolean,
  ) {}

  /** One access, or the parts of a vector. */
  access(parts: Access[]): void {
    const { text } = this;
    const [first] = parts;
    const size = accessSize(first);
    if (parts.length === 1 && first.align < size) {
      if (first.op === "load") this.loadInPieces(first);
      else this.storeInPieces(first);
      return;
    }
    const registers = parts.map((part) => {
      if (part.op === "store") return text.register(part.args[1]);
      text.define(part, text.newRegister(part.type));
      return text.register(part);
    });
    const isVector = parts.length > 1;
    const instruction = `${this.opcode(first)}${isVector ? `.v${parts.length}` : ""}.${dataType(size)}`;
    const data = isVector ? `{${registers.join(", ")}}` : registers[0];
    const address = this.address(first.args[0]);
    if (first.op === "load") text.emit(instruction, data, address);
    else text.emit(instruction, address, data);
  }

  atomic(inst: Atomic): void {
    const { text } = this;
    const { operation, type } = inst;
    const [pointer, ...values] = inst.args;
    const bits = bitWidth(type);
    const operands = values.map((value) => text.register(value));
    if (operation === "sub") operands[0] = text.compute(type, `neg.s${bits}`, operands[0]);
    const space = stateSpaces[spaceOf(pointer.type)];
    const instruction = `atom${space}.${atomicInstructions[operation]}${bits}`;
    text.define(inst, text.compute(type, instruction, this.address(pointer), ...operands));
  }

  /** The hardware faults on an address that is not a multiple of the access's size. */
  private loadInPieces(load: Access): void {
    const { text } = this;
    const { type, align } = load;
    const bits = registerBits(type);
    const instruction = `${this.opcode(load)}.u${8 * align}`;
    const piece = (at: number): string =>
      text.compute(type, instruction, this.address(load.args[0], at));
    let whole = piece(0);
    for (let at = align; at < accessSize(load); at += align) {
      const shifted = text.compute(type, `shl.b${bits}`, piece(at), 8 * at);
      whole = text.compute(type, `or.b${bits}`, whole, shifted);
    }
    text.define(load, whole);
  }

  private storeInPieces(store: Access): void {
    const { text } = this;
    const [pointer, value] = store.args;
    const { type } = value;
    const whole = text.register(value);
    for (let at = 0; at < accessSize(store); at += store.align) {
      const piece = text.compute(type, `shr.b${registerBits(type)}`, whole, 8 * at);
      text.emit(`${this.opcode(store)}.u${8 * store.align}`, this.address(pointer, at), piece);
    }
  }

  private opcode(access: Access): string {
    const [pointer] = access.args;
    const space = spaceOf(pointer.type);
    if (isArgumentBlock(foldAddress(pointer).base)) return "ld.param";
    if (space === "constant" && access.op === "load") {
      return this.argumentsEscape ? "ld" : "ld.global.nc";
    }
    if (this.readOnly.has(access)) return "ld.global.nc";
    const volatile = access.volatile && space !== "private" ? ".volatile" : "";
    return `${access.op === "load" ? "ld" : "st"}${volatile}${stateSpaces[space]}`;
  }

  private address(pointer: Value, bytesOn = 0): string {
    const { base, offset } = foldAddress(pointer);
    if (isArgumentBlock(base)) {
      return `[${LAUNCH_BLOCK}+${launchLayout.arguments + offset + bytesOn}]`;
    }
    const isBiased = pointer.type === "ptr.local" || pointer.type === "ptr.private";
    const total = offset + bytesOn - (isBiased ? POINTER_BIAS : 0);
    return `[${this.text.register(base)}${total === 0 ? "" : `+${total}`}]`;
  }
}
