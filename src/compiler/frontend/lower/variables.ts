/** Gives each private variable the cheapest home that its uses allow, and initializes it. */
import { undef } from "../../ir/constants.js";
import type { Alloca, Value } from "../../ir/ir.js";
import { type Initializer, isPrivate, type Variable } from "../ast.js";
import { fieldsOf, partOf } from "../types/layout.js";
import {
  type ArrayType,
  type CType,
  componentCount,
  isAggregate,
  type RecordType,
} from "../types/types.js";
import { clearObject, copyObject, needsLoop } from "./aggregates.js";
import { isEvaluatingConstant, staticData } from "./constants.js";
import type { Emitter } from "./emitter.js";
import { lowerRecord, lowerValue } from "./expressions.js";
import {
  type Address,
  inMemory,
  type Location,
  offsetBy,
  scatteredLocal,
  write,
} from "./memory.js";
import { irType } from "./scalars.js";

type Elements = Map<number, Initializer>;

/** A larger table is mostly zeros, which would only swell the program's constant data. */
const MAX_SHARED_TABLE_BYTES = 65536;

function clearOmitted(
  e: Emitter,
  type: ArrayType | RecordType,
  to: Address,
  given: Elements,
): void {
  if (type.kind === "record" && type.keyword === "union") {
    const [index] = given.keys();
    const member = index === undefined ? undefined : partOf(type, index)[0];
    if (member?.size !== type.size) clearObject(e, type, to);
    return;
  }
  const count = type.kind === "array" ? (type.length ?? 0) : fieldsOf(type).length;
  if (type.kind === "array" && (type.size === 0 || needsLoop(type.element, count - given.size))) {
    clearObject(e, type, to);
    return;
  }
  for (let index = 0; index < count; index++) {
    if (given.has(index)) continue;
    const [part, offset] = partOf(type, index);
    clearObject(e, part, offsetBy(to, offset));
  }
}

export function initialize(e: Emitter, type: CType, to: Address, initializer: Initializer): void {
  if (initializer.kind === "aggregate") {
    const aggregate = type as ArrayType | RecordType;
    clearOmitted(e, aggregate, to, initializer.elements);
    for (const [index, element] of initializer.elements) {
      const [part, offset] = partOf(aggregate, index);
      initialize(e, part, offsetBy(to, offset), element);
    }
  } else if (isAggregate(type)) {
    copyObject(e, type, to, lowerRecord(e, initializer.value));
  } else {
    write(e, inMemory(to), type, lowerValue(e, initializer.value));
  }
}

function isFixed({ assigned, addressed, declared }: Variable): boolean {
  return !assigned && !addressed && !declared.isVolatile;
}

/** A table that is only read is the same in every work-item, so all share one in constant memory. */
function sharedTable(
  e: Emitter,
  variable: Variable,
  initializer: Initializer,
): Address | undefined {
  const { type } = variable.declared;
  if (!isFixed(variable) || !variable.indexed || type.size > MAX_SHARED_TABLE_BYTES) {
    return undefined;
  }
  // Trying again within a try would double the work at each level of nested initializers.
  if (isEvaluatingConstant(e)) return undefined;
  const data = staticData(type, initializer);
  if (!("bytes" in data)) return undefined;
  const base = e.symbols.global({ ...variable, declared: { type, space: "constant" }, data });
  return { base, offset: 0, align: variable.align, volatile: false };
}

function allocate(e: Emitter, { name, declared, align }: Variable): Address {
  const address = e.allocate(declared.type.size, align, Boolean(declared.isVolatile));
  (address.base as Alloca).name = name;
  return address;
}

function changingHome(e: Emitter, variable: Variable): Location {
  const { type, isVolatile } = variable.declared;
  if (variable.addressed) return inMemory(allocate(e, variable));
  return scatteredLocal(e, type, Boolean(isVolatile));
}

export function declareParameter(e: Emitter, variable: Variable, values: Value[]): void {
  const home: Location = isFixed(variable) ? { kind: "values", values } : changingHome(e, variable);
  e.locals.set(variable, home);
  if (home.kind !== "values") write(e, home, variable.declared.type, values);
}

function declareAggregate(e: Emitter, variable: Variable, initializer?: Initializer): void {
  const table = initializer && sharedTable(e, variable, initializer);
  const address = table ?? allocate(e, variable);
  e.locals.set(variable, inMemory(address));
  if (initializer && !table) initialize(e, variable.declared.type, address, initializer);
}

export function declareLocal(e: Emitter, variable: Variable, initializer?: Initializer): void {
  const { type } = variable.declared;
  if (!isPrivate(variable) || (variable.constant && !variable.addressed)) return;
  e.at(variable.span);
  if (isAggregate(type)) {
    declareAggregate(e, variable, initializer);
    return;
  }
  // The variable is in scope in its own initializer, so it needs a home before that is lowered.
  const home: Location = isFixed(variable)
    ? { kind: "values", values: new Array(componentCount(type)).fill(undef(irType(type))) }
    : changingHome(e, variable);
  e.locals.set(variable, home);
  if (initializer?.kind !== "value") return;
  const values = lowerValue(e, initializer.value);
  if (home.kind === "values") home.values = values;
  else write(e, home, type, values);
}
