/**
 * Reads the text form that `print.ts` describes, one line at a time. Values and blocks may have
 * any names and be used before they are defined, and `;` begins a comment. The result is not verified.
 */
import { floatConst, intConst, undef } from "./constants.js";
import type { Block, Func, Global, Inst, Linkage, Module, Value } from "./ir.js";
import {
  atomicOps,
  fenceKinds,
  type LaunchValue,
  launchValueTypes,
  pureOps,
  subGroupOps,
  workItemQueries,
} from "./ops.js";
import { isFloat, isType, type Type } from "./types.js";

const linkages: Linkage[] = ["export", "import", "internal", "shared"];
const tokenPattern = /@?"(?:[^"\\]|\\.)*"|;.*|[@%]?[\w.$+-]+|\S/g;

/** The tokens of one line, and a place among them. */
class Line {
  readonly tokens: string[];
  private next = 0;

  constructor(
    text: string,
    private readonly number: number,
  ) {
    this.tokens = (text.match(tokenPattern) ?? []).filter((token) => token[0] !== ";");
  }

  fail(message: string): never {
    throw new SyntaxError(`IR line ${this.number}: ${message}`);
  }

  peek(): string {
    return this.tokens[this.next] ?? "";
  }

  take(): string {
    return this.tokens[this.next++] ?? this.fail("the line ends too soon");
  }

  takeRest(): string {
    return this.tokens.splice(this.next).join("");
  }

  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.next++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(`expected '${token}', found '${this.peek()}'`);
  }

  expectEnd(): void {
    if (this.peek() !== "") this.fail(`unexpected '${this.peek()}'`);
  }

  oneOf<T extends string>(choices: readonly T[], what: string): T {
    const token = this.take();
    return choices.find((choice) => choice === token) ?? this.fail(`'${token}' is not ${what}`);
  }

  numeral(): number {
    const token = this.take();
    return Number.isNaN(Number(token)) ? this.fail(`'${token}' is not a number`) : Number(token);
  }

  /** attribute = name number */
  attribute(name: string): number {
    this.expect(name);
    return this.numeral();
  }

  /** annotation = ":" type */
  annotation(): Type {
    this.expect(":");
    const token = this.take();
    return isType(token) ? token : this.fail(`'${token}' is not a type`);
  }

  symbolName(): string {
    const token = this.take();
    if (token[0] !== "@") this.fail(`expected a symbol, found '${token}'`);
    return token[1] === '"' ? JSON.parse(token.slice(1)) : token.slice(1);
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }
}

class Scope<T> {
  private readonly entries = new Map<string, T>();

  define(line: Line, name: string, entry: T): T {
    if (this.entries.has(name)) line.fail(`'${name}' is defined twice`);
    this.entries.set(name, entry);
    return entry;
  }

  find(line: Line, name: string): T {
    return this.entries.get(name) ?? line.fail(`'${name}' is not defined`);
  }
}

interface Locals {
  values: Scope<Value>;
  blocks: Scope<Block>;
}

/** Reads each line's definition at once, and the rest of it when all names are known. */
class Parser {
  private readonly module: Module = { globals: [], funcs: [], kernels: [], flushSubnormals: false };
  private readonly globals = new Scope<Global>();
  private readonly funcs = new Scope<Func>();
  private readonly postponed: (() => void)[] = [];
  private readonly lines: Line[];
  private nextLine = 0;

  constructor(text: string) {
    this.lines = text
      .split("\n")
      .map((line, index) => new Line(line, index + 1))
      .filter((line) => line.tokens.length > 0);
  }

  /** module = { "flush_subnormals" | global | func | kernel } */
  parse(): Module {
    while (this.nextLine < this.lines.length) {
      const line = this.lines[this.nextLine++];
      if (line.accept("flush_subnormals")) this.module.flushSubnormals = true;
      else if (line.accept("global")) this.global(line);
      else if (line.accept("kernel")) this.postponed.push(() => this.kernel(line));
      else this.func(line);
    }
    for (const finish of this.postponed) finish();
    for (const line of this.lines) line.expectEnd();
    return this.module;
  }

  /** global = "global" symbol annotation linkage size align ["data" string] { relocation } */
  private global(line: Line): void {
    const global: Global = {
      op: "global",
      name: line.symbolName(),
      type: line.annotation(),
      linkage: line.oneOf(linkages, "a linkage"),
      size: line.attribute("size"),
      align: line.attribute("align"),
      relocations: [],
    };
    if (line.accept("data")) {
      const pairs = line.take().match(/\w\w/g) ?? [];
      global.data = Uint8Array.from(pairs, (pair) => Number.parseInt(pair, 16));
    }
    this.module.globals.push(this.globals.define(line, global.name, global));
    this.postponed.push(() => {
      while (line.accept("[")) global.relocations.push(this.relocation(line));
    });
  }

  /** relocation = "[" number ":" symbol "+" number "]" */
  private relocation(line: Line): Global["relocations"][number] {
    const offset = line.numeral();
    line.expect(":");
    const target = this.globals.find(line, line.symbolName());
    const addend = line.attribute("+");
    line.expect("]");
    return { offset, target, addend };
  }

  /** kernel = "kernel" symbol [json] */
  private kernel(line: Line): void {
    const entry = this.funcs.find(line, line.symbolName());
    const plain = { name: entry.name, args: [], argumentBytes: 0, attributes: "" };
    const signature = line.peek() === "" ? plain : JSON.parse(line.takeRest());
    this.module.kernels.push({ entry, signature });
  }

  /** func = "func" symbol "(" [param { "," param }] ")" annotation linkage [body] */
  private func(line: Line): void {
    line.expect("func");
    const name = line.symbolName();
    const locals: Locals = { values: new Scope(), blocks: new Scope() };
    const param = (): Func["params"][number] => {
      const paramName = line.take();
      const value = { op: "param", type: line.annotation() } as const;
      locals.values.define(line, paramName, value);
      return value;
    };
    line.expect("(");
    const params = line.peek() === ")" ? [] : line.list(param);
    line.expect(")");
    const result = line.annotation();
    const linkage = line.oneOf(linkages, "a linkage");
    const blocks = line.accept("{") ? this.body(line, locals) : [];
    this.module.funcs.push(
      this.funcs.define(line, name, { name, linkage, params, result, blocks }),
    );
  }

  /** body = "{" { label ":" { inst } } "}" */
  private body(head: Line, locals: Locals): Block[] {
    const blocks: Block[] = [];
    for (;;) {
      const line = this.lines[this.nextLine++] ?? head.fail("the function has no closing '}'");
      if (line.accept("}")) return blocks;
      if (line.tokens.length === 2 && line.tokens[1] === ":") {
        blocks.push(locals.blocks.define(line, line.take(), { insts: [] }));
        line.expect(":");
      } else {
        this.inst(line, blocks.at(-1) ?? line.fail("expected a label"), locals);
      }
    }
  }

  /** inst = [name annotation "="] operation */
  private inst(line: Line, block: Block, locals: Locals): void {
    const inst = { type: "void", args: [], block, position: undefined } as unknown as Inst;
    if (line.peek()[0] === "%") {
      locals.values.define(line, line.take(), inst);
      inst.type = line.annotation();
      line.expect("=");
    }
    block.insts.push(inst);
    this.postponed.push(() => Object.assign(inst, this.operation(line, locals)));
  }

  private operation(line: Line, locals: Locals): Partial<Inst> {
    const operand = (): Value => this.operand(line, locals);
    const operands = (): Value[] => (line.peek() === "" ? [] : line.list(operand));
    const op = line.peek();
    switch (op) {
      case "phi":
        return this.phi(line, locals);
      case "jump":
      case "branch":
        return this.jumpOrBranch(line, locals);
    }
    line.take();
    switch (op) {
      case "alloca":
        return { op, size: line.attribute("size"), align: line.attribute("align") };
      case "load":
      case "store": {
        const args = operands();
        return { op, args, align: line.attribute("align"), volatile: line.accept("volatile") };
      }
      case "atomic":
        return { op, operation: line.oneOf(atomicOps, "an atomic operation"), args: operands() };
      case "subgroup":
        return {
          op,
          operation: line.oneOf(subGroupOps, "a sub-group operation"),
          args: operands(),
        };
      case "call":
        return { op, callee: this.funcs.find(line, line.symbolName()), args: operands() };
      case "workitem":
        return { op, query: line.oneOf(workItemQueries, "a work-item query"), args: operands() };
      case "launch": {
        const values = Object.keys(launchValueTypes) as LaunchValue[];
        return { op, value: line.oneOf(values, "a launch value") };
      }
      case "barrier":
        return { op };
      case "fence":
        return { op, kind: fenceKinds.find((kind) => line.accept(kind)) };
      case "return":
        return { op, args: operands(), targets: [] };
      default: {
        const pure = pureOps.find((name) => name === op) ?? line.fail(`unknown operation '${op}'`);
        return { op: pure, nsw: line.accept("nsw"), args: operands() };
      }
    }
  }

  /** phi = "phi" incoming { "," incoming }, incoming = "[" label ":" operand "]" */
  private phi(line: Line, locals: Locals): Partial<Inst> {
    line.expect("phi");
    const from: Block[] = [];
    const args = line.list(() => {
      line.expect("[");
      from.push(locals.blocks.find(line, line.take()));
      line.expect(":");
      const value = this.operand(line, locals);
      line.expect("]");
      return value;
    });
    return { op: "phi", args, from };
  }

  /** ("jump" label | "branch" operand "," label "," label) ["unroll" number] */
  private jumpOrBranch(line: Line, locals: Locals): Partial<Inst> {
    const op = line.oneOf(["jump", "branch"], "a jump");
    const args = op === "branch" ? [this.operand(line, locals)] : [];
    if (op === "branch") line.expect(",");
    const targets = line.list(() => locals.blocks.find(line, line.take()));
    return { op, args, targets, ...(line.accept("unroll") ? { unroll: line.numeral() } : {}) };
  }

  /** operand = name | symbol | type ("undef" | number | bits) */
  private operand(line: Line, locals: Locals): Value {
    if (line.peek()[0] === "%") return locals.values.find(line, line.take());
    if (line.peek()[0] === "@") return this.globals.find(line, line.symbolName());
    const type = line.take();
    if (!isType(type)) line.fail(`expected an operand, found '${type}'`);
    if (line.accept("undef")) return undef(type);
    if (isFloat(type) && !line.peek().startsWith("0x")) return floatConst(type, line.numeral());
    const digits = line.take();
    if (!/^(-?\d+|0x[\da-f]+)$/i.test(digits)) line.fail(`'${digits}' is not an integer`);
    return intConst(type, BigInt(digits));
  }
}

/** Throws a `SyntaxError` that names the line. */
export function parseModule(text: string): Module {
  return new Parser(text).parse();
}
