/** Picks among overloads by C++'s ranking of conversions, as Clang applies it to OpenCL C. */
import type { Callee, Expr } from "../ast.js";
import {
  type CType,
  isArithmetic,
  type PointerType,
  sameQualifiers,
  sameType,
  scalars,
  voidType,
} from "../types/types.js";
import { dropsQualifiers, isNullPointer, promotedType } from "./conversions.js";
import { encloses } from "./spaces.js";

export interface Candidate {
  result: CType;
  params: CType[];
  callee: Callee;
}

/** From best to worst. */
const ranks = {
  exact: 0,
  addsQualifier: 1,
  promotion: 2,
  conversion: 3,
  widensToVector: 4,
  dropsQualifier: 5,
  incompatiblePointer: 6,
  impossible: Infinity,
};

function pointerRank({ pointee: from }: PointerType, { pointee: to }: PointerType): number {
  if (!encloses(to.space, from.space)) return ranks.impossible;
  const agree = sameType(from.type, to.type);
  if (!agree && from.type !== voidType && to.type !== voidType) return ranks.incompatiblePointer;
  if (dropsQualifiers(from, to)) return ranks.dropsQualifier;
  if (!agree) return ranks.conversion;
  if (from.space !== to.space) return ranks.promotion;
  return sameQualifiers(from, to) ? ranks.exact : ranks.addsQualifier;
}

function promotion(type: CType): CType {
  if (type === scalars.half) return scalars.float;
  return type === scalars.float ? scalars.double : promotedType(type);
}

function conversionRank(arg: Expr, to: CType): number {
  const from = arg.type;
  if (sameType(from, to)) return ranks.exact;
  if (["pointer", "event", "queue"].includes(to.kind) && isNullPointer(arg))
    return ranks.conversion;
  if (from.kind === "pointer" && to.kind === "pointer") return pointerRank(from, to);
  if (from.kind === "pointer" && to === scalars.bool) return ranks.conversion;
  if (from.kind === "integer" && to.kind === "sampler") return ranks.conversion;
  if (!isArithmetic(from)) return ranks.impossible;
  if (to.kind === "vector") return ranks.widensToVector;
  if (!isArithmetic(to)) return ranks.impossible;
  return to === promotion(from) ? ranks.promotion : ranks.conversion;
}

interface Viable {
  candidate: Candidate;
  costs: number[];
}

function isNoWorse(a: Viable, b: Viable): boolean {
  return a.costs.every((cost, i) => cost <= b.costs[i]);
}

/**
 * The candidates that no other beats: none if the arguments fit none, several if the call is
 * ambiguous. Of candidates that fit exactly, the first wins.
 */
export function bestCandidates(candidates: Iterable<Candidate>, args: Expr[]): Candidate[] {
  const viable: Viable[] = [];
  for (const candidate of candidates) {
    if (candidate.params.length !== args.length) continue;
    const costs = args.map((arg, i) => conversionRank(arg, candidate.params[i]));
    if (costs.every((cost) => cost === ranks.exact)) return [candidate];
    if (!costs.includes(ranks.impossible)) viable.push({ candidate, costs });
  }
  // A pointer of the wrong type is a last resort, however well the other arguments fit.
  const sound = viable.filter(({ costs }) => !costs.includes(ranks.incompatiblePointer));
  const rivals = sound.length > 0 ? sound : viable;
  return rivals
    .filter((one) => !rivals.some((other) => isNoWorse(other, one) && !isNoWorse(one, other)))
    .map((one) => one.candidate);
}
