/** Variables, addresses, loads, stores and copies. */
import { MAX_TYPE_BYTES } from "../../frontend/limits.js";
import { type Address, indexBy, offsetBy, pointerValue } from "../../frontend/lower/memory.js";
import { pointerDifference } from "../../frontend/lower/operations.js";
import { convertScalar } from "../../frontend/lower/scalars.js";
import { quoted } from "../../frontend/types/names.js";
import { type CType, pointerTo, scalars } from "../../frontend/types/types.js";
import type { Value } from "../../ir/ir.js";
import type { Body, Effect, Pointer, Producer } from "../body.js";
import { copyBytes, copyShaped } from "../copy.js";
import { demand, refuse } from "../errors.js";
import { resized } from "../library.js";
import {
  expectType,
  integerOperand,
  knownInteger,
  memberOf,
  type Operand,
  signed,
} from "../operand.js";
import { checkAlignment } from "../scope.js";
import { expectSized } from "../types.js";

interface Access {
  align?: number;
  isVolatile?: boolean;
}

const accessBits = { volatile: 0x1, aligned: 0x2, nontemporal: 0x4 };

function readAccess({ inst }: Body): Access {
  const mask = inst.hasMore ? inst.next() : 0;
  demand(mask < 2 * accessBits.nontemporal, "it has a memory operand that is not supported");
  const align = mask & accessBits.aligned ? inst.next() : 0;
  const isVolatile = (mask & accessBits.volatile) !== 0;
  return { align: align === 0 ? undefined : checkAlignment(align), isVolatile };
}

function addressOf(pointer: Pointer, access: Access = {}): Address {
  return {
    base: pointer.values[0],
    offset: 0,
    align: access.align ?? pointer.align ?? pointer.type.pointee.type.align,
    volatile: Boolean(access.isVolatile || pointer.isVolatile),
  };
}

function writablePointer(b: Body): Pointer {
  const pointer = b.pointer();
  demand(pointer.type.pointee.space !== "constant", "it writes to constant memory");
  return pointer;
}

const variable: Producer = (b, pointer) => {
  demand(
    pointer.kind === "pointer" && pointer.pointee.space === "private",
    "it must be a Function variable",
  );
  b.inst.next();
  const { type } = pointer.pointee;
  const initializer = b.inst.hasMore ? b.operand() : undefined;
  return b.allocate(type, b.scope.alignment(b.resultId, type), initializer);
};

const load: Producer = (b, type) => {
  const pointer = b.pointer();
  expectType(type, pointer.type.pointee.type);
  return b.load(type, addressOf(pointer, readAccess(b)));
};

const store: Effect = (b) => {
  const pointer = writablePointer(b);
  const { type } = pointer.type.pointee;
  const values = b.typed(expectSized(type));
  b.store(addressOf(pointer, readAccess(b)), { type, values });
};

/** Indices are signed. */
function stepBy(b: Body, address: Address, index: Operand, element: CType): Address {
  const [wide] = resized(b, signed(index), scalars.long).values;
  return indexBy(b.e, address, wide, element.size);
}

function accessChain(stepsOverBase: boolean): Producer {
  return (b, result) => {
    const base = b.pointer();
    let { type } = base.type.pointee;
    let address = addressOf(base);
    if (stepsOverBase) address = stepBy(b, address, b.scalar("integer"), type);
    for (const index of b.inst.each(() => b.scalar("integer"))) {
      if (type.kind === "array" || type.kind === "vector") {
        type = type.element;
        address = stepBy(b, address, index, type);
      } else {
        const field =
          knownInteger(index) ?? refuse(`an index into ${quoted(type)} must be constant`);
        const [member, offset] = memberOf(type, field);
        type = member;
        address = offsetBy(address, offset);
      }
    }
    expectType(result, pointerTo({ type, space: base.type.pointee.space }));
    const align = Math.min(address.align, type.align);
    return {
      type: result,
      values: [pointerValue(b.e, address)],
      align,
      isVolatile: base.isVolatile,
    };
  };
}

/** With one memory operand, it is that of both sides. */
function copyAddresses(b: Body, target: Pointer, source: Pointer): [Address, Address] {
  const first = readAccess(b);
  return [addressOf(target, first), addressOf(source, b.inst.hasMore ? readAccess(b) : first)];
}

const copyMemory: Effect = (b) => {
  const [target, source] = [writablePointer(b), b.pointer()];
  const type = expectSized(target.type.pointee.type);
  expectType(source.type.pointee.type, type);
  copyShaped(b.e, type, type.size, ...copyAddresses(b, target, source));
};

const copyMemorySized: Effect = (b) => {
  const [target, source, size] = [writablePointer(b), b.pointer(), b.scalar("integer")];
  const addresses = copyAddresses(b, target, source);
  const bytes = knownInteger(size);
  if (bytes === undefined || bytes > MAX_TYPE_BYTES) {
    copyBytes(b.e, resized(b, size, scalars.ulong).values[0], ...addresses);
    return;
  }
  // A private variable is the side that gains from the right shape.
  const side = source.type.pointee.space === "private" && !target.origin ? source : target;
  copyShaped(b.e, side.origin ?? side.type.pointee.type, bytes, ...addresses);
};

const difference: Producer = (b, type): Value[] => {
  const first = b.pointer();
  const [second] = b.typed(first.type);
  demand(type.kind === "integer", "its result must be an integer");
  const count = pointerDifference(b.e, first.type.pointee.type.size, first.values[0], second);
  return [convertScalar(b.e, count, scalars.long, type)];
};

export function memoryProducers(): Record<string, Producer> {
  return {
    Variable: variable,
    Load: load,
    AccessChain: accessChain(false),
    InBoundsAccessChain: accessChain(false),
    PtrAccessChain: accessChain(true),
    InBoundsPtrAccessChain: accessChain(true),
    PtrDiff: difference,
    SizeOf: (b) => integerOperand(scalars.uint, expectSized(b.pointer().type.pointee.type).size),
  };
}

export function memoryEffects(): Record<string, Effect> {
  return { Store: store, CopyMemory: copyMemory, CopyMemorySized: copyMemorySized };
}
