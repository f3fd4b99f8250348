/**
 * The calls that no table of overloads can describe: `as_TYPE`, `printf`, `to_global` and its kin,
 * GNU's `__builtin_` functions, and the library's `__ir_` intrinsics (see builtins/overload.ts).
 */
import { floatConst } from "../../ir/constants.js";
import {
  atomicOps,
  fenceKinds,
  floatBinaryOps,
  floatTernaryOps,
  floatUnaryOps,
  intBinaryOps,
  intUnaryOps,
  type PureOp,
  type SubGroupOp,
  subGroupOps,
  workItemQueries,
} from "../../ir/ops.js";
import type { AddressSpace } from "../../ir/types.js";
import type { Token } from "../../preprocess/token.js";
import type { Expr, Intrinsic } from "../ast.js";
import { builtinType, overloadType, quoted } from "../types/names.js";
import {
  type CType,
  componentType,
  type FloatingType,
  isArithmetic,
  isScalar,
  pointerTo,
  scalars,
  voidType,
} from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import {
  cast,
  condition,
  convert,
  convertImplicitly,
  integerConstant,
  promote,
} from "./conversions.js";
import { enqueueSpecial } from "./enqueue.js";

export interface Special {
  /** Absent if it takes any number of arguments. */
  arity?: number;
  check(c: Checker, name: Token, args: Expr[]): Expr;
}

export function wrongArgumentCount(c: Checker, name: Token, wanted: number, given: number): Expr {
  const noun = wanted === 1 ? "argument" : "arguments";
  return c.error(name, `'${name.text}' takes ${wanted} ${noun}, not ${given}`);
}

function reinterpretAs(type: CType): Special {
  const check = (c: Checker, name: Token, [arg]: Expr[]): Expr => {
    const from = arg.type;
    if (!isScalar(componentType(from)) || from === scalars.bool) {
      return c.error(name, `'${name.text}' cannot be applied to ${quoted(from)}`);
    }
    if (from.size !== type.size) {
      const sizes = `${quoted(from)} has ${from.size}`;
      return c.error(name, `'${name.text}' needs an argument of ${type.size} bytes, but ${sizes}`);
    }
    return { kind: "reinterpret", type, span: name, operands: [arg] };
  };
  return { arity: 1, check };
}

function printf(c: Checker, name: Token, args: Expr[]): Expr {
  if (args.length === 0) return c.error(name, "'printf' needs a format");
  const formatType = overloadType("const __constant char *");
  const operands = args.map((arg, i) => {
    if (i === 0) return convertImplicitly(c, arg, formatType, "in the format of 'printf'");
    if (arg.type.kind === "floating") return convert(arg, scalars.double);
    if (isScalar(componentType(arg.type))) return promote(arg);
    return c.error(arg.span, `'printf' cannot print ${quoted(arg.type)}`);
  });
  if (operands.some(isError)) return errorExpr(name);
  return { kind: "printf", type: scalars.int, span: name, operands };
}

function floatingConstant(type: FloatingType, value: number, arity: number): Special {
  return {
    arity,
    check: (_, span) => ({ kind: "constant", type, span, value: floatConst(type.ir, value) }),
  };
}

function toSpace(space: AddressSpace): Special {
  const check = (c: Checker, name: Token, [arg]: Expr[]): Expr => {
    const pointee = arg.type.kind === "pointer" ? arg.type.pointee : { type: voidType };
    const generic = pointerTo({ ...pointee, space: "generic" });
    const pointer = convertImplicitly(c, arg, generic, `in the argument of '${name.text}'`);
    return convert(pointer, pointerTo({ ...pointee, space }));
  };
  return { arity: 1, check };
}

function publicSpecial(c: Checker, name: string): Special | undefined {
  switch (name) {
    case "to_global":
    case "to_local":
    case "to_private":
      return c.mayNameGenericSpace ? toSpace(name.slice("to_".length) as AddressSpace) : undefined;
    case "printf":
      return { check: printf };
    case "__builtin_expect":
      return { arity: 2, check: (c, span, [value]) => cast(c, span, scalars.long, value) };
    case "__builtin_inff":
    case "__builtin_huge_valf":
      return floatingConstant(scalars.float, Infinity, 0);
    case "__builtin_inf":
    case "__builtin_huge_val":
      return floatingConstant(scalars.double, Infinity, 0);
    case "__builtin_nanf":
      return floatingConstant(scalars.float, NaN, 1);
    case "__builtin_nan":
      return floatingConstant(scalars.double, NaN, 1);
  }
  const type = name.startsWith("as_") ? builtinType(name.slice("as_".length)) : undefined;
  const isNumeric = type && isArithmetic(componentType(type)) && type !== scalars.bool;
  return isNumeric ? reinterpretAs(type) : undefined;
}

/** `types` gives the result's type and then each operand's, from the first argument's. */
function instruction(
  intrinsic: Intrinsic,
  arity: number,
  types: (first: CType) => CType[],
): Special {
  const check = (c: Checker, span: Token, args: Expr[]): Expr => {
    const [type, ...params] = types(args[0]?.type);
    const operands = args.map((arg, i) => convertImplicitly(c, arg, params[i], "in an intrinsic"));
    return { kind: "intrinsic", type, span, operands, intrinsic };
  };
  return { arity, check };
}

function pureInstruction(name: string): Special | undefined {
  const byArity: (readonly PureOp[])[] = [
    [...intUnaryOps, ...floatUnaryOps],
    [...intBinaryOps, ...floatBinaryOps],
    floatTernaryOps,
  ];
  const op = name as PureOp;
  const arity = byArity.findIndex((ops) => ops.includes(op)) + 1;
  if (arity === 0) return undefined;
  return instruction({ kind: "pure", op }, arity, (type) => [type, type, type, type]);
}

function subGroupInstruction(operation: SubGroupOp): Special {
  const intrinsic = { kind: "subgroup", operation } as const;
  switch (operation) {
    case "ballot":
      return instruction(intrinsic, 1, () => [scalars.uint, scalars.bool]);
    case "shuffle":
    case "broadcast":
      return instruction(intrinsic, 2, (type) => [type, type, scalars.uint]);
    default:
      return instruction(intrinsic, 0, () => [operation === "sync" ? voidType : scalars.uint]);
  }
}

function select(c: Checker, span: Token, [test, a, b]: Expr[]): Expr {
  const operands = [condition(c, test), a, convertImplicitly(c, b, a.type, "in an intrinsic")];
  return { kind: "select", type: a.type, span, operands };
}

function hasFma(c: Checker, span: Token): Expr {
  return integerConstant(scalars.int, c.dialect.library?.hasFma ? 1 : 0, span);
}

function unwrapAs(type: CType): Special {
  return { arity: 1, check: (_, _name, [handle]) => convert(handle, type) };
}

function librarySpecial(name: string): Special | undefined {
  switch (name) {
    case "work_dim":
      return instruction({ kind: name }, 0, () => [scalars.uint]);
    case "arguments":
      return instruction({ kind: name }, 0, () => [overloadType("__constant uchar *")]);
    case "barrier":
    case "fence":
      return instruction({ kind: name }, 0, () => [voidType]);
    case "has_fma":
      return { arity: 0, check: hasFma };
    case "select":
      return { arity: 3, check: select };
    case "image_descriptor":
      return unwrapAs(overloadType("__constant uchar *"));
    case "sampler_bits":
      return unwrapAs(scalars.uint);
  }
  const strength = fenceKinds.find((known) => `fence_${known}` === name);
  if (strength) return instruction({ kind: "fence", strength }, 0, () => [voidType]);
  const subGroupOp = subGroupOps.find((known) => `sub_group_${known}` === name);
  if (subGroupOp) return subGroupInstruction(subGroupOp);
  const query = workItemQueries.find((known) => known === name);
  if (query)
    return instruction({ kind: "workitem", query }, 1, () => [scalars.ulong, scalars.uint]);
  const operation = atomicOps.find((known) => `atomic_${known}` === name);
  if (!operation) return pureInstruction(name);
  return instruction({ kind: "atomic", operation }, operation === "cmpxchg" ? 3 : 2, (pointer) => {
    const type = pointer.kind === "pointer" ? pointer.pointee.type : voidType;
    return [type, pointer, type, type];
  });
}

/** Nothing if the name is none of these. */
export function specialCall(c: Checker, name: Token, args: Expr[]): Expr | undefined {
  const special =
    c.dialect.library && name.text.startsWith("__ir_")
      ? librarySpecial(name.text.slice("__ir_".length))
      : (publicSpecial(c, name.text) ?? enqueueSpecial(c, name));
  if (!special) return undefined;
  if (args.some(isError)) return errorExpr(name);
  const { arity = args.length } = special;
  if (arity !== args.length) return wrongArgumentCount(c, name, arity, args.length);
  return special.check(c, name, args);
}
