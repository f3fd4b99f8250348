/**
 * Lowers conditions, `&&`, `||` and `?:`.
 *
 * An operand that is cheap and has no effect is evaluated whether or not it is needed, since a
 * `select` or an `and` costs every later pass less than two more blocks do. A constant condition
 * emits no branch at all, which constant expressions rely on.
 */
import { boolConst } from "../../ir/constants.js";
import type { Block, Value } from "../../ir/ir.js";
import { type Expr, type ExprOf, isOperation, isPrivate } from "../ast.js";
import { copyObject } from "./aggregates.js";
import type { Emitter } from "./emitter.js";
import { lowerRecord, lowerScalar, lowerValue } from "./expressions.js";
import type { Address } from "./memory.js";

const MAX_SPECULATED_NODES = 12;

/** The operands of a node that may be evaluated needlessly, or nothing for any other node. */
function harmlessOperands(expr: Expr): Expr[] | undefined {
  switch (expr.kind) {
    case "constant":
      return [];
    case "variable": {
      const { variable } = expr;
      const isPlain = isPrivate(variable) && !variable.declared.isVolatile;
      return isPlain || variable.constant ? [] : undefined;
    }
    case "components":
      return [expr.base];
    case "logical":
      return expr.terms;
    case "conditional":
      return [expr.condition, expr.ifTrue, expr.ifFalse];
    case "arithmetic":
      return expr.operator === "/" || expr.operator === "%" ? undefined : expr.operands;
    case "intrinsic":
      return expr.intrinsic.kind === "pure" ? expr.operands : undefined;
    case "printf":
      return undefined;
    default:
      return isOperation(expr) ? expr.operands : undefined;
  }
}

function isCheap(expr: Expr): boolean {
  const nodes = [expr];
  for (const node of nodes) {
    const operands = harmlessOperands(node);
    if (!operands || nodes.length + operands.length > MAX_SPECULATED_NODES) return false;
    nodes.push(...operands);
  }
  return true;
}

/** The leading terms that need no branch, joined into one truth, and how many they are. */
function leadingTruth(e: Emitter, { operator, terms }: ExprOf<"logical">): [Value, number] {
  const isAnd = operator === "&&";
  let truth = lowerScalar(e, terms[0]);
  for (let count = 1; count < terms.length; count++) {
    if (truth.op === "const") {
      if (Boolean(truth.bits) !== isAnd) break;
      truth = lowerScalar(e, terms[count]);
    } else if (isCheap(terms[count])) {
      truth = e.pure(isAnd ? "and" : "or", "i1", [truth, lowerScalar(e, terms[count])]);
    } else {
      return [truth, count];
    }
  }
  return [truth, terms.length];
}

/** Ends the current block. The two targets must differ. */
export function lowerBranch(e: Emitter, condition: Expr, ifTrue: Block, ifFalse: Block): void {
  if (condition.kind === "complement" && condition.operands[0].kind !== "complement") {
    lowerBranch(e, condition.operands[0], ifFalse, ifTrue);
    return;
  }
  if (condition.kind !== "logical") {
    const truth = lowerScalar(e, condition);
    e.at(condition.span);
    e.branch(truth, ifTrue, ifFalse);
    return;
  }
  const { operator, terms } = condition;
  const [truth, count] = leadingTruth(e, condition);
  for (let i = count - 1; i < terms.length; i++) {
    const next = i + 1 < terms.length ? e.newBlock() : undefined;
    const [yes, no] = operator === "&&" ? [next ?? ifTrue, ifFalse] : [ifTrue, next ?? ifFalse];
    if (i < count) e.branch(truth, yes, no);
    else lowerBranch(e, terms[i], yes, no);
    if (next) e.enter(next);
  }
}

export function lowerLogical(e: Emitter, expr: ExprOf<"logical">): Value {
  const isAnd = expr.operator === "&&";
  let [truth, count] = leadingTruth(e, expr);
  if (count === expr.terms.length) return truth;
  const end = e.newBlock();
  const from: Block[] = [];
  for (; count < expr.terms.length; count++) {
    const next = e.newBlock();
    from.push(e.builder.block);
    // Not folded, so that the phi keeps one argument for each of these blocks.
    e.builder.branch(truth, isAnd ? next : end, isAnd ? end : next);
    e.enter(next);
    truth = lowerScalar(e, expr.terms[count]);
  }
  const args = [...from.map(() => boolConst(!isAnd)), truth];
  from.push(e.builder.block);
  e.fallInto(end);
  return e.builder.phi("i1", args, from);
}

interface Outcome<T> {
  result: T;
  from: Block;
}

/**
 * Walks down `a ? b : c ? d : e` in a loop, lowering each arm that can be taken. Where `select`
 * is given, it may join the last two arms.
 */
function lowerArms<T>(
  e: Emitter,
  chain: Expr,
  lowerArm: (arm: Expr) => T,
  select?: (truth: Value, ifTrue: T, ifFalse: T) => T,
): Outcome<T>[] {
  const outcomes: Outcome<T>[] = [];
  const end = e.newBlock();
  const finish = (result: T): Outcome<T>[] => {
    outcomes.push({ result, from: e.builder.block });
    if (outcomes.length > 1) e.fallInto(end);
    return outcomes;
  };
  let rest = chain;
  for (; rest.kind === "conditional"; rest = rest.ifFalse) {
    const truth = lowerScalar(e, rest.condition);
    if (truth.op === "const") {
      if (truth.bits) return finish(lowerArm(rest.ifTrue));
      continue;
    }
    if (select && isCheap(rest.ifTrue) && isCheap(rest.ifFalse)) {
      return finish(select(truth, lowerArm(rest.ifTrue), lowerArm(rest.ifFalse)));
    }
    const [taken, next] = [e.newBlock(), e.newBlock()];
    e.at(rest.span);
    e.branch(truth, taken, next);
    e.enter(taken);
    const result = lowerArm(rest.ifTrue);
    outcomes.push({ result, from: e.builder.block });
    e.builder.jump(end);
    e.enter(next);
  }
  return finish(lowerArm(rest));
}

export function lowerConditional(e: Emitter, expr: ExprOf<"conditional">): Value[] {
  const outcomes = lowerArms(
    e,
    expr,
    (arm) => lowerValue(e, arm),
    (truth, a, b) => a.map((_, i) => e.pure("select", a[i].type, [truth, a[i], b[i]])),
  );
  if (outcomes.length === 1) return outcomes[0].result;
  return outcomes[0].result.map(({ type }, i) => {
    const args = outcomes.map(({ result }) => result[i]);
    const blocks = outcomes.map(({ from }) => from);
    return e.builder.phi(type, args, blocks);
  });
}

export function lowerConditionalRecord(e: Emitter, expr: ExprOf<"conditional">): Address {
  const result = e.allocate(expr.type.size, expr.type.align);
  lowerArms(e, expr, (arm) => copyObject(e, expr.type, result, lowerRecord(e, arm)));
  return result;
}
