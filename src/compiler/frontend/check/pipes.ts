/** Checks the calls of the pipe functions (OpenCL C 6.15.16), which take packets of any type. */
import {
  commitSymbol,
  type Holder,
  PIPES,
  type PipeEnd,
  reserveSymbol,
  transferSymbol,
} from "../../builtins/pipes/symbols.js";
import type { Token } from "../../preprocess/token.js";
import type { Expr } from "../ast.js";
import { quoted } from "../types/names.js";
import {
  alignmentOf,
  type CType,
  type PipeType,
  reserveIdType,
  sameType,
  scalars,
  voidType,
} from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { convertImplicitly, integerConstant, zeroOf } from "./conversions.js";

const PIPE_FUNCTION = /^(?:(?:(work_group|sub_group)_)?(reserve|commit)_)?(read|write)_pipe$/;
const PIPE_QUERY = /^get_pipe_(num|max)_packets$/;

/** A call as the program has written it. */
interface Call {
  c: Checker;
  name: Token;
  args: Expr[];
}

interface Form {
  arities: number[];
  check(call: Call): Expr;
}

function libraryCall({ name }: Call, symbol: string, type: CType, args: Expr[]): Expr {
  if (args.some(isError)) return errorExpr(name);
  const callee = { kind: "builtin", symbol, perComponent: false } as const;
  return { kind: "call", type, span: name, callee, args };
}

function argument({ c, name, args }: Call, index: number, type: CType): Expr {
  return convertImplicitly(c, args[index], type, `in argument ${index + 1} of '${name.text}'`);
}

/** Either end will do if none is given. */
function pipeArgument({ c, name, args: [pipe] }: Call, end?: PipeEnd): Expr {
  const { type, span } = pipe;
  if (type.kind === "pipe" && (!end || type.access === `${end}_only`)) return pipe;
  const wanted = end ? `a __${end}_only pipe` : "a pipe";
  const isUnmarked = type.kind === "pipe" && end === "write";
  const hint = isUnmarked ? "a pipe is __read_only unless it is declared __write_only" : undefined;
  return c.error(span, `'${name.text}' needs ${wanted}, not ${quoted(type)}`, hint);
}

function packetArgument({ c, name, args }: Call, { packet }: PipeType, end: PipeEnd): Expr {
  const pointer = args[args.length - 1];
  const { type, span } = pointer;
  if (type.kind !== "pointer" || !sameType(type.pointee.type, packet)) {
    const wanted = `a pointer to the pipe's packet type ${quoted(packet)}`;
    return c.error(span, `'${name.text}' needs ${wanted}, not ${quoted(type)}`);
  }
  if (end === "read" && (type.pointee.isConst || type.pointee.space === "constant")) {
    return c.error(span, `'${name.text}' cannot store a packet through ${quoted(type)}`);
  }
  return pointer;
}

function transfer(call: Call, end: PipeEnd): Expr {
  const pipe = pipeArgument(call, end);
  if (pipe.type.kind !== "pipe") return pipe;
  const pointer = packetArgument(call, pipe.type, end);
  if (pointer.type.kind !== "pointer") return pointer;
  const isReserved = call.args.length === 4;
  const place = isReserved
    ? [argument(call, 1, reserveIdType), argument(call, 2, scalars.uint)]
    : [];
  const { pointee } = pointer.type;
  const { size } = pointee.type;
  const packet = { size, align: alignmentOf(pointee), space: pointee.space };
  const args = [pipe, ...place, pointer, integerConstant(scalars.uint, size, call.name)];
  return libraryCall(call, transferSymbol(end, isReserved, packet), scalars.int, args);
}

function reserve(call: Call, holder: Holder, end: PipeEnd): Expr {
  const args = [pipeArgument(call, end), argument(call, 1, scalars.uint)];
  return libraryCall(call, reserveSymbol(holder, end), reserveIdType, args);
}

function commit(call: Call, holder: Holder, end: PipeEnd): Expr {
  const args = [pipeArgument(call, end), argument(call, 1, reserveIdType)];
  return libraryCall(call, commitSymbol(holder), voidType, args);
}

function query(call: Call): Expr {
  return libraryCall(call, `__${call.name.text}`, scalars.uint, [pipeArgument(call)]);
}

function isValid(call: Call): Expr {
  const id = argument(call, 0, reserveIdType);
  return libraryCall(call, "__is_valid_reserve_id", scalars.bool, [id]);
}

function formOf(name: string): Form | undefined {
  if (name === "is_valid_reserve_id") return { arities: [1], check: isValid };
  if (name === "__builtin_null_reserve_id") {
    return { arities: [0], check: (call) => zeroOf(reserveIdType, call.name) };
  }
  if (PIPE_QUERY.test(name)) return { arities: [1], check: query };
  const [, holder = "item", action, end] = PIPE_FUNCTION.exec(name) ?? [];
  if (!end) return undefined;
  if (!action) return { arities: [2, 4], check: (call) => transfer(call, end as PipeEnd) };
  const check = action === "reserve" ? reserve : commit;
  return { arities: [2], check: (call) => check(call, holder as Holder, end as PipeEnd) };
}

/** Nothing if the name is none of theirs. */
export function pipeCall(c: Checker, name: Token, args: Expr[]): Expr | undefined {
  const form = formOf(name.text);
  if (!form) return undefined;
  if (args.some(isError)) return errorExpr(name);
  if (!c.hasFeature(PIPES)) return c.error(name, "pipes are not available", c.featureHint(PIPES));
  const { arities, check } = form;
  if (arities.includes(args.length)) return check({ c, name, args });
  const wanted = `${arities.join(" or ")} ${arities[0] === 1 ? "argument" : "arguments"}`;
  return c.error(name, `'${name.text}' takes ${wanted}, not ${args.length}`);
}
