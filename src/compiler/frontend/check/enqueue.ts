/** Checks the builtins that take a block: `enqueue_kernel` and the queries (OpenCL C 6.15.17). */
import { enqueueSymbols } from "../../enqueue/contract.js";
import type { Token } from "../../preprocess/token.js";
import type { Expr } from "../ast.js";
import { rangeType } from "../types/enqueue-types.js";
import { quoted } from "../types/names.js";
import {
  type CType,
  deviceEventType,
  type FunctionType,
  pointerTo,
  queueType,
  scalars,
  voidType,
} from "../types/types.js";
import { afterBlock, literalOf, requireEnqueue, savedCaptures } from "./blocks.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { addressOfPlace, convert, convertImplicitly, zeroOf } from "./conversions.js";
import type { Special } from "./intrinsics.js";

/** Where the block stands among the arguments of `enqueue_kernel`. */
const BLOCK_INDEX = { withoutEvents: 3, withEvents: 6 };

function argumentAs(c: Checker, name: Token, args: Expr[], index: number, type: CType): Expr {
  return convertImplicitly(c, args[index], type, `in argument ${index + 1} of '${name.text}'`);
}

function rangeAddress(c: Checker, name: Token, args: Expr[], index: number): Expr {
  const value = argumentAs(c, name, args, index, rangeType);
  if (isError(value)) return value;
  const { span, type } = value;
  const qualified = { type, space: "private" } as const;
  const copy = addressOfPlace({ kind: "temporary", type, span, qualified, value }, qualified, span);
  return convert(copy, pointerTo({ type, isConst: true, space: "generic" }));
}

function isLocalPointer(type: CType): boolean {
  return type.kind === "pointer" && type.pointee.space === "local";
}

/** The type of a block that can run as a kernel, or nothing after reporting why this is none. */
function kernelBlock(c: Checker, name: Token, { type, span }: Expr): FunctionType | undefined {
  if (type.kind !== "block") {
    c.error(span, `'${name.text}' needs a block, not ${quoted(type)}`);
    return undefined;
  }
  const { result, params } = type.signature;
  const types = params.map(({ declared }) => declared.type);
  if ([result, ...types].some(({ kind }) => kind === "error")) return undefined;
  const wrong = types.find((param) => !isLocalPointer(param));
  if (wrong) {
    const message = `a block for '${name.text}' can take only __local pointers, not ${quoted(wrong)}`;
    c.error(span, message, "let it capture the value instead");
  } else if (result !== voidType) {
    c.error(span, `a block for '${name.text}' must return void, not ${quoted(result)}`);
  }
  return wrong || result !== voidType ? undefined : type.signature;
}

/** The specification leaves their use undefined, and other compilers let them pass. */
function warnOfLostMemory(c: Checker, block: Expr): void {
  for (const { saved, value } of literalOf(block).captures.values()) {
    const space = value.type.kind === "pointer" && value.type.pointee.space;
    if (space !== "local" && space !== "private") continue;
    const message = `an enqueued block cannot reach the __${space} memory of '${saved.name}'`;
    c.log.warning(value.span, message, { hint: "capture a struct, which is copied" });
  }
}

function eventOperands(c: Checker, name: Token, args: Expr[], hasEvents: boolean): Expr[] {
  const event = { type: deviceEventType, space: "generic" } as const;
  const types = [scalars.uint, pointerTo({ ...event, isConst: true }), pointerTo(event)];
  return types.map((type, i) =>
    hasEvents ? argumentAs(c, name, args, BLOCK_INDEX.withoutEvents + i, type) : zeroOf(type, name),
  );
}

function localSize(c: Checker, size: Expr): Expr {
  if (size.type.kind === "integer") return convert(size, scalars.ulong);
  return c.error(size.span, `a size of local memory must be an integer, not ${quoted(size.type)}`);
}

function enqueueKernel(c: Checker, name: Token, args: Expr[]): Expr {
  const index = args.findIndex(({ type }) => type.kind === "block");
  if (!Object.values(BLOCK_INDEX).includes(index)) {
    return c.error(
      name,
      "'enqueue_kernel' needs a block as its argument 4 or 7",
      "it takes a queue, flags, a range, perhaps three arguments about events, and then the block",
    );
  }
  const [block, ...given] = args.slice(index);
  const signature = kernelBlock(c, name, block);
  if (!signature) return errorExpr(name);
  if (given.length !== signature.params.length) {
    const counts = `${signature.params.length}, not ${given.length}`;
    return c.error(
      name,
      `'enqueue_kernel' needs a size for each parameter of the block: ${counts}`,
    );
  }
  const leading = [
    argumentAs(c, name, args, 0, queueType),
    argumentAs(c, name, args, 1, scalars.int),
    rangeAddress(c, name, args, 2),
    ...eventOperands(c, name, args, index === BLOCK_INDEX.withEvents),
  ];
  const sizes = given.map((size) => localSize(c, size));
  if ([...leading, ...sizes].some(isError)) return errorExpr(name);
  warnOfLostMemory(c, block);
  return afterBlock(block, {
    kind: "enqueue",
    type: scalars.int,
    span: name,
    leading,
    literal: literalOf(block),
    args: [...savedCaptures(block), ...sizes],
  });
}

/** A query's last argument is the block, and it may have a range before that. */
function query(symbol: string, arity: number): Special {
  const check = (c: Checker, name: Token, given: Expr[]): Expr => {
    const block = given[arity - 1];
    const args = arity > 1 ? [rangeAddress(c, name, given, 0)] : [];
    if (!kernelBlock(c, name, block) || args.some(isError)) return errorExpr(name);
    const callee = { kind: "builtin", symbol, perComponent: false } as const;
    return afterBlock(block, { kind: "call", type: scalars.uint, span: name, callee, args });
  };
  return { arity, check };
}

function nullEvent(_: Checker, span: Token): Expr {
  const value = { op: "const", type: "i64", bits: BigInt.asUintN(64, -1n) } as const;
  return { kind: "constant", type: deviceEventType, span, value };
}

function findSpecial(name: string): Special | undefined {
  switch (name) {
    case "enqueue_kernel":
      return { check: enqueueKernel };
    case "get_kernel_work_group_size":
      return query(enqueueSymbols.workGroupSize, 1);
    case "get_kernel_preferred_work_group_size_multiple":
      return query(enqueueSymbols.preferredMultiple, 1);
    case "get_kernel_sub_group_count_for_ndrange":
      return query(enqueueSymbols.subGroupCount, 2);
    case "get_kernel_max_sub_group_size_for_ndrange":
      return query(enqueueSymbols.maxSubGroupSize, 2);
    case "__builtin_null_event":
      return { arity: 0, check: nullEvent };
    default:
      return undefined;
  }
}

export function enqueueSpecial(c: Checker, name: Token): Special | undefined {
  const special = findSpecial(name.text);
  if (!special || requireEnqueue(c, name, `'${name.text}'`)) return special;
  return { check: () => errorExpr(name) };
}
