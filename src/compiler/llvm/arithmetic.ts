/** The IR's arithmetic in LLVM, where shifts, divisions and conversions are not total by themselves. */
import type { PureOp } from "../ir/ops.js";
import { bitWidth, isPointer } from "../ir/types.js";
import type { Arithmetic } from "../spmd/lane-ir.js";
import type { Masks } from "./masks.js";
import { elementText, type Operands } from "./operands.js";
import { type FunctionText, integer, type Val } from "./text.js";

const intrinsics: Partial<Record<PureOp, string>> = {
  smin: "smin",
  smax: "smax",
  umin: "umin",
  umax: "umax",
  popcount: "ctpop",
  fabs: "fabs",
  sqrt: "sqrt",
  floor: "floor",
  ceil: "ceil",
  ftrunc: "trunc",
  rint: "nearbyint",
  fma: "fma",
};

const comparisons: Partial<Record<PureOp, string>> = {
  eq: "icmp eq",
  ne: "icmp ne",
  slt: "icmp slt",
  sle: "icmp sle",
  ult: "icmp ult",
  ule: "icmp ule",
  feq: "fcmp oeq",
  fne: "fcmp une",
  flt: "fcmp olt",
  fle: "fcmp ole",
};

type Division = "sdiv" | "udiv" | "srem" | "urem";

export class ArithmeticWriter {
  constructor(
    private readonly text: FunctionText,
    private readonly masks: Masks,
    private readonly operands: Operands,
  ) {}

  write(inst: Arithmetic): Val {
    const { text, masks } = this;
    const { op } = inst;
    const args = inst.args.map((arg) => this.operands.read(arg));
    const [a, b, c] = args;
    const width = bitWidth(inst.args[0].type);

    const intrinsic = intrinsics[op];
    if (intrinsic) return text.call(`llvm.${intrinsic}.${a.suffix}`, a, args);
    const comparison = comparisons[op];
    if (comparison) return masks.fromConditions(text.compare(comparison, a, b));

    switch (op) {
      case "add":
      case "sub":
      case "mul":
      case "and":
      case "or":
      case "xor":
      case "fadd":
      case "fsub":
      case "fmul":
      case "fdiv":
        return text.binary(op, a, b);
      case "shl":
      case "lshr":
      case "ashr": {
        const count = inst.args[1];
        const isInRange = count.kind === "literal" && count.step === 0n && count.bits < width;
        return text.binary(op, a, isInRange ? b : text.binary("and", b, width - 1));
      }
      case "rotl":
        return text.call(`llvm.fshl.${a.suffix}`, a, [a, a, b]);
      case "smulhi":
      case "umulhi": {
        const extend = (x: Val): Val =>
          text.cast(op === "smulhi" ? "sext" : "zext", x, `i${2 * width}`);
        const product = text.binary("mul", extend(a), extend(b));
        return text.cast("trunc", text.binary("lshr", product, width), a.element);
      }
      case "sdiv":
      case "udiv":
      case "srem":
      case "urem":
        return this.divide(op, inst, a, b);
      case "clz":
      case "ctz":
        return text.call(`llvm.${op === "clz" ? "ctlz" : "cttz"}.${a.suffix}`, a, [
          a,
          integer("i1", 0),
        ]);
      case "fneg":
        return text.value(a.element, a.length, `fneg ${a}`);
      case "select":
        return text.select(masks.toConditions(a), b, c);
      case "ptradd":
        return text.offset(a, b);
      case "mad":
        throw new Error("'mad' reached the back end unresolved");
      default:
        return this.convert(inst, a);
    }
  }

  private divide(op: Division, inst: Arithmetic, a: Val, b: Val): Val {
    const { text } = this;
    const [, divisor] = inst.args;
    const width = bitWidth(divisor.type);
    const isSigned = op[0] === "s";
    if (divisor.kind === "literal" && divisor.step === 0n) {
      const value = BigInt.asIntN(width, divisor.bits);
      if (value !== 0n && value !== -1n) return text.binary(op, a, b);
    }
    let traps = text.compare("icmp eq", b, 0);
    if (isSigned) {
      const isLeast = text.compare("icmp eq", a, -(1n << BigInt(width - 1)));
      const overflows = text.binary("and", isLeast, text.compare("icmp eq", b, -1));
      traps = text.binary("or", traps, overflows);
    }
    const safe = text.select(traps, integer(b.element, 1, b.length), b);
    if (a.length === 0 || width === 64) return text.binary(op, a, safe);

    // No CPU divides integer vectors. A float with twice the bits gives the exact quotient.
    const float = width === 32 ? "double" : "float";
    const toFloat = (x: Val): Val => text.cast(isSigned ? "sitofp" : "uitofp", x, float);
    const ratio = text.binary("fdiv", toFloat(a), toFloat(safe));
    const whole = text.cast(isSigned || width < 32 ? "fptosi" : "fptoui", ratio, "i32");
    const quotient = text.cast("trunc", whole, a.element);
    if (op === "sdiv" || op === "udiv") return quotient;
    return text.binary("sub", a, text.binary("mul", quotient, safe));
  }

  private convert({ op, args, results }: Arithmetic, value: Val): Val {
    const { text, masks } = this;
    const [from, to] = [args[0].type, results[0].type];
    const element = elementText(to);
    const source = from === "i1" ? masks.toConditions(value) : value;
    switch (op) {
      case "bitcast":
        if (isPointer(from) === isPointer(to)) return text.cast("bitcast", source, element);
        if (isPointer(to))
          return text.cast("inttoptr", text.cast("bitcast", source, "i64"), element);
        return text.cast("bitcast", text.cast("ptrtoint", source, "i64"), element);
      case "fromhalf":
        return text.cast("fpext", text.cast("bitcast", source, "half"), element);
      case "tohalf":
        return text.cast("bitcast", text.cast("fptrunc", source, "half"), element);
      case "fptosi":
      case "fptoui": {
        // Out of range LLVM gives poison, which would spread through masks to other lanes.
        const converted = text.cast(op, source, element);
        return text.value(element, converted.length, `freeze ${converted}`);
      }
      case "sitofp":
      case "uitofp":
        if (bitWidth(from) >= 32) return text.cast(op, source, element);
        return text.cast(
          "sitofp",
          text.cast(op === "sitofp" ? "sext" : "zext", source, "i32"),
          element,
        );
      default: {
        const converted = text.cast(op, source, element);
        return to === "i1" ? masks.fromConditions(converted) : converted;
      }
    }
  }
}
