/** Lowers statements to blocks and jumps. */
import { intConst, undef } from "../../ir/constants.js";
import { type Block, terminator, type Value } from "../../ir/ir.js";
import type { Expr, Label, Stmt, StmtOf, SwitchCase } from "../ast.js";
import type { CType } from "../types/types.js";
import { lowerBranch } from "./branches.js";
import type { Emitter } from "./emitter.js";
import { lowerScalar, lowerValue } from "./expressions.js";
import { compareScalar } from "./scalars.js";
import { declareLocal, initialize } from "./variables.js";

/** Up to this many cases are tested in turn; more are halved first. */
const MAX_LINEAR_CASES = 4;

/** Takes back the current block's jump if the branch from `start` folded, and gives its target. */
function takeFoldedBranch(e: Emitter, start: Block): Block | undefined {
  const { op, targets } = terminator(start);
  if (e.builder.block !== start || op !== "jump") return undefined;
  start.insts.pop();
  return targets[0];
}

/** An arm that a constant condition rules out is not lowered: generated kernels have many. */
function lowerIf(e: Emitter, { arms, otherwise, hasLabels }: StmtOf<"if">): void {
  const end = e.newBlock();
  let last = otherwise;
  let branches = false;
  for (const [i, { condition, body }] of arms.entries()) {
    const start = e.builder.block;
    const taken = e.newBlock();
    const next = otherwise || i + 1 < arms.length ? e.newBlock() : end;
    lowerBranch(e, condition, taken, next);
    const target = hasLabels ? undefined : takeFoldedBranch(e, start);
    if (target === taken) {
      last = body;
      break;
    }
    if (target) continue;
    branches = true;
    e.enter(taken);
    lowerStatement(e, body);
    e.builder.jump(end);
    e.enter(next);
  }
  if (last) lowerStatement(e, last);
  if (branches && e.builder.block !== end) e.fallInto(end);
}

/** For a label that only earlier code can jump to: if none has, it needs no block. */
function placeIfUsed(e: Emitter, label: Label): void {
  const block = e.labels.get(label);
  if (block) e.fallInto(block);
}

function leaveUnless(e: Emitter, condition: Expr | undefined, exit: Label): void {
  if (!condition) return;
  const next = e.newBlock();
  lowerBranch(e, condition, next, e.blockOf(exit));
  e.enter(next);
}

/** Every loop has a single back edge, which carries the unrolling hint. */
function lowerLoop(e: Emitter, loop: StmtOf<"loop">): void {
  const { condition, testsFirst, breakLabel, continueLabel } = loop;
  // Macros wrap their bodies in `do ... while (0)`, which is no loop.
  if (!testsFirst && condition?.kind === "constant" && condition.value.bits === 0n) {
    lowerStatement(e, loop.body);
    placeIfUsed(e, continueLabel);
    placeIfUsed(e, breakLabel);
    return;
  }
  const header = e.newBlock();
  e.at(loop.span);
  e.fallInto(header);
  if (testsFirst) leaveUnless(e, condition, breakLabel);
  lowerStatement(e, loop.body);
  placeIfUsed(e, continueLabel);
  if (loop.step) lowerValue(e, loop.step);
  if (!testsFirst) leaveUnless(e, condition, breakLabel);
  e.at(loop.span);
  const backEdge = e.builder.jump(header);
  if (loop.unroll !== undefined) backEdge.unroll = loop.unroll;
  e.enter(e.blockOf(breakLabel));
}

function matches(e: Emitter, value: Value, { low, high }: SwitchCase): Value {
  const { type } = value;
  if (low === high) return e.pure("eq", "i1", [value, intConst(type, low)]);
  const distance = e.pure("sub", type, [value, intConst(type, low)]);
  return e.pure("ule", "i1", [distance, intConst(type, high - low)]);
}

/** Ends the current block with a search through the sorted cases. */
function dispatch(e: Emitter, value: Value, type: CType, cases: SwitchCase[], other: Block): void {
  if (cases.length <= MAX_LINEAR_CASES) {
    for (const one of cases) {
      const next = e.newBlock();
      e.branch(matches(e, value, one), e.blockOf(one.label), next);
      e.enter(next);
    }
    e.builder.jump(other);
    return;
  }
  const middle = cases.length >> 1;
  const [lower, upper] = [e.newBlock(), e.newBlock()];
  const pivot = intConst(value.type, cases[middle].low);
  e.branch(compareScalar(e, "<", type, value, pivot), lower, upper);
  e.enter(lower);
  dispatch(e, value, type, cases.slice(0, middle), other);
  e.enter(upper);
  dispatch(e, value, type, cases.slice(middle), other);
}

function lowerSwitch(e: Emitter, statement: StmtOf<"switch">): void {
  const { value, cases, otherwise } = statement;
  dispatch(e, lowerScalar(e, value), value.type, cases, e.blockOf(otherwise));
  e.enter(e.newBlock());
  lowerStatement(e, statement.body);
  placeIfUsed(e, statement.breakLabel);
}

/** Ends the current block. Without a value, a function that should give one gives `undef`. */
export function emitReturn(e: Emitter, value?: Value): void {
  const { result } = e.fn;
  e.builder.return(result === "void" ? undefined : (value ?? undef(result)));
}

function lowerReturn(e: Emitter, { span, value }: StmtOf<"return">): void {
  let scalar: Value | undefined;
  if (value && e.result) initialize(e, value.type, e.result, { kind: "value", value });
  else if (value) scalar = lowerScalar(e, value);
  e.at(span);
  emitReturn(e, scalar);
  e.enter(e.newBlock());
}

export function lowerStatement(e: Emitter, statement: Stmt): void {
  switch (statement.kind) {
    case "expression":
      lowerValue(e, statement.expr);
      break;
    case "declaration":
      declareLocal(e, statement.variable, statement.initializer);
      break;
    case "block":
      for (const inner of statement.statements) lowerStatement(e, inner);
      break;
    case "if":
      lowerIf(e, statement);
      break;
    case "loop":
      lowerLoop(e, statement);
      break;
    case "switch":
      lowerSwitch(e, statement);
      break;
    case "label":
      e.fallInto(e.blockOf(statement.label));
      break;
    case "goto":
      e.at(statement.span);
      e.builder.jump(e.blockOf(statement.label));
      e.enter(e.newBlock());
      break;
    case "return":
      lowerReturn(e, statement);
      break;
  }
}
