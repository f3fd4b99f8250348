/** Checks calls: of the program's functions, of builtins, and of both under one name. */

import { enqueueBuiltins } from "../../builtins/enqueue/table.js";
import { isExtensionBuiltin } from "../../builtins/index.js";
import type { Overload } from "../../builtins/overload.js";
import type { Token } from "../../preprocess/token.js";
import type { Expr, FunctionDecl } from "../ast.js";
import { DEVICE_ENQUEUE } from "../types/enqueue-types.js";
import { overloadType, typeName } from "../types/names.js";
import { type CType, isComplete, isHalf, voidType } from "../types/types.js";
import { blockUse, callBlock, requireEnqueue } from "./blocks.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { convertImplicitly, rvalue } from "./conversions.js";
import { specialCall, wrongArgumentCount } from "./intrinsics.js";
import { bestCandidates, type Candidate } from "./overloads.js";
import { pipeCall } from "./pipes.js";

const MAX_FORMS_IN_HINT = 3;

function declaredCandidate(declaration: FunctionDecl): Candidate {
  const { result, params } = declaration.type;
  const callee = { kind: "function", declaration } as const;
  return { result, params: params.map((param) => param.declared.type), callee };
}

/** Lazily, since a builtin has up to hundreds of overloads and an exact match ends the search. */
function* candidates(declared: FunctionDecl[], builtins: Overload[]): Iterable<Candidate> {
  yield* declared.map(declaredCandidate);
  for (const { result, params, symbol, perComponent } of builtins) {
    const callee = { kind: "builtin", symbol, perComponent } as const;
    yield { result: overloadType(result), params: params.map(overloadType), callee };
  }
}

function callCandidate(c: Checker, name: Token, candidate: Candidate, operands: Expr[]): Expr {
  const { result, params, callee } = candidate;
  if (operands.length !== params.length) {
    return wrongArgumentCount(c, name, params.length, operands.length);
  }
  const args = operands.map((operand, i) =>
    convertImplicitly(c, operand, params[i], `in argument ${i + 1} of '${name.text}'`),
  );
  if (args.some(isError) || result.kind === "error") return errorExpr(name);
  if (result !== voidType && !isComplete(result)) {
    return c.error(name, `'${name.text}' returns the incomplete type '${typeName(result)}'`);
  }
  if (callee.kind === "function" && !c.fn?.calls.has(callee.declaration)) {
    c.fn?.calls.set(callee.declaration, name);
  }
  return { kind: "call", type: result, span: name, callee, args };
}

function typeList(types: CType[]): string {
  return `(${types.map(typeName).join(", ")})`;
}

function formList(forms: Candidate[]): string {
  const listed = forms.slice(0, MAX_FORMS_IN_HINT).map((form) => typeList(form.params));
  const more = forms.length - listed.length;
  return listed.join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function overloadedCall(
  c: Checker,
  name: Token,
  declared: FunctionDecl[],
  builtins: Overload[],
  args: Expr[],
): Expr {
  const best = bestCandidates(candidates(declared, builtins), args);
  if (best.length === 1) return callCandidate(c, name, best[0], args);
  // Where a program's own plain function shares a builtin's name, doubt goes its way.
  const plain = declared.find((declaration) => !declaration.isOverloadable);
  if (plain) return callCandidate(c, name, declaredCandidate(plain), args);
  const given = typeList(args.map((arg) => arg.type));
  if (best.length > 1) {
    const hint = `cast the arguments to choose among ${formList(best)}`;
    return c.error(name, `the call of '${name.text}' with ${given} is ambiguous`, hint);
  }
  const all = [...candidates(declared, builtins)];
  if (all.length === 1) return callCandidate(c, name, all[0], args);
  return c.error(name, `no form of '${name.text}' takes ${given}`, `it takes ${formList(all)}`);
}

/** Reports a name that nothing declares, once for each function. */
export function undeclared(c: Checker, name: Token, message: string): Expr {
  let scope = c.scope;
  while (scope.parent?.parent) scope = scope.parent;
  scope.names.set(name.text, { kind: "undeclared", span: name });
  return c.error(name, message);
}

function involvesHalf({ type }: Expr): boolean {
  return isHalf(type.kind === "pointer" ? type.pointee.type : type);
}

/** Leaves out what would change the meaning of a program that was written without extensions. */
function findBuiltins(
  c: Checker,
  name: string,
  declared: FunctionDecl[],
  args: Expr[],
): Overload[] {
  const isPlain = declared.some((declaration) => !declaration.isOverloadable);
  if (isPlain && isExtensionBuiltin(name)) return [];
  if (Object.hasOwn(enqueueBuiltins, name) && !c.hasFeature(DEVICE_ENQUEUE)) return [];
  const builtins = c.dialect.findBuiltin(name, !args.some(involvesHalf));
  if (c.mayNameGenericSpace) return builtins;
  return builtins.filter(({ params }) => !params.some((param) => param.includes("__generic")));
}

export function call(c: Checker, name: Token, operands: Expr[]): Expr {
  const binding = c.lookUp(name.text);
  const args = operands.map((operand) => rvalue(c, operand));
  if (binding?.kind === "undeclared") return errorExpr(name);
  if (binding?.kind === "block") return callBlock(c, name, blockUse(c, binding, name), args);
  if (binding && binding.kind !== "functions") {
    return c.error(name, `'${name.text}' is not a function`);
  }
  const declared = binding?.overloads ?? [];
  const builtins = findBuiltins(c, name.text, declared, args);
  if (declared.length + builtins.length === 0) {
    if (Object.hasOwn(enqueueBuiltins, name.text) && !requireEnqueue(c, name, `'${name.text}'`)) {
      return errorExpr(name);
    }
    const special = specialCall(c, name, args) ?? pipeCall(c, name, args);
    return special ?? undeclared(c, name, `there is no function '${name.text}'`);
  }
  if (args.some(isError)) return errorExpr(name);
  return overloadedCall(c, name, declared, builtins, args);
}
