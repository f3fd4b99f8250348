/** Checks the declarations of variables: where each address space is allowed, and linkage. */
import type { Span } from "../../diagnostics.js";
import type { AddressSpace } from "../../ir/types.js";
import type { Initializer, Place, Variable } from "../ast.js";
import { MAX_CONSTANT_BYTES, MAX_VARIABLE_BYTES } from "../limits.js";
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
import { halfError, isHalf } from "./conversions.js";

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
  const isSharedSampler = declared.type.kind === "sampler" && (!c.fn || storage === "static");
  return declared.space ?? (isSharedSampler ? "constant" : "private");
}

function misplacement(
  c: Checker,
  { name, declared, storage, hasInitializer }: VariableDeclaration,
  space: AddressSpace,
): string | undefined {
  if (declared.type.kind === "image") return "an image can only be a function's parameter";
  if (space === "constant") {
    const isDefined = hasInitializer || storage === "extern";
    return isDefined ? undefined : `the __constant variable '${name}' needs an initializer`;
  }
  if (!c.fn) return `'${name}' is at program scope, so it must be __constant`;
  if (storage) return `'${name}' is ${storage}, so it must be __constant`;
  if (space === "global") return `'${name}' cannot be __global: only what a pointer points to can`;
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
  if (isHalf(type)) return halfError(c, span).type;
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
  if (hasInitializer && earlier.data) {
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

function defineConstant(c: Checker, variable: Variable, initializer: Initializer): void {
  const { type } = variable.declared;
  c.constantBytes += type.size;
  if (c.constantBytes > MAX_CONSTANT_BYTES) {
    const limit = `the limit of ${MAX_CONSTANT_BYTES} bytes`;
    c.log.fatal(variable.span, `the __constant variables together exceed ${limit}`);
  }
  const result = staticData(type, initializer);
  if ("bytes" in result) {
    variable.data = result;
  } else if (!isError(result)) {
    const message = `the initializer of the __constant variable '${variable.name}' is not constant`;
    c.error(result.span, message);
  }
}

export function initializeVariable(c: Checker, variable: Variable, initializer: Initializer): void {
  completeArray(c, variable, initializer);
  const { type, space, isConst, isVolatile } = variable.declared;
  if (type.kind === "error") return;
  if (space === "constant") defineConstant(c, variable, initializer);
  const isReadOnly = (isConst || space === "constant") && !isVolatile;
  if (!isReadOnly || isAggregate(type) || initializer.kind !== "value") return;
  if (isError(initializer.value)) variable.declared = { type: errorType, space };
  else variable.constant = constantComponents(initializer.value);
}
