/** Calls the builtin library of OpenCL C, which does the work of SPIR-V's larger instructions. */
import type { Overload } from "../builtins/overload.js";
import { callOnce, callPerComponent } from "../frontend/lower/calls.js";
import { convertScalar, zero } from "../frontend/lower/scalars.js";
import { overloadType, typeName } from "../frontend/types/names.js";
import { type CType, sameType, scalars } from "../frontend/types/types.js";
import type { Value } from "../ir/ir.js";
import type { Body } from "./body.js";
import { demand, refuse } from "./errors.js";
import { type Operand, signedType } from "./operand.js";

/** 2 for the same type, 1 if only the sign differs, and else too little for any sum to make good. */
function likeness(param: CType, arg: CType): number {
  if (param.kind === "pointer" && arg.kind === "pointer") {
    const isInSpace = param.pointee.space === arg.pointee.space;
    return isInSpace ? likeness(param.pointee.type, arg.pointee.type) : -Infinity;
  }
  if (sameType(param, arg)) return 2;
  return signedType(param) === signedType(arg) ? 1 : -Infinity;
}

/** The overload that takes these types. Where several differ only in sign, the arguments' holds. */
function chooseOverload(b: Body, name: string, args: Operand[]): Overload {
  let best: { overload: Overload; score: number } | undefined;
  for (const overload of b.scope.findBuiltin(name)) {
    const { params } = overload;
    if (params.length !== args.length) continue;
    const score = args.reduce(
      (sum, arg, i) => sum + likeness(overloadType(params[i]), arg.type),
      0,
    );
    if (score === 2 * args.length) return overload;
    if (score > (best?.score ?? 0)) best = { overload, score };
  }
  if (best) return best.overload;
  return refuse(`there is no ${name}(${args.map((arg) => typeName(arg.type)).join(", ")})`);
}

export function callBuiltin(b: Body, name: string, ...args: Operand[]): Operand {
  const { result, symbol, perComponent } = chooseOverload(b, name, args);
  const declaration = b.e.symbols.declaration({ kind: "builtin", symbol, perComponent });
  const type = overloadType(result);
  return {
    type,
    values: (perComponent ? callPerComponent : callOnce)(b.e, declaration, type, args),
  };
}

/** Calls a function of the library that gives a scalar or nothing. */
export function callSymbol({ e }: Body, symbol: string, args: Value[]): Value[] {
  const declaration = e.symbols.declaration({ kind: "builtin", symbol, perComponent: false });
  return [e.builder.call(e.symbols.func(declaration), args)];
}

/** A builtin that answers yes or no, as an integer. */
export function askBuiltin(b: Body, name: string, ...args: Operand[]): Value {
  const [answer] = callBuiltin(b, name, ...args).values;
  return b.e.pure("ne", "i1", [answer, zero(answer.type)]);
}

/** An integer or `bool` as another such type. Builtins fix the widths that SPIR-V leaves open. */
export function resized(b: Body, operand: Operand, type: CType): Operand {
  demand(operand.type.kind === "integer" && type.kind === "integer", "it needs an integer scalar");
  return { type, values: [convertScalar(b.e, operand.values[0], operand.type, type)] };
}

/** The next operand, as a count or an index of 32 bits. */
export function nextUint(b: Body): Operand {
  return resized(b, b.scalar("integer"), scalars.uint);
}
