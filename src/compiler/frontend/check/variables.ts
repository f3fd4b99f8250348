/** Checks the declarations of variables: where each address space is allowed, and linkage. */
import type { Span } from "../../diagnostics.js";
import type { AddressSpace } from "../../ir/types.js";
import type { Initializer, Place, Variable } from "../ast.js";
import { MAX_STATIC_BYTES, MAX_VARIABLE_BYTES } from "../limits.js";
import { constantComponents, staticData } from "../lower/constants.js";
import { quoted } from "../types/names.js";
import {
  alignmentOf,
  arrayOf,
  type CType,
  errorType,
  isAggregate,
  isComplete,
  type Qualified,
  sameType,
  scalars,
} from "../types/types.js";
import { type Checker, isError } from "./checker.js";

export type StorageClass = "typedef" | "static" | "extern";

export interface VariableDeclaration {
  name: string;
  span: Span;
  declared: Qualified;
  storage: StorageClass | undefined;
  aligned: number | undefined;
  hasInitializer: boolean;
}

export function newVariable(name: string, span: Span, declared: Qualified): Variable {
  return {
    kind: "variable",
    name,
    span,
    declared,
    align: alignmentOf(declared),
    linkage: "internal",
    assigned: false,
    addressed: false,
    indexed: false,
  };
}

/** `bytes` ends in its terminating zero. */
export function stringLiteral(span: Span, bytes: Uint8Array): Place {
  const type = arrayOf(scalars.char, bytes.length);
  const variable = newVariable("string", span, { type, space: "constant" });
  variable.data = { bytes, relocations: [] };
  return { kind: "string", type, span, qualified: variable.declared, variable };
}

function spaceOf(c: Checker, { declared, storage }: VariableDeclaration): AddressSpace {
  if (declared.space) return declared.space;
  if (declared.type.kind === "sampler" && (!c.fn || storage === "static")) return "constant";
  return c.hasGlobalVariables && (!c.fn || storage) ? "global" : "private";
}

/** For a variable that lasts as long as the program, and is not `__constant`. */
function staticMisplacement(
  c: Checker,
  { name, declared: { type }, storage }: VariableDeclaration,
  space: AddressSpace,
): string | undefined {
  if (space === "global" && c.hasGlobalVariables) {
    const isHandle = type.kind === "sampler" || type.kind === "event" || type.kind === "reserveId";
    return isHandle ? `a variable of type ${quoted(type)} cannot be __global` : undefined;
  }
  const allowed = c.hasGlobalVariables ? "__global or __constant" : "__constant";
  return `'${name}' is ${c.fn ? storage : "at program scope"}, so it must be ${allowed}`;
}

function misplacement(
  c: Checker,
  declaration: VariableDeclaration,
  space: AddressSpace,
): string | undefined {
  const { name, declared, storage, hasInitializer } = declaration;
  if (declared.type.kind === "image") return "an image can only be a function's parameter";
  if (declared.type.kind === "pipe") return "a pipe can only be a function's parameter";
  if (declared.type.kind === "deviceEvent" && (!c.fn || storage)) {
    return "a 'clk_event_t' cannot last as long as the program";
  }
  if (space === "constant") {
    const isDefined = hasInitializer || storage === "extern";
    return isDefined ? undefined : `the __constant variable '${name}' needs an initializer`;
  }
  if (space === "local" && c.dialect.library) return undefined;
  if (!c.fn || storage) return staticMisplacement(c, declaration, space);
  if (space === "global" && c.hasGlobalVariables)
    return `'${name}' is __global, so it must be static`;
  if (space === "global" || space === "generic") {
    return `'${name}' cannot be __${space}: only what a pointer points to can`;
  }
  if (space !== "local") return undefined;
  if (!c.fn.isKernel) return `the __local variable '${name}' must be declared in a kernel`;
  return hasInitializer ? `the __local variable '${name}' cannot have an initializer` : undefined;
}

function checkedType(c: Checker, declaration: VariableDeclaration, space: AddressSpace): CType {
  const { name, span, storage, hasInitializer } = declaration;
  const { type } = declaration.declared;
  if (type.kind === "error") return type;
  const problem = misplacement(c, declaration, space);
  if (problem) return c.typeError(span, problem);
  const completedLater = hasInitializer ? type.kind === "array" : storage === "extern";
  if (!isComplete(type) && !completedLater) {
    return c.typeError(span, `'${name}' has the incomplete type ${quoted(type)}`);
  }
  return withinSizeLimit(c, name, span, type);
}

function withinSizeLimit(c: Checker, name: string, span: Span, type: CType): CType {
  if (type.size <= MAX_VARIABLE_BYTES) return type;
  return c.typeError(span, `'${name}' is larger than the limit of ${MAX_VARIABLE_BYTES} bytes`);
}

/** Finds the variable that this declaration declares again, if there is one. */
function linkVariable(c: Checker, variable: Variable, hasInitializer: boolean): Variable {
  const { name, span, declared } = variable;
  const earlier = c.linked.get(name);
  if (!earlier) {
    c.linked.set(name, variable);
    c.unit.variables.push(variable);
    return variable;
  }
  if (isError(declared) || (earlier.kind === "variable" && isError(earlier.declared))) {
    return variable;
  }
  if (earlier.kind !== "variable" || !sameType(earlier.declared.type, declared.type)) {
    c.conflict(span, `'${name}' was declared with another type`, earlier.span);
    return variable;
  }
  if (earlier.declared.space !== declared.space) {
    c.conflict(span, `'${name}' was declared __${earlier.declared.space}`, earlier.span);
    return variable;
  }
  if (hasInitializer && earlier.data && !earlier.isTentative) {
    c.conflict(span, `'${name}' is defined twice`, earlier.span);
    return variable;
  }
  if (!isComplete(earlier.declared.type)) earlier.declared = declared;
  earlier.align = Math.max(earlier.align, variable.align);
  return earlier;
}

/** As x86-64 compilers do. Kernels rely on it when they read an array as vectors. */
function arrayAlignment({ kind, size }: CType): number {
  return kind === "array" && size >= 16 ? 16 : 1;
}

/** A variable that is in no scope yet, as a compound literal's never is. */
export function checkedVariable(c: Checker, declaration: VariableDeclaration): Variable {
  const { name, span, aligned } = declaration;
  const space = spaceOf(c, declaration);
  const type = checkedType(c, declaration, space);
  const variable = newVariable(name, span, { ...declaration.declared, type, space });
  variable.align = Math.max(variable.align, aligned ?? 1, arrayAlignment(type));
  return variable;
}

export function declareVariable(c: Checker, declaration: VariableDeclaration): Variable {
  const { name, span, storage, hasInitializer } = declaration;
  const variable = checkedVariable(c, declaration);
  if (c.fn && storage !== "extern") {
    c.bind(name, span, variable);
    return variable;
  }
  if (c.dialect.library) variable.linkage = "shared";
  else if (storage !== "static") variable.linkage = "export";
  const linked = linkVariable(c, variable, hasInitializer);
  const earlier = c.scope.names.get(name);
  if (!earlier || earlier !== c.linked.get(name)) c.bind(name, span, linked);
  return linked;
}

function completeArray(c: Checker, variable: Variable, initializer: Initializer): void {
  const { name, span, declared } = variable;
  if (declared.type.kind !== "array" || declared.type.length !== undefined) return;
  let type: CType = errorType;
  if (initializer.kind === "aggregate") {
    let length = 0;
    for (const index of initializer.elements.keys()) length = Math.max(length, index + 1);
    type = withinSizeLimit(c, name, span, arrayOf(declared.type.element, length));
  }
  variable.declared = { ...declared, type };
  variable.align = Math.max(variable.align, arrayAlignment(type));
}

function reserveStaticBytes(c: Checker, { declared, span }: Variable): void {
  c.staticBytes += declared.type.size;
  if (c.staticBytes <= MAX_STATIC_BYTES) return;
  const spaces = c.hasGlobalVariables ? "__constant and __global" : "__constant";
  c.log.fatal(
    span,
    `the ${spaces} variables together exceed the limit of ${MAX_STATIC_BYTES} bytes`,
  );
}

/** For a declaration that has no initializer and is not `extern`. */
export function defineTentatively(c: Checker, variable: Variable): void {
  const { type, space } = variable.declared;
  if (space !== "global" || variable.data || type.kind === "error") return;
  reserveStaticBytes(c, variable);
  variable.data = { bytes: new Uint8Array(type.size), relocations: [] };
  variable.isTentative = true;
}

function defineStatic(c: Checker, variable: Variable, initializer: Initializer): void {
  const { type, space } = variable.declared;
  if (!variable.isTentative) reserveStaticBytes(c, variable);
  variable.isTentative = false;
  const result = staticData(type, initializer);
  if ("bytes" in result) {
    variable.data = result;
  } else if (!isError(result)) {
    const message = `the initializer of the __${space} variable '${variable.name}' is not constant`;
    c.error(result.span, message);
  }
}

export function initializeVariable(c: Checker, variable: Variable, initializer: Initializer): void {
  completeArray(c, variable, initializer);
  const { type, space, isConst, isVolatile } = variable.declared;
  if (type.kind === "error") return;
  if (space === "constant" || space === "global") defineStatic(c, variable, initializer);
  const isReadOnly = (isConst || space === "constant") && !isVolatile;
  if (!isReadOnly || isAggregate(type) || initializer.kind !== "value") return;
  if (isError(initializer.value)) variable.declared = { type: errorType, space };
  else variable.constant = constantComponents(initializer.value);
}
