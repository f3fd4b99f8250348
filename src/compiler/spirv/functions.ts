/**
 * Declares and calls functions. They get the calling convention of OpenCL C, so that units of the
 * two languages can be linked.
 */
import type { FunctionDecl } from "../frontend/ast.js";
import { type Argument, callIntoMemory, returnsInMemory } from "../frontend/lower/calls.js";
import type { Address } from "../frontend/lower/memory.js";
import { type CType, functionOf, isAggregate } from "../frontend/types/types.js";
import type { Value } from "../ir/ir.js";
import { isClangsBlock } from "./block-kernels.js";
import type { Body } from "./body.js";
import { copyForCallee } from "./copy.js";
import { demand } from "./errors.js";
import { callBuiltin } from "./library.js";
import { expectType, scalarCount } from "./operand.js";
import type { FunctionOutline } from "./outline.js";
import type { Callable, ModuleScope } from "./scope.js";
import { expectSized, identifier, NOWHERE, parameterOf, recordOf } from "./types.js";

/** OpenCL C passes no array by itself. */
function asRecord(type: CType): CType {
  return type.kind === "record" ? type : recordOf("Wrapped", [expectSized(type)]);
}

function passedType(type: CType, isByValue = false): CType {
  if (!isByValue) return isAggregate(type) ? asRecord(type) : type;
  demand(
    type.kind === "pointer" && type.pointee.space === "private",
    "ByVal needs a Function pointer",
  );
  return expectSized(asRecord(type.pointee.type));
}

export function declareFunction(scope: ModuleScope, outline: FunctionOutline): Callable {
  const { head, body } = outline;
  const [result, id, , type] = [
    scope.type(head.next()),
    head.next(),
    head.next(),
    scope.type(head.next()),
  ];
  demand(type.kind === "function", "it needs a function type");
  expectType(result, type.result);
  demand(outline.params.length === type.params.length, "its parameters are not those of its type");
  const params = outline.params.map((inst, index) =>
    inst.blame(() => {
      const given = scope.type(inst.next());
      expectType(given, type.params[index].declared.type);
      return parameterOf(passedType(given, scope.outline.decorations(inst.next()).isByValue));
    }),
  );
  const { linkage } = scope.outline.decorations(id);
  const isDefined = body.some((inst) => inst.name === "Label");
  demand(
    isDefined !== (linkage?.kind === "import"),
    "it must be imported or have a body, not both",
  );
  const declaration: FunctionDecl = {
    name: linkage?.name ?? identifier(scope.outline.names.get(id) ?? `function${id}`),
    span: NOWHERE,
    type: functionOf(passedType(result), params, false),
    linkage:
      !linkage || (isDefined && isClangsBlock(linkage.name, type)) ? "internal" : linkage.kind,
    isKernel: false,
    isOverloadable: false,
    isLibrary: false,
    attributes: {},
    calls: new Map(),
  };
  const func = scope.symbols.func(declaration);
  scope.outline.budget.spend(func.params.length);
  func.linkage = declaration.linkage;
  const parameterIds = outline.params.map((param) => param.again().rest()[1]);
  const callable = { type, declaration, parameterIds };
  scope.define(id, { kind: "function", callable });
  return callable;
}

function addressOf(base: Value, { align }: CType): Address {
  return { base, offset: 0, align, volatile: false };
}

/** Defines the parameters, and where the result goes. */
export function receiveArguments(b: Body, { type, declaration, parameterIds }: Callable): void {
  const { params } = b.e.fn;
  let next = 0;
  if (returnsInMemory(declaration.type.result)) b.e.result = addressOf(params[next++], type.result);
  for (const [index, { declared }] of type.params.entries()) {
    const isInMemory = isAggregate(declared.type);
    const passed = params.slice(next, next + (isInMemory ? 1 : scalarCount(declared.type)));
    next += passed.length;
    const values = isInMemory ? b.load(declared.type, addressOf(passed[0], declared.type)) : passed;
    b.define(parameterIds[index], { type: declared.type, values });
  }
}

function passArgument(b: Body, type: CType, passed: CType): Argument {
  const values = b.typed(type);
  if (passed.kind !== "record") return { type, values };
  if (isAggregate(type)) return b.allocate(type, type.align, { type, values });
  return { type, values: [copyForCallee(b.e, passed, addressOf(values[0], passed)).base] };
}

/** LLVM's translator has no instruction for these builtins, and leaves them as imports. */
const UNTRANSLATED_BUILTIN = /^_Z\d+(dot_(?:acc_sat_)?4x8packed_[su]{2}_u?int)/;

export function functionCall(b: Body, result: CType): Value[] {
  const { type, declaration } = b.scope.get(b.inst.next(), "function").callable;
  expectType(result, type.result);
  const builtin = declaration.linkage === "import" && UNTRANSLATED_BUILTIN.exec(declaration.name);
  if (builtin) return callBuiltin(b, builtin[1], ...b.inst.each(() => b.operand())).values;
  const args = type.params.map(({ declared }, index) =>
    passArgument(b, declared.type, declaration.type.params[index].declared.type),
  );
  const callee = b.e.symbols.func(declaration);
  if (returnsInMemory(declaration.type.result)) {
    return b.load(result, callIntoMemory(b.e, callee, result, args));
  }
  const passed = args.flatMap((arg) => arg.values);
  const call = b.e.builder.call(callee, passed);
  return call.type === "void" ? [] : [call];
}
