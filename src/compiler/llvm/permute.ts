/** Moves values between the lanes of a vector. */
import type { CpuTarget } from "../cpu/target.js";
import { type FunctionText, range, typeText, type Val } from "./text.js";

/** LLVM makes one instruction of the separate picks from one register, but not from several. */
export function permuteRegister(text: FunctionText, source: Val, picks: Val): Val {
  const lanes = range(picks.length);
  return text.assemble(lanes.map((lane) => text.extract(source, text.extract(picks, lane))));
}

export class Permuter {
  private buffer: Val | undefined = undefined;

  constructor(
    private readonly text: FunctionText,
    private readonly target: CpuTarget,
  ) {}

  /** `from` is as `Permutation` has it: the fixed picks, or a scalar or wide index. */
  write(source: Val, from: number[] | Val): Val {
    const { text } = this;
    // An inactive lane may hold poison.
    const vector = text.value(source.element, source.length, `freeze ${source}`);
    if (Array.isArray(from)) return text.shuffle(vector, from);
    if (from.length === 0) return text.extract(vector, from);
    const hasInstruction = this.target.registerBytes >= 32 && vector.elementBytes === 4;
    return hasInstruction ? this.inRegisters(vector, from) : this.throughMemory(vector, from);
  }

  private inRegisters(vector: Val, index: Val): Val {
    const { text } = this;
    const length = Math.min(this.target.registerBytes / 4, vector.length);
    const sources = text.split(vector, length);
    const parts = text.split(index, length).map((lanes) => {
      const within = text.binary("and", lanes, length - 1);
      return sources
        .map((source) => permuteRegister(text, source, within))
        .reduce((lower, picked, part) =>
          text.select(text.compare("icmp slt", lanes, part * length), lower, picked),
        );
    });
    return text.concat(parts);
  }

  /** Left to itself, LLVM would store the vector again for each lane. */
  private throughMemory(vector: Val, index: Val): Val {
    const { text } = this;
    this.buffer ??= text.alloca(typeText("i64", vector.length), 64);
    const { buffer } = this;
    text.store(vector, buffer);
    const pick = (lane: number): Val => {
      const address = text.indexed(buffer, text.extract(index, lane), vector.elementBytes);
      return text.load(vector.element, 0, address);
    };
    return text.assemble(range(index.length).map(pick));
  }
}
