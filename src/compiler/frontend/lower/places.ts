/** Finds where an lvalue is kept. */
import type { Expr, Place, Variable } from "../ast.js";
import { alignmentOf, type PointerType } from "../types/types.js";
import { privateCopy } from "./aggregates.js";
import type { Emitter } from "./emitter.js";
import { lowerRecord, lowerScalar, lowerValue } from "./expressions.js";
import {
  type Address,
  indexBy,
  inMemory,
  type Location,
  offsetBy,
  selectComponents,
  write,
} from "./memory.js";
import { declareLocal } from "./variables.js";

function storageOf(e: Emitter, variable: Variable): Location {
  const local = e.locals.get(variable);
  if (local) return local;
  const volatile = Boolean(variable.declared.isVolatile);
  return inMemory({ base: e.symbols.global(variable), offset: 0, align: variable.align, volatile });
}

function pointedAddress(e: Emitter, pointer: Expr): Address {
  const { pointee } = pointer.type as PointerType;
  const isStepped = pointer.kind === "pointerAdd";
  const address = {
    base: lowerScalar(e, isStepped ? pointer.operands[0] : pointer),
    offset: 0,
    // A typedef can raise the alignment of a first element, but not of those after it.
    align: Math.min(alignmentOf(pointee), pointee.type.align),
    volatile: Boolean(pointee.isVolatile),
  };
  if (!isStepped) return address;
  const index = lowerScalar(e, pointer.operands[1]);
  e.at(pointer.span);
  return indexBy(e, address, index, pointee.type.size);
}

function temporary(e: Emitter, value: Expr): Address {
  const { type } = value;
  if (type.kind === "record") {
    const address = lowerRecord(e, value);
    return value.kind === "call" ? address : privateCopy(e, type, address);
  }
  const address = e.allocate(type.size, type.align);
  write(e, inMemory(address), type, lowerValue(e, value));
  return address;
}

function storedLocation(e: Emitter, place: Place): Location {
  switch (place.kind) {
    case "variable":
    case "string":
      return storageOf(e, place.variable);
    case "compoundLiteral":
      declareLocal(e, place.variable, place.initializer);
      return storageOf(e, place.variable);
    case "temporary":
      return inMemory(temporary(e, place.value));
    case "dereference":
      return inMemory(pointedAddress(e, place.pointer));
    case "member": {
      const address = offsetBy(addressOf(e, place.base), place.field.offset);
      return inMemory(place.qualified.isVolatile ? { ...address, volatile: true } : address);
    }
    case "element": {
      const base = addressOf(e, place.base);
      const index = lowerScalar(e, place.index);
      e.at(place.span);
      return inMemory(indexBy(e, base, index, place.type.size));
    }
    case "components":
      return selectComponents(locate(e, place.base), place.base.type, place.indices);
  }
}

export function locate(e: Emitter, place: Place): Location {
  const known = "variable" in place ? place.variable.constant : undefined;
  return known ? { kind: "values", values: known } : storedLocation(e, place);
}

/** For a place that the checker has kept in memory: an aggregate, or one whose address is taken. */
export function addressOf(e: Emitter, place: Place): Address {
  const location = storedLocation(e, place);
  if (location.kind !== "memory") throw new Error("a variable kept in registers has no address");
  return location.address;
}
