/** Atomics and fences, as the C11 builtins. */
import { builtinConstant } from "../../builtins/index.js";
import { builtinEnumerators } from "../../frontend/parse/primaries.js";
import { type CType, pointerTo, scalars } from "../../frontend/types/types.js";
import { intConst } from "../../ir/constants.js";
import type { Body, Effect, Producer } from "../body.js";
import { demand } from "../errors.js";
import { callBuiltin } from "../library.js";
import { integerOperand, knownInteger, type Operand, signedType } from "../operand.js";

const CROSS_DEVICE = 0;

function named(name: string): Operand {
  return integerOperand(scalars.int, builtinEnumerators.get(name) as number);
}

/**
 * No scope is taken as narrower than the device. LLVM's translator gives `atomic_add` and its kin the
 * scope of the work-group, even on global memory.
 */
function nextScope(b: Body): Operand {
  const scope = knownInteger(b.scalar("integer")) ?? CROSS_DEVICE;
  return named(scope === CROSS_DEVICE ? "memory_scope_all_svm_devices" : "memory_scope_device");
}

/** By their bits in the memory semantics, the strongest first. */
const orders = [
  [0x10, "seq_cst"],
  [0x8, "acq_rel"],
  [0x4, "release"],
  [0x2, "acquire"],
] as const;

/** One that is known only as the kernel runs is taken as the strongest. */
function nextOrder(b: Body): Operand {
  const semantics = knownInteger(b.scalar("integer")) ?? orders[0][0];
  return named(`memory_order_${orders.find(([bit]) => semantics & bit)?.[1] ?? "relaxed"}`);
}

/** The bits of the memory semantics that say which memory is ordered. */
const memoryBits = { LOCAL: 0x100, GLOBAL: 0x200 };

/** Semantics that are not known order all memory. */
export function fenceFlags(semantics = -1): Operand {
  const flags = Object.entries(memoryBits)
    .filter(([, bit]) => semantics & bit)
    .reduce((sum, [kind]) => sum + Number(builtinConstant(`CLK_${kind}_MEM_FENCE`)), 0);
  return integerOperand(scalars.uint, flags);
}

interface Head {
  pointer: Operand;
  /** What it points to. */
  type: CType;
  /** The order and the scope, as the builtins take them. */
  ordering: [Operand, Operand];
}

/** The three operands that every atomic instruction starts with. */
function readHead(b: Body, isSigned = false): Head {
  const given = b.pointer();
  const { pointee } = given.type;
  const type = isSigned ? signedType(pointee.type) : pointee.type;
  const pointer = { type: pointerTo({ ...pointee, type }), values: given.values };
  const scope = nextScope(b);
  return { pointer, type, ordering: [nextOrder(b), scope] };
}

function update(name: string, isSigned = false): Producer {
  return (b, result) => {
    const { pointer, type, ordering } = readHead(b, isSigned);
    const operand = { type, values: b.typed(result) };
    demand(signedType(result) === signedType(type), "its result must have the pointee's type");
    return callBuiltin(b, `atomic_${name}_explicit`, pointer, operand, ...ordering);
  };
}

function step(name: string): Producer {
  return (b) => {
    const { pointer, type, ordering } = readHead(b);
    demand(type.kind === "integer", "it needs a pointer to an integer");
    const one = { type, values: [intConst(type.ir, 1)] };
    return callBuiltin(b, `atomic_${name}_explicit`, pointer, one, ...ordering);
  };
}

/** The builtin leaves the old value where the expected one was. */
const compareExchange: Producer = (b) => {
  const { pointer, type, ordering } = readHead(b);
  const [order, scope] = ordering;
  const failureOrder = nextOrder(b);
  const [desired, expected] = [b.typed(type), b.typed(type)].map((values) => ({ type, values }));
  const cell = b.allocate(type, type.align, expected);
  const name = "atomic_compare_exchange_strong_explicit";
  callBuiltin(b, name, pointer, cell, desired, order, failureOrder, scope);
  return b.load(type, { base: cell.values[0], offset: 0, align: type.align, volatile: false });
};

function onPointer(name: string): (b: Body) => Operand {
  return (b) => {
    const { pointer, ordering } = readHead(b);
    return callBuiltin(b, `atomic_${name}_explicit`, pointer, ...ordering);
  };
}

export function atomicProducers(): Record<string, Producer> {
  return {
    AtomicLoad: onPointer("load"),
    AtomicExchange: update("exchange"),
    AtomicCompareExchange: compareExchange,
    AtomicCompareExchangeWeak: compareExchange,
    AtomicIIncrement: step("fetch_add"),
    AtomicIDecrement: step("fetch_sub"),
    AtomicIAdd: update("fetch_add"),
    AtomicISub: update("fetch_sub"),
    AtomicSMin: update("fetch_min", true),
    AtomicUMin: update("fetch_min"),
    AtomicSMax: update("fetch_max", true),
    AtomicUMax: update("fetch_max"),
    AtomicAnd: update("fetch_and"),
    AtomicOr: update("fetch_or"),
    AtomicXor: update("fetch_xor"),
    AtomicFlagTestAndSet: onPointer("flag_test_and_set"),
  };
}

export function atomicEffects(): Record<string, Effect> {
  return {
    AtomicStore(b) {
      const { pointer, type, ordering } = readHead(b);
      callBuiltin(
        b,
        "atomic_store_explicit",
        pointer,
        { type, values: b.typed(type) },
        ...ordering,
      );
    },
    AtomicFlagClear: onPointer("flag_clear"),
    // The translator writes `mem_fence` as a relaxed fence, which would do nothing.
    MemoryBarrier: (b) => callBuiltin(b, "mem_fence", fenceFlags()),
  };
}
