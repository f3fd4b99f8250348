/** The types, variables and permissions that generated code has at one point. */
import type { Random } from "./random.js";

export const intTypes = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
export const floatTypes = ["float", "double"];
/** The usual types come up more often. */
export const scalarTypes = [...intTypes, ...floatTypes, "int", "uint", "uint", "float"];
export const vectorTypes = [
  ...["uchar4", "uchar8", "short2", "ushort8", "int4", "uint3", "uint4", "ulong2"],
  ...["float2", "float3", "float4", "double2"],
];

export const elementOf = (type: string) => type.replace(/\d+$/, "");
export const lengthOf = (type: string) => Number(type.match(/\d+$/)?.[0] ?? 1);
export const isFloating = (type: string) => floatTypes.includes(elementOf(type));
export const isSigned = (type: string) => !type.startsWith("u");

export function bitsOf(type: string) {
  if (type.includes("char")) return 8;
  if (type.includes("short")) return 16;
  return type.includes("long") || type.includes("double") ? 64 : 32;
}

/** Something to read, such as a variable, a member, or an element at an index yet to be chosen. */
export interface Place {
  type: string;
  /** The text of the place, whose indices are made in the given scope. */
  text: string | ((scope: Scope) => string);
  /** It has one value in the whole work-group, if its indices do. */
  uniform?: boolean;
  writable?: boolean;
  /** A loop's counter is never negative, and is below this. */
  below?: number;
}

/** A `break`, `continue`, `goto` or `return`. */
export interface Jump {
  text: string;
  /** Some work-items may take it without the others, as it skips nothing that needs them all. */
  mayDiverge: boolean;
}

export interface Scope {
  random: Random;
  places: Place[];
  jumps: Jump[];
  /** The whole work-group is here together. Only then may uniform variables change. */
  converged: boolean;
  /** Expressions must have one value in the whole work-group. */
  uniformOnly: boolean;
  /** How much deeper expressions may nest. */
  depth: number;
  /** How often the code here may run. */
  repeats: number;
  /** Shared by all scopes of a function. */
  budget: { statements: number; names: number };
  helpers: { name: string; result: string; pointees: string[] }[];
  /** Absent in a helper function. */
  kernel?: { groupSize: number; usesGroups: boolean };
  mayUseBarriers: boolean;
}

export function textOf(place: Place, scope: Scope) {
  return typeof place.text === "string" ? place.text : place.text(scope);
}

export function freshName(scope: Scope, prefix: string) {
  return `${prefix}${scope.budget.names++}`;
}

export function uniformScope(scope: Scope): Scope {
  return { ...scope, uniformOnly: true };
}

/** For code that only some work-items may run. */
export function divergedScope(scope: Scope): Scope {
  return { ...scope, converged: false, jumps: scope.jumps.filter((jump) => jump.mayDiverge) };
}

/** Text with lists of statements in it. Any statement of a list can go, and the rest stay defined. */
export interface Statement {
  parts: (string | Statement[])[];
  /** Its lists may also stand in its place. */
  unwraps?: boolean;
  /** It must stay, though the program would build without it. */
  essential?: boolean;
}

export function statement(...parts: Statement["parts"]): Statement {
  return { parts };
}

export function render(statements: Statement[], indent = ""): string {
  const renderPart = (part: string | Statement[]) =>
    typeof part === "string" ? `${indent}${part}\n` : render(part, `${indent}  `);
  return statements.flatMap(({ parts }) => parts.map(renderPart)).join("");
}
