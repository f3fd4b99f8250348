/** What the work-items of a work-group or a sub-group do together. */
import { zero } from "../../frontend/lower/scalars.js";
import { eventType, pointerTo, scalars } from "../../frontend/types/types.js";
import type { Body, Effect, Producer } from "../body.js";
import { demand, refuse } from "../errors.js";
import { askBuiltin, callBuiltin, nextUint, resized } from "../library.js";
import { componentsOf, integerOperand, knownInteger, type Operand, signed } from "../operand.js";
import { fenceFlags } from "./atomics.js";

type Group = "work_group" | "sub_group";

const groups: Record<number, Group> = { 2: "work_group", 3: "sub_group" };

export function nextGroup(b: Body): Group {
  const scope = knownInteger(b.scalar("integer"));
  return groups[scope ?? 0] ?? refuse("its scope must be the constant Workgroup or Subgroup");
}

function expectGroup(b: Body, group: Group): void {
  demand(nextGroup(b) === group, `its scope must be the ${group.replace("_", "-")}`);
}

function predicate(b: Body): Operand {
  return resized(b, b.scalar("bool"), scalars.int);
}

/** Runs a builtin on each component of the next operand, with the same further arguments. */
function perComponent(b: Body, name: string, value: Operand, rest: Operand[]): Operand {
  const results = componentsOf(value).flatMap((component) => {
    if (component.type !== scalars.bool) return callBuiltin(b, name, component, ...rest).values;
    return askBuiltin(b, name, resized(b, component, scalars.int), ...rest);
  });
  return { type: value.type, values: results };
}

const broadcast: Producer = (b) => {
  const [group, value] = [nextGroup(b), b.operand()];
  const idType = group === "work_group" ? scalars.ulong : scalars.uint;
  const ids = componentsOf(b.ofKind("integer")).map((id) => resized(b, id, idType));
  return perComponent(b, `${group}_broadcast`, value, ids);
};

const CLUSTERED_REDUCE = 3;

function nextOperation({ inst }: Body): string {
  const code = inst.next();
  if (code === CLUSTERED_REDUCE) return "clustered_reduce";
  return ["reduce", "scan_inclusive", "scan_exclusive"][code] ?? refuse("its operation is unknown");
}

function combination(operator: string, isSigned: boolean, isUniform: boolean): Producer {
  return (b) => {
    const [group, operation, value] = [nextGroup(b), nextOperation(b), b.operand()];
    const cluster = b.inst.each(() => nextUint(b));
    const family = isUniform || cluster.length > 0 ? group : `${group}_non_uniform`;
    const name = `${family}_${operation}_${operator}`;
    return perComponent(b, name, isSigned ? signed(value) : value, cluster);
  };
}

/** A sub-group's builtin that takes a value and then indices. */
function exchange(name: string): Producer {
  return (b) => {
    expectGroup(b, "sub_group");
    const value = b.operand();
    const indices = b.inst.each(() => nextUint(b));
    const isClustered = name === "rotate" && indices.length > 1;
    return perComponent(b, `sub_group_${isClustered ? "clustered_" : ""}${name}`, value, indices);
  };
}

function inSubGroup(producer: Producer): Producer {
  return (b, type) => {
    expectGroup(b, "sub_group");
    return producer(b, type);
  };
}

const allEqual: Producer = (b) => {
  const answers = componentsOf(b.operand()).map((x) => {
    const value = x.type === scalars.bool ? resized(b, x, scalars.int) : x;
    return askBuiltin(b, "sub_group_non_uniform_all_equal", value);
  });
  demand(answers.length > 0, "it needs a value");
  return [answers.reduce((all, answer) => b.e.pure("and", "i1", [all, answer]))];
};

const ballotBitCount: Producer = (b) => {
  const names = ["bit_count", "inclusive_scan", "exclusive_scan"];
  const name = names[b.inst.next()] ?? refuse("its operation is unknown");
  return callBuiltin(b, `sub_group_ballot_${name}`, b.operand());
};

const asyncCopy: Producer = (b) => {
  expectGroup(b, "work_group");
  const [target, source] = [b.pointer(), b.pointer()];
  const [count, stride] = [0, 1].map(() => resized(b, b.scalar("integer"), scalars.ulong));
  return callBuiltin(
    b,
    "async_work_group_strided_copy",
    target,
    source,
    count,
    stride,
    b.operand(),
  );
};

/** The operators of the instructions `OpGroupNAME` and `OpGroupNonUniformNAME`. */
const operators = {
  IAdd: "add",
  FAdd: "add",
  FMin: "min",
  UMin: "min",
  SMin: "min",
  FMax: "max",
  UMax: "max",
  SMax: "max",
};

const nonUniformOperators = {
  ...operators,
  IMul: "mul",
  FMul: "mul",
  BitwiseAnd: "and",
  BitwiseOr: "or",
  BitwiseXor: "xor",
  LogicalAnd: "logical_and",
  LogicalOr: "logical_or",
  LogicalXor: "logical_xor",
};

function combinations(prefix: string, table: object, isUniform: boolean): Record<string, Producer> {
  const rows = Object.entries(table).map(([name, operator]) => [
    prefix + name,
    combination(operator, name.startsWith("S"), isUniform),
  ]);
  return Object.fromEntries(rows);
}

export function groupProducers(): Record<string, Producer> {
  const vote =
    (name: string): Producer =>
    (b) => [askBuiltin(b, `${nextGroup(b)}_${name}`, predicate(b))];
  const onBallot = (name: string): Producer =>
    inSubGroup((b) => callBuiltin(b, `sub_group_ballot_${name}`, b.operand()));
  return {
    ...combinations("Group", operators, true),
    ...combinations("GroupNonUniform", nonUniformOperators, false),
    GroupAsyncCopy: asyncCopy,
    GroupAll: vote("all"),
    GroupAny: vote("any"),
    GroupBroadcast: broadcast,
    GroupNonUniformElect: inSubGroup((b) => [askBuiltin(b, "sub_group_elect")]),
    GroupNonUniformAll: vote("non_uniform_all"),
    GroupNonUniformAny: vote("non_uniform_any"),
    GroupNonUniformAllEqual: inSubGroup(allEqual),
    GroupNonUniformBroadcast: exchange("non_uniform_broadcast"),
    GroupNonUniformBroadcastFirst: exchange("broadcast_first"),
    GroupNonUniformBallot: inSubGroup((b) => callBuiltin(b, "sub_group_ballot", predicate(b))),
    GroupNonUniformInverseBallot: inSubGroup((b) => [
      askBuiltin(b, "sub_group_inverse_ballot", b.operand()),
    ]),
    GroupNonUniformBallotBitExtract: inSubGroup((b) => [
      askBuiltin(b, "sub_group_ballot_bit_extract", b.operand(), nextUint(b)),
    ]),
    GroupNonUniformBallotBitCount: inSubGroup(ballotBitCount),
    GroupNonUniformBallotFindLSB: onBallot("find_lsb"),
    GroupNonUniformBallotFindMSB: onBallot("find_msb"),
    GroupNonUniformShuffle: exchange("shuffle"),
    GroupNonUniformShuffleXor: exchange("shuffle_xor"),
    GroupNonUniformShuffleUp: exchange("shuffle_up"),
    GroupNonUniformShuffleDown: exchange("shuffle_down"),
    GroupNonUniformRotateKHR: exchange("rotate"),
  };
}

export function groupEffects(): Record<string, Effect> {
  return {
    ControlBarrier(b) {
      const group = nextGroup(b);
      const [, semantics] = [b.scalar("integer"), b.scalar("integer")];
      callBuiltin(b, `${group}_barrier`, fenceFlags(knownInteger(semantics)));
    },
    // The builtin waits for all copies, so the list, which may be a generic pointer, is left out.
    GroupWaitEvents(b) {
      expectGroup(b, "work_group");
      const none = { type: pointerTo({ type: eventType }), values: [zero("ptr.private")] };
      callBuiltin(b, "wait_group_events", integerOperand(scalars.int, 0), none);
    },
  };
}
