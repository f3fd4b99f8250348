/** How the reader refuses a module, and the sizes past which it does. docs/spirv.md lists them. */

/** The module is not valid, or needs what the device lacks. */
export class SpirvError extends Error {
  override readonly name = "SpirvError";

  constructor(
    message: string,
    /** Whether the message says where in the module the fault is. */
    readonly isPlaced = false,
  ) {
    super(message);
  }
}

export function refuse(problem: string): never {
  throw new SpirvError(problem);
}

export function demand(holds: unknown, problem: string): asserts holds {
  if (!holds) refuse(problem);
}

export const MAX_INSTRUCTIONS = 2_000_000;

/** Of a struct or an array that is a value, and not just a place in memory. */
export const MAX_VALUE_SCALARS = 2 ** 14;

const FREE_STEPS = 2 ** 18;
const STEPS_PER_WORD = 64;
const MAX_STEPS = 2 ** 22;

/** Keeps time and memory in proportion to the module, of which one word can ask for many values. */
export class Budget {
  private readonly allowed: number;
  private spent = 0;

  constructor(wordCount: number) {
    this.allowed = Math.min(FREE_STEPS + STEPS_PER_WORD * wordCount, MAX_STEPS);
  }

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > this.allowed) refuse(`the module expands to over ${this.allowed} operations`);
  }
}
