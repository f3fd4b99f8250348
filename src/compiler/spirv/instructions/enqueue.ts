/** The instructions of device-side enqueue, and the queries about a block. */
import { enqueueSymbols } from "../../enqueue/contract.js";
import type { Argument } from "../../frontend/lower/calls.js";
import { emitEnqueue } from "../../frontend/lower/enqueue.js";
import { convertScalar, irType, zero } from "../../frontend/lower/scalars.js";
import { rangeType } from "../../frontend/types/enqueue-types.js";
import {
  type CType,
  deviceEventType,
  pointerTo,
  queueType,
  scalars,
  voidType,
} from "../../frontend/types/types.js";
import { intConst } from "../../ir/constants.js";
import type { Value } from "../../ir/ir.js";
import { type BlockOperands, blockKernel, checkInvoked } from "../block-kernels.js";
import type { Body, Effect, Producer } from "../body.js";
import { demand } from "../errors.js";
import { askBuiltin, callBuiltin, callSymbol, nextUint, resized } from "../library.js";
import { expectType, knownInteger, type Operand } from "../operand.js";
import { expectEnqueue, expectSized } from "../types.js";

const DIMENSIONS = 3;

function nextOf(b: Body, type: CType): Operand {
  return { type, values: b.typed(type) };
}

function nextInt(b: Body): Operand {
  return resized(b, b.scalar("integer"), scalars.int);
}

function asGeneric(b: Body, { type: from, values }: Operand): Operand {
  demand(
    from.kind === "pointer" && from.pointee.space !== "constant",
    "it needs a Generic pointer",
  );
  const type = pointerTo({ type: from.pointee.type, space: "generic" });
  return { type, values: [convertScalar(b.e, values[0], from, type)] };
}

/** The count, the list to wait for, and where the new event goes. */
function nextEvents(b: Body): Operand[] {
  const [count, ...pointers] = [nextUint(b), b.pointer(), b.pointer()];
  for (const { type } of pointers) expectType(type.pointee.type, deviceEventType);
  return [count, ...pointers.map((pointer) => asGeneric(b, pointer))];
}

/** The scalars of a range, or of what a pointer leads to: LLVM's translator gives an address. */
function nextValue(b: Body): Operand {
  const operand = b.operand();
  if (operand.type.kind !== "pointer") return operand;
  const type = expectSized(operand.type.pointee.type);
  const align = operand.align ?? type.align;
  return {
    type,
    values: b.load(type, { base: operand.values[0], offset: 0, align, volatile: false }),
  };
}

/** Gives a generic pointer to a copy. */
function nextRange(b: Body): Value {
  const { values } = nextValue(b);
  const leaves = b.leaves(rangeType);
  const fits = leaves.every(({ type }, index) => values[index]?.type === irType(type));
  demand(fits && values.length === leaves.length, "it needs an ND range");
  const copy = b.allocate(rangeType, rangeType.align, { type: rangeType, values });
  return asGeneric(b, copy).values[0];
}

function nextBlock(b: Body): BlockOperands & { localCount: number } {
  expectEnqueue(b.scope);
  const { callable: invoke } = b.scope.get(b.inst.next(), "function");
  const [literal, size] = [b.pointer(), knownInteger(nextUint(b))];
  demand(size !== undefined, "its Param Size must be a constant");
  b.scalar("integer");
  return { invoke, literal, size, localCount: checkInvoked(invoke) };
}

const enqueueKernel: Producer = (b) => {
  const leading = [...b.typed(queueType), ...nextInt(b).values, nextRange(b)];
  leading.push(...nextEvents(b).flatMap(({ values }) => values));
  const block = nextBlock(b);
  const sizes = b.inst.each((): Argument => resized(b, nextValue(b), scalars.ulong));
  demand(sizes.length === block.localCount, "it needs a Local Size for each Workgroup pointer");
  const { kernel, args } = blockKernel(b, block);
  return [emitEnqueue(b.e, kernel, leading, [...args, ...sizes])];
};

/** Its operands are the global size, the local size and the offset. */
const buildRange: Producer = (b) => {
  const [global, local, offset] = [b.operand().values, b.operand().values, b.operand().values];
  const { length } = global;
  const isValid =
    length >= 1 && length <= DIMENSIONS && [local, offset].every((part) => part.length === length);
  demand(isValid, "its operands must each have one, two or three sizes");
  const padded = (sizes: Value[]): Value[] =>
    Array.from({ length: DIMENSIONS }, (_, index) => sizes[index] ?? zero("i64"));
  return [intConst("i32", length), ...[offset, global, local].flatMap(padded)];
};

function blockQuery(symbol: string, takesRange = false): Producer {
  return (b) => {
    const args = takesRange ? [nextRange(b)] : [];
    nextBlock(b);
    return callSymbol(b, symbol, args);
  };
}

function maxSubGroups(b: Body): Value {
  nextBlock(b);
  const [workItems] = callSymbol(b, enqueueSymbols.workGroupSize, []);
  return b.e.pure("udiv", "i32", [workItems, intConst("i32", b.scope.target.subGroupWidth)]);
}

/** 0 if no work-group has so many. */
const localSizeForSubGroups: Producer = (b) => {
  const [count] = nextUint(b).values;
  const fits = b.e.pure("ule", "i1", [count, maxSubGroups(b)]);
  const size = b.e.pure("mul", "i32", [count, intConst("i32", b.scope.target.subGroupWidth)]);
  return [b.e.pure("select", "i32", [fits, size, zero("i32")])];
};

const captureProfile: Effect = (b) => {
  const [event, name, { type, values }] = [nextOf(b, deviceEventType), nextInt(b), b.pointer()];
  const target = { type: pointerTo({ type: voidType, space: type.pointee.space }), values };
  callBuiltin(b, "capture_event_profiling_info", event, name, target);
};

function handleFrom(builtin: string, type: CType): Producer {
  return (b, result) => {
    expectType(result, type);
    return callBuiltin(b, builtin);
  };
}

export function enqueueProducers(): Record<string, Producer> {
  return {
    EnqueueKernel: enqueueKernel,
    EnqueueMarker: (b) => callBuiltin(b, "enqueue_marker", nextOf(b, queueType), ...nextEvents(b)),
    BuildNDRange: buildRange,
    GetDefaultQueue: handleFrom("get_default_queue", queueType),
    CreateUserEvent: handleFrom("create_user_event", deviceEventType),
    IsValidEvent: (b) => [askBuiltin(b, "is_valid_event", nextOf(b, deviceEventType))],
    GetKernelWorkGroupSize: blockQuery(enqueueSymbols.workGroupSize),
    GetKernelPreferredWorkGroupSizeMultiple: blockQuery(enqueueSymbols.preferredMultiple),
    GetKernelNDrangeSubGroupCount: blockQuery(enqueueSymbols.subGroupCount, true),
    GetKernelNDrangeMaxSubGroupSize: blockQuery(enqueueSymbols.maxSubGroupSize, true),
    GetKernelMaxNumSubgroups: (b) => [maxSubGroups(b)],
    GetKernelLocalSizeForSubgroupCount: localSizeForSubGroups,
  };
}

export function enqueueEffects(): Record<string, Effect> {
  return {
    RetainEvent: (b) => callBuiltin(b, "retain_event", nextOf(b, deviceEventType)),
    ReleaseEvent: (b) => callBuiltin(b, "release_event", nextOf(b, deviceEventType)),
    SetUserEventStatus: (b) =>
      callBuiltin(b, "set_user_event_status", nextOf(b, deviceEventType), nextInt(b)),
    CaptureEventProfilingInfo: captureProfile,
  };
}
