/**
 * A small structured language that is written out as LLVM IR text, for the pool's own code.
 *
 * Every value is a signed 64-bit integer, addresses included, and every routine returns one. C
 * functions are called the same way, which both architectures' conventions allow for integer and
 * pointer parameters. The code is compiled without optimization, since a cold start waits for it.
 */

/** A constant, or the name of an `i64` value. */
export type Word = number | `%${string}`;

export interface Condition {
  readonly bit: string;
}

export interface Variable {
  get(): Word;
  set(value: Word): void;
}

/**
 * For modules that use the shared accesses. Out of line, because an atomic instruction takes its
 * whole block off LLVM's fast path.
 */
export const ATOMICS = `
define internal i64 @getShared(ptr %word) nounwind {
  %value = load atomic i64, ptr %word seq_cst, align 8
  ret i64 %value
}
define internal i64 @swap(ptr %word, i64 %value) nounwind {
  %old = atomicrmw xchg ptr %word, i64 %value seq_cst
  ret i64 %old
}
define internal i64 @fetchAdd(ptr %word, i64 %value) nounwind {
  %old = atomicrmw add ptr %word, i64 %value seq_cst
  ret i64 %old
}
define internal i64 @compareSwap(ptr %word, i64 %expected, i64 %value) nounwind {
  %outcome = cmpxchg ptr %word, i64 %expected, i64 %value seq_cst seq_cst
  %old = extractvalue { i64, i1 } %outcome, 0
  ret i64 %old
}`;

function argumentList(words: Word[]): string {
  return words.map((word) => `i64 ${word}`).join(", ");
}

/** Writes the body of one routine. */
export class Routine {
  private readonly allocas: string[] = [];
  private readonly lines: string[] = [];
  private names = 0;

  /** `callees` collects the name and parameter count of each function called. */
  constructor(private readonly callees: Map<string, number>) {}

  /** Any instruction that gives no value. */
  statement(text: string): void {
    this.lines.push(`  ${text}`);
  }

  /** Any instruction that gives a value. */
  value(text: string): Word {
    const name = `%v${this.names++}` as const;
    this.statement(`${name} = ${text}`);
    return name;
  }

  add = (a: Word, b: Word): Word => this.value(`add i64 ${a}, ${b}`);
  sub = (a: Word, b: Word): Word => this.value(`sub i64 ${a}, ${b}`);
  mul = (a: Word, b: Word): Word => this.value(`mul i64 ${a}, ${b}`);
  div = (a: Word, b: Word): Word => this.value(`udiv i64 ${a}, ${b}`);
  rem = (a: Word, b: Word): Word => this.value(`urem i64 ${a}, ${b}`);
  and = (a: Word, b: Word): Word => this.value(`and i64 ${a}, ${b}`);
  or = (a: Word, b: Word): Word => this.value(`or i64 ${a}, ${b}`);
  min = (a: Word, b: Word): Word => this.select(this.less(a, b), a, b);
  max = (a: Word, b: Word): Word => this.select(this.less(a, b), b, a);

  select(condition: Condition, a: Word, b: Word): Word {
    return this.value(`select i1 ${condition.bit}, i64 ${a}, i64 ${b}`);
  }

  less = (a: Word, b: Word): Condition => this.test(`icmp slt i64 ${a}, ${b}`);
  atLeast = (a: Word, b: Word): Condition => this.test(`icmp sge i64 ${a}, ${b}`);
  equal = (a: Word, b: Word): Condition => this.test(`icmp eq i64 ${a}, ${b}`);
  differ = (a: Word, b: Word): Condition => this.test(`icmp ne i64 ${a}, ${b}`);
  isSet = (word: Word): Condition => this.differ(word, 0);
  isZero = (word: Word): Condition => this.equal(word, 0);
  /** Both sides are always evaluated. */
  both = (a: Condition, b: Condition): Condition => this.test(`and i1 ${a.bit}, ${b.bit}`);
  either = (a: Condition, b: Condition): Condition => this.test(`or i1 ${a.bit}, ${b.bit}`);

  private test(text: string): Condition {
    return { bit: `${this.value(text)}` };
  }

  /** The operand for an instruction that takes a `ptr`. */
  pointer(base: Word, offset = 0): string {
    const address = offset === 0 ? base : this.add(base, offset);
    return `ptr ${this.value(`inttoptr i64 ${address} to ptr`)}`;
  }

  get(base: Word, offset: number): Word {
    return this.value(`load volatile i64, ${this.pointer(base, offset)}, align 8`);
  }

  set(base: Word, offset: number, value: Word): void {
    this.statement(`store volatile i64 ${value}, ${this.pointer(base, offset)}, align 8`);
  }

  // These five are sequentially consistent. Those that change a word give its old value.
  getShared = (base: Word, offset: number): Word => this.atomic("getShared", base, offset, []);
  swap = (base: Word, offset: number, value: Word): Word =>
    this.atomic("swap", base, offset, [value]);
  setShared = (base: Word, offset: number, value: Word): void => {
    this.swap(base, offset, value);
  };
  fetchAdd = (base: Word, offset: number, value: Word): Word =>
    this.atomic("fetchAdd", base, offset, [value]);
  compareSwap = (base: Word, offset: number, expected: Word, value: Word): Word =>
    this.atomic("compareSwap", base, offset, [expected, value]);

  private atomic(name: string, base: Word, offset: number, operands: Word[]): Word {
    const args = [this.pointer(base, offset), ...operands.map((word) => `i64 ${word}`)];
    return this.value(`call i64 @${name}(${args.join(", ")})`);
  }

  /** Calls a routine or a C function. */
  call(name: string, ...args: Word[]): Word {
    this.callees.set(name, args.length);
    return this.value(`call i64 @${name}(${argumentList(args)})`);
  }

  callAddress(address: Word, ...args: Word[]): Word {
    const callee = this.value(`inttoptr i64 ${address} to ptr`);
    return this.value(`call i64 ${callee}(${argumentList(args)})`);
  }

  variable(initial: Word): Variable {
    const slot = `%slot${this.names++}`;
    this.allocas.push(`  ${slot} = alloca i64`);
    const set = (value: Word): void => this.statement(`store i64 ${value}, ptr ${slot}`);
    set(initial);
    return { get: () => this.value(`load i64, ptr ${slot}`), set };
  }

  private branch(condition: Condition, writeBody: (after: string) => void): void {
    const [body, after] = [`then${this.names++}`, `after${this.names++}`];
    this.statement(`br i1 ${condition.bit}, label %${body}, label %${after}`);
    this.lines.push(`${body}:`);
    writeBody(after);
    this.lines.push(`${after}:`);
  }

  when(condition: Condition, body: () => void): void {
    this.branch(condition, (after) => {
      body();
      this.statement(`br label %${after}`);
    });
  }

  returnWhen(condition: Condition, result: Word = 0): void {
    this.branch(condition, () => this.statement(`ret i64 ${result}`));
  }

  while(condition: () => Condition, body: () => void): void {
    const top = `loop${this.names++}`;
    this.statement(`br label %${top}`);
    this.lines.push(`${top}:`);
    this.branch(condition(), () => {
      body();
      this.statement(`br label %${top}`);
    });
  }

  /** Runs the body for each index from `first` up to, but not including, `end`. */
  count(first: Word, end: Word, body: (index: Word) => void): void {
    const next = this.variable(first);
    this.while(
      () => this.less(next.get(), end),
      () => {
        const index = next.get();
        next.set(this.add(index, 1));
        body(index);
      },
    );
  }

  text(result: Word): string {
    return [...this.allocas, ...this.lines, `  ret i64 ${result}`].join("\n");
  }
}

/** Writes a routine's body. Its result is 0 unless it gives one. */
export type RoutineWriter = (code: Routine, ...parameters: Word[]) => unknown;

/** Only the routines named in `exports` can be looked up. */
export function emitModule(
  routines: Record<string, RoutineWriter>,
  exports: readonly string[],
): string {
  const callees = new Map<string, number>();
  const definitions = Object.entries(routines).map(([name, write]) => {
    const parameters = Array.from({ length: write.length - 1 }, (_, i): Word => `%p${i}`);
    const code = new Routine(callees);
    const result = (write(code, ...parameters) as Word | undefined) ?? 0;
    const linkage = exports.includes(name) ? "" : "internal ";
    const header = `define ${linkage}i64 @${name}(${argumentList(parameters)}) nounwind`;
    return `${header} {\n${code.text(result)}\n}`;
  });
  const declarations = [...callees]
    .filter(([name]) => !(name in routines))
    .map(([name, count]) => `declare i64 @${name}(${new Array(count).fill("i64").join(", ")})`);
  return [...definitions, ...declarations].join("\n");
}
