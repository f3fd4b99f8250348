/** Lane code's arithmetic, and its movements between scalars and vectors. */
import { type CastOp, castOps, type PureOp } from "../ir/ops.js";
import { bitWidth, isFloat } from "../ir/types.js";
import {
  type Arithmetic,
  isLiteral,
  type LaneInst,
  type Movement,
  type Operand,
} from "../spmd/lane-ir.js";
import { type Expr, expr, type WasmFunction } from "./code.js";
import { convert } from "./conversions.js";
import { defineFuseDoubles, fuseFloats } from "./fma.js";
import { EVEN_WORDS, F64X2, I32, I32X4, joinPairs, testMask, widenMask } from "./formats.js";
import { Integers } from "./integers.js";
import { formatFor, type Operands } from "./operands.js";
import { maskBits } from "./permute.js";

const floatNames: Partial<Record<PureOp, string>> = {
  fadd: "add",
  fsub: "sub",
  fmul: "mul",
  fdiv: "div",
  fneg: "neg",
  fabs: "abs",
  sqrt: "sqrt",
  floor: "floor",
  ceil: "ceil",
  ftrunc: "trunc",
  rint: "nearest",
  feq: "eq",
  fne: "ne",
  flt: "lt",
  fle: "le",
};

function isCast(op: PureOp): op is CastOp {
  return (castOps as readonly PureOp[]).includes(op);
}

/** Applies `compute` to the first parts of all operands, then to the second, and so on. */
function eachPart(operands: Expr[][], compute: (parts: Expr[]) => Expr): Expr[] {
  return operands[0].map((_, part) => compute(operands.map((parts) => parts[part])));
}

function sameOperand(a: Operand, b: Operand): boolean {
  if (a.kind === "register" || b.kind === "register") return a === b;
  return a.type === b.type && a.bits === b.bits && a.step === b.step;
}

/** The instruction that is defined as just this choice, for NaNs and zeros too. */
function extremeOf(
  test: LaneInst | undefined,
  ifTrue: Operand,
  ifFalse: Operand,
): string | undefined {
  if (test?.op !== "flt") return undefined;
  const [less, greater] = test.args;
  if (sameOperand(less, ifTrue) && sameOperand(greater, ifFalse)) return "pmin";
  return sameOperand(greater, ifTrue) && sameOperand(less, ifFalse) ? "pmax" : undefined;
}

export class ArithmeticWriter {
  /** Comparisons of 64-bit lanes, as they were before they became masks. */
  private readonly doubleMasks = new Map<Operand, Expr[]>();

  constructor(
    private readonly fn: WasmFunction,
    private readonly operands: Operands,
  ) {}

  write(inst: Arithmetic): Expr[] {
    const { op, args, results } = inst;
    const [{ type, wide }] = args;
    if (op === "select") return this.select(args);
    if (op === "fma") return this.fuse(args);
    if (isCast(op)) {
      return convert(op, { from: type, to: results[0].type, wide }, this.operands.read(args[0]));
    }
    const parts = isFloat(type) ? this.onFloats(inst) : this.onIntegers(inst);
    if (results[0].type !== "i1" || formatFor(args[0]).lanes !== 2) return parts;
    const kept = parts.map((part) => this.fn.keep(part));
    if (!this.operands.isVariable(results[0])) this.doubleMasks.set(results[0], kept);
    return joinPairs(kept, EVEN_WORDS);
  }

  move({ op, args, results }: Movement): Expr[] {
    const { operands } = this;
    const [value, mask] = args.map((arg) => operands.read(arg));
    const format = formatFor(args[0]);
    const asScalar = (lane: Expr): Expr[] => [new Integers(args[0].type, false).wrap(lane)];
    switch (op) {
      case "copy":
        return value;
      case "splat": {
        const vector = this.splat(args[0]);
        return operands.forParts(results[0], () => vector);
      }
      case "any":
      case "all":
        return [testMask(op, value)];
      case "maskBits":
        return [maskBits(value)];
      case "firstLane":
        return asScalar(format.extract(value[0], 0));
      case "sum": {
        const lanes = format.takeApart([value.reduce((a, b) => format.op("add", a, b))]);
        return asScalar(lanes.reduce((a, b) => format.scalar.op("add", a, b)));
      }
      case "lastActive": {
        const lanes = format.takeApart(value);
        if (isLiteral(args[1], 1)) return asScalar(lanes[lanes.length - 1]);
        const isOn = I32X4.takeApart(mask);
        return asScalar(
          lanes.reduce((last, lane, at) => format.scalar.select(isOn[at], lane, last)),
        );
      }
    }
  }

  private splat(scalar: Operand): Expr {
    const loaded = this.operands.repeated.get(scalar);
    if (loaded) return loaded;
    const value = this.operands.scalar(scalar);
    const lane = scalar.type === "i1" ? I32.op("sub", I32.of(0), value) : value;
    return formatFor({ ...scalar, wide: true }).op("splat", lane);
  }

  private read(args: Operand[]): Expr[][] {
    return args.map((arg) => this.operands.read(arg));
  }

  private onFloats({ op, args }: Arithmetic): Expr[] {
    const name = floatNames[op];
    if (!name) throw new Error(`'${op}' reached the back end unresolved`);
    const format = formatFor(args[0]);
    return eachPart(this.read(args), (parts) => format.op(name, ...parts));
  }

  private onIntegers({ op, args }: Arithmetic): Expr[] {
    const [a, b] = args;
    const integers = new Integers(a.type, a.wide);
    if (a.wide && (op === "shl" || op === "lshr" || op === "ashr" || op === "rotl")) {
      const count = this.operands.uniform(b);
      if (count) return this.operands.read(a).map((part) => integers.shift(op, part, count));
    }
    if (a.type === "i1" && op === "xor" && !a.wide && isLiteral(b, 1)) {
      // Engines fold this form, and not the other, into a branch.
      return [I32.op("eqz", this.operands.scalar(a))];
    }
    const inverted = a.wide && op === "and" && this.inverseOf(b);
    if (inverted) return eachPart(this.read([a, inverted]), (parts) => expr("v128.andnot", parts));
    return eachPart(this.read(args), (parts) => integers.compute(op, parts));
  }

  /** The operand of which this one is the complement. */
  private inverseOf(operand: Operand): Operand | undefined {
    const inst = this.operands.definition(operand);
    if (inst?.op !== "xor") return undefined;
    const [value, other] = inst.args;
    const isAllOnes =
      other.kind === "literal" &&
      other.step === 0n &&
      BigInt.asIntN(bitWidth(other.type), other.bits) === -1n;
    return isAllOnes ? value : undefined;
  }

  private select([condition, ifTrue, ifFalse]: Operand[]): Expr[] {
    const format = formatFor(ifTrue);
    const extreme =
      condition.wide && extremeOf(this.operands.definition(condition), ifTrue, ifFalse);
    if (extreme)
      return eachPart(this.read([ifFalse, ifTrue]), (parts) => format.op(extreme, ...parts));
    const choices = [this.conditionsFor(condition, ifTrue), ...this.read([ifTrue, ifFalse])];
    return eachPart(choices, ([mask, a, b]) => format.select(mask, a, b));
  }

  /** A condition for each part of a value. */
  private conditionsFor(condition: Operand, value: Operand): Expr[] {
    if (value.wide && !condition.wide) {
      const mask = this.splat(condition);
      return this.operands.forParts(value, () => mask);
    }
    const parts = this.operands.read(condition);
    if (formatFor(value).lanes !== 2) return parts;
    return this.doubleMasks.get(condition) ?? widenMask(parts);
  }

  private fuse(args: Operand[]): Expr[] {
    const [{ type, wide }] = args;
    const toPairs = (parts: Expr[]): Expr[] => {
      const doubles =
        type === "f32" ? convert("fpext", { from: type, to: "f64", wide }, parts) : parts;
      return wide ? doubles : [F64X2.op("splat", doubles[0])];
    };
    const pairs = eachPart(this.read(args).map(toPairs), ([a, b, c]) => {
      if (type === "f32") return fuseFloats(a, b, c);
      return this.fn.call("fma", [a, b, c], "v128", defineFuseDoubles);
    });
    const doubles = wide ? pairs : [F64X2.extract(pairs[0], 0)];
    return type === "f32" ? convert("fptrunc", { from: "f64", to: type, wide }, doubles) : doubles;
  }
}
