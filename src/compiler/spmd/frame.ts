/** The memory of one vector of work-items: its private arrays, then what it keeps over barriers. */
import { alignUp, byteSize, type Type } from "../ir/types.js";
import type { LaneBuilder } from "./lane-builder.js";
import type { Operand, Register } from "./lane-ir.js";

/** Conditions have no form in memory. */
function storedType({ type }: Operand): Type {
  return type === "i1" ? "i32" : type;
}

export class Frame {
  private readonly offsets = new Map<Register, number>();

  constructor(
    private end: number,
    private readonly lanes: number,
  ) {}

  get bytes(): number {
    return alignUp(this.end, this.end > 64 ? 128 : 64);
  }

  reserve(register: Register): void {
    if (this.offsets.has(register)) return;
    const size = byteSize(storedType(register)) * (register.wide ? this.lanes : 1);
    const offset = alignUp(this.end, Math.min(size, 64));
    this.offsets.set(register, offset);
    this.end = offset + size;
  }

  save(builder: LaneBuilder, frame: Operand, register: Register, value: Operand): void {
    const address = builder.ptradd(frame, this.offsets.get(register) as number);
    builder.store(address, builder.cast("sext", value, storedType(register)));
  }

  restore(builder: LaneBuilder, frame: Operand, register: Register): Operand {
    const address = builder.ptradd(frame, this.offsets.get(register) as number);
    const value = builder.load(storedType(register), register.wide, address, "ordinary");
    return register.type === "i1" ? builder.compare("slt", value, 0) : value;
  }
}
