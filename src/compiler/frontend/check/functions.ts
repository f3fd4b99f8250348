/** Checks the declarations of functions and kernels, and that none calls itself. */
import type { Span } from "../../diagnostics.js";
import type { Linkage } from "../../ir/ir.js";
import type { FunctionDecl, KernelAttributes } from "../ast.js";
import { rangeType } from "../types/enqueue-types.js";
import { quoted } from "../types/names.js";
import {
  type FunctionType,
  isComplete,
  type Parameter,
  sameParameters,
  sameType,
  scalars,
  voidType,
} from "../types/types.js";
import { type Checker, isError } from "./checker.js";
import type { StorageClass } from "./variables.js";

export interface FunctionDeclaration {
  name: string;
  span: Span;
  type: FunctionType;
  storage: StorageClass | undefined;
  isInline: boolean;
  isKernel: boolean;
  isOverloadable: boolean;
  attributes: KernelAttributes;
}

function checkKernelParameter(c: Checker, { name, span, declared: { type } }: Parameter): void {
  if (
    type === scalars.bool ||
    type === rangeType ||
    type.kind === "deviceEvent" ||
    type.kind === "event" ||
    type.kind === "reserveId"
  ) {
    c.error(span, `a kernel cannot take an argument of type ${quoted(type)}`);
  } else if (type.kind === "pointer" && ["private", "generic"].includes(type.pointee.space)) {
    c.error(span, `the kernel argument '${name}' must point to __global, __constant or __local`);
  }
}

function checkSignature(c: Checker, declaration: FunctionDeclaration): void {
  const { name, span, type, storage, isKernel } = declaration;
  if (type.variadic) c.error(span, "only 'printf' can take a variable number of arguments");
  if (!isKernel) return;
  if (type.result !== voidType && type.result.kind !== "error") {
    c.error(span, `the kernel '${name}' must return void`);
  }
  if (storage === "static") c.error(span, `the kernel '${name}' cannot be static`);
  for (const param of type.params) checkKernelParameter(c, param);
}

/** Unlike C99's, an `inline` definition is always usable, and each module may have a copy. */
function linkageOf(c: Checker, { storage, isInline, isKernel }: FunctionDeclaration): Linkage {
  if (c.dialect.library) return "shared";
  if (storage === "static") return "internal";
  return isInline && !isKernel ? "shared" : "export";
}

function hasErrors({ result, params }: FunctionType): boolean {
  return result.kind === "error" || params.some((param) => isError(param.declared));
}

function redeclare(c: Checker, earlier: FunctionDecl, fresh: FunctionDecl): FunctionDecl {
  if (!sameType(earlier.type, fresh.type)) {
    if (!hasErrors(earlier.type) && !hasErrors(fresh.type)) {
      const message = `'${fresh.name}' was declared with the type ${quoted(earlier.type)}`;
      c.conflict(fresh.span, message, earlier.span);
    }
    return fresh;
  }
  if (earlier.linkage === "export") earlier.linkage = fresh.linkage;
  earlier.isKernel ||= fresh.isKernel;
  earlier.attributes = {
    requiredLocalSize: fresh.attributes.requiredLocalSize ?? earlier.attributes.requiredLocalSize,
    reported: { ...earlier.attributes.reported, ...fresh.attributes.reported },
  };
  return earlier;
}

export function declareFunction(c: Checker, declaration: FunctionDeclaration): FunctionDecl {
  checkSignature(c, declaration);
  const { name, span, type, isKernel, isOverloadable, attributes } = declaration;
  const fresh: FunctionDecl = {
    name,
    span,
    type,
    linkage: linkageOf(c, declaration),
    isKernel,
    isOverloadable,
    isLibrary: c.dialect.library !== undefined,
    attributes,
    calls: new Map(),
  };
  const binding = c.linked.get(name) ?? { kind: "functions", span, overloads: [] };
  if (binding.kind !== "functions") {
    c.conflict(span, `'${name}' was declared as a variable`, binding.span);
    return fresh;
  }
  c.linked.set(name, binding);
  if (c.scope.names.get(name) !== binding) c.bind(name, span, binding);
  const earlier = binding.overloads.find(
    (other) => sameParameters(other.type, type) || !(other.isOverloadable || isOverloadable),
  );
  if (earlier) return redeclare(c, earlier, fresh);
  binding.overloads.push(fresh);
  c.unit.functions.push(fresh);
  return fresh;
}

/** Checks what only a definition needs. Its parameter names replace those of a prototype. */
export function startDefinition(
  c: Checker,
  fn: FunctionDecl,
  span: Span,
  type: FunctionType,
): void {
  if (fn.definition) c.conflict(span, `'${fn.name}' is defined twice`, fn.span);
  fn.span = span;
  fn.type = type;
  if (type.result !== voidType && !isComplete(type.result)) {
    c.error(span, `'${fn.name}' returns the incomplete type ${quoted(type.result)}`);
  }
  for (const { name, span, declared } of type.params) {
    if (!isComplete(declared.type)) {
      c.error(span, `'${name}' has the incomplete type ${quoted(declared.type)}`);
    }
  }
}

function subject({ name, block }: FunctionDecl): string {
  return block ? "a block" : `'${name}'`;
}

/** A depth-first search with its own stack, since a chain of calls may be of any length. */
export function checkRecursion(c: Checker): void {
  const states = new Map<FunctionDecl, "open" | "done">();
  for (const root of c.unit.functions) {
    if (states.has(root)) continue;
    states.set(root, "open");
    const path = [{ fn: root, calls: root.calls.entries() }];
    while (path.length > 0) {
      const { fn, calls } = path[path.length - 1];
      const next = calls.next();
      if (next.done) {
        states.set(fn, "done");
        path.pop();
        continue;
      }
      const [callee, span] = next.value;
      if (states.get(callee) === "open") {
        const through = callee === fn ? "" : ` through ${subject(fn)}`;
        c.error(span, `${subject(callee)} calls itself${through}, and OpenCL C has no recursion`);
      } else if (!states.has(callee)) {
        states.set(callee, "open");
        path.push({ fn: callee, calls: callee.calls.entries() });
      }
    }
  }
}
