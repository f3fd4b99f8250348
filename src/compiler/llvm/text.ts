/** Writes the text of one LLVM function, instruction by instruction. */
import { LINE_BYTES } from "../cpu/target.js";

/** A value with its type. In a template it reads as an operand: `i32 %t4`. */
export class Val {
  constructor(
    readonly element: string,
    /** 0 for a scalar. */
    readonly length: number,
    readonly name: string,
  ) {}

  get type(): string {
    return typeText(this.element, this.length);
  }

  /** As it appears in an intrinsic's name. */
  get suffix(): string {
    const element = intrinsicNames[this.element] ?? this.element;
    return this.length === 0 ? element : `v${this.length}${element}`;
  }

  get elementBytes(): number {
    return elementSizes[this.element];
  }

  toString(): string {
    return `${this.type} ${this.name}`;
  }
}

const intrinsicNames: Record<string, string> = { float: "f32", double: "f64", ptr: "p0" };
const elementSizes: Record<string, number> = {
  i8: 1,
  i16: 2,
  i32: 4,
  i64: 8,
  float: 4,
  double: 8,
  ptr: 8,
};

export function typeText(element: string, length: number): string {
  return length === 0 ? element : `<${length} x ${element}>`;
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function vectorOf(element: string, items: (string | number | bigint)[]): Val {
  return new Val(
    element,
    items.length,
    `<${items.map((item) => `${element} ${item}`).join(", ")}>`,
  );
}

/** An integer, repeated if `length` is not 0. */
export function integer(element: string, value: number | bigint, length = 0): Val {
  if (length === 0) return new Val(element, 0, `${value}`);
  return Number(value) === 0 ? zero(element, length) : vectorOf(element, Array(length).fill(value));
}

export function zero(element: string, length: number): Val {
  return new Val(element, length, "zeroinitializer");
}

export class FunctionText {
  readonly declarations = new Map<string, string>();
  readonly allocas: string[] = [];
  readonly lines: string[] = [];
  /** The block being written, and how many instructions it has. */
  label = "entry";
  blockSize = 0;
  hasStreamed = false;
  private count = 0;

  newName(): string {
    return `%t${this.count++}`;
  }

  newLabel(): string {
    return `b${this.count++}`;
  }

  start(label: string): void {
    this.lines.push(`${label}:`);
    this.label = label;
    this.blockSize = 0;
  }

  emit(instruction: string): void {
    this.lines.push(`  ${instruction}`);
    this.blockSize++;
  }

  value(element: string, length: number, instruction: string): Val {
    const name = this.newName();
    this.emit(`${name} = ${instruction}`);
    return new Val(element, length, name);
  }

  alloca(type: string, align: number): Val {
    const name = this.newName();
    this.allocas.push(`  ${name} = alloca ${type}, align ${align}`);
    return new Val("ptr", 0, name);
  }

  /** A number takes the type of `a`. */
  binary(op: string, a: Val, b: Val | number | bigint): Val {
    const second = b instanceof Val ? b : integer(a.element, b, a.length);
    return this.value(a.element, a.length, `${op} ${a}, ${second.name}`);
  }

  /** `op` is `icmp` or `fcmp` with its predicate. */
  compare(op: string, a: Val, b: Val | number | bigint): Val {
    return new Val("i1", a.length, this.binary(op, a, b).name);
  }

  cast(op: string, a: Val, element: string, length = a.length): Val {
    if (a.element === element && a.length === length) return a;
    return this.value(element, length, `${op} ${a} to ${typeText(element, length)}`);
  }

  select(condition: Val, a: Val, b: Val): Val {
    return this.value(a.element, a.length, `select ${condition}, ${a}, ${b}`);
  }

  /** Calls an intrinsic whose result has the type of `like`, or none. */
  call(name: string, like: Val | undefined, args: Val[]): Val {
    const result = like?.type ?? "void";
    const types = args.map((arg) => arg.type).join(", ");
    this.declarations.set(name, `declare ${result} @${name}(${types})`);
    const call = `call ${result} @${name}(${args.join(", ")})`;
    if (like) return this.value(like.element, like.length, call);
    this.emit(call);
    return zero("void", 0);
  }

  offset(pointer: Val, bytes: Val | number): Val {
    if (bytes === 0) return pointer;
    const index = bytes instanceof Val ? bytes : integer("i64", bytes);
    const length = Math.max(pointer.length, index.length);
    return this.value("ptr", length, `getelementptr i8, ${pointer}, ${index}`);
  }

  /** `pointer + index * scale`, with a signed index. */
  indexed(pointer: Val, index: Val, scale: number): Val {
    const length = Math.max(pointer.length, index.length);
    return this.value("ptr", length, `getelementptr [${scale} x i8], ${pointer}, ${index}`);
  }

  load(element: string, length: number, address: Val): Val {
    return this.value(element, length, `load ${typeText(element, length)}, ${address}, align 1`);
  }

  /** A store that is `streamed` past the caches must be aligned to its size, or to a line. */
  store(value: Val, address: Val, streamed = false): void {
    const align = streamed ? Math.min(value.length * value.elementBytes, LINE_BYTES) : 1;
    this.emit(`store ${value}, ${address}, align ${align}${streamed ? ", !nontemporal !2" : ""}`);
    this.hasStreamed ||= streamed;
  }

  extract(vector: Val, lane: Val | number): Val {
    const index = lane instanceof Val ? lane : integer("i32", lane);
    return this.value(vector.element, 0, `extractelement ${vector}, ${index}`);
  }

  /** The vector of these scalars. */
  assemble(items: Val[], length = items.length): Val {
    let vector = new Val(items[0].element, length, "poison");
    for (const [lane, item] of items.entries()) {
      vector = this.value(item.element, length, `insertelement ${vector}, ${item}, i32 ${lane}`);
    }
    return vector;
  }

  splat(scalar: Val, length: number): Val {
    const first = this.assemble([scalar], length);
    const instruction = `shufflevector ${first}, ${first.type} poison, ${zero("i32", length)}`;
    return this.value(scalar.element, length, instruction);
  }

  /** Picks elements from `a` followed by `b`. */
  shuffle(a: Val, picks: number[], b?: Val): Val {
    const second = b ?? `${a.type} poison`;
    const instruction = `shufflevector ${a}, ${second}, ${vectorOf("i32", picks)}`;
    return this.value(a.element, picks.length, instruction);
  }

  /** Cuts a vector into parts of one length. */
  split(vector: Val, length: number): Val[] {
    if (length >= vector.length) return [vector];
    return range(vector.length / length).map((part) =>
      this.shuffle(
        vector,
        range(length).map((index) => part * length + index),
      ),
    );
  }

  /** Joins vectors of one type. Past a count that is no power of two, the rest is filler. */
  concat(parts: Val[]): Val {
    if (parts.length === 1) return parts[0];
    const pairs = range(Math.ceil(parts.length / 2)).map((pair) => {
      const [a, b] = parts.slice(2 * pair);
      return this.shuffle(a, range(2 * a.length), b);
    });
    return this.concat(pairs);
  }

  jump(label: string): void {
    this.emit(`br label %${label}`);
  }

  /** Runs one of two pieces of code, of which the first is the usual, and merges their results. */
  either(condition: Val, usual: () => Val[], otherwise: () => Val[]): Val[] {
    const [first, second, after] = range(3).map(() => this.newLabel());
    this.emit(`br ${condition}, label %${first}, label %${second}, !prof !1`);
    const arm = (label: string, write: () => Val[]): string[] => {
      this.start(label);
      results = write();
      const from = this.label;
      this.jump(after);
      return results.map((result) => `[${result.name}, %${from}]`);
    };
    let results: Val[] = [];
    const [a, b] = [arm(first, usual), arm(second, otherwise)];
    this.start(after);
    return results.map(({ element, length, type }, index) =>
      this.value(element, length, `phi ${type} ${a[index]}, ${b[index]}`),
    );
  }
}

/** The metadata that instructions name: `!0` is empty, `!1` is a usual branch's, and `!2` true. */
export const METADATA = ["!0 = !{}", '!1 = !{!"branch_weights", i32 16, i32 1}', "!2 = !{i32 1}"];
