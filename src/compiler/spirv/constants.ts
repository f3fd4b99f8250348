/** Reads constants, with the values that specialization gives them, and program-scope variables. */
import { MAX_STATIC_BYTES, MAX_VARIABLE_BYTES } from "../frontend/limits.js";
import { irType } from "../frontend/lower/scalars.js";
import { type CType, isArithmetic, samplerType, scalars } from "../frontend/types/types.js";
import { samplerBits } from "../image-layout.js";
import { boolConst, intConst, signedValue } from "../ir/constants.js";
import { type Func, type Global, isPure, type Value } from "../ir/ir.js";
import { byteSize, pointerTo } from "../ir/types.js";
import { Body } from "./body.js";
import { demand, refuse } from "./errors.js";
import { produce } from "./instructions/index.js";
import { opcodeNames } from "./names.js";
import { expectType, isComposite, leavesOf, memberCount, memberOf } from "./operand.js";
import type { Constant, ModuleScope } from "./scope.js";
import { expectSized, identifier } from "./types.js";
import type { Instruction } from "./words.js";

function specializedBits(scope: ModuleScope, inst: Instruction, id: number): bigint | undefined {
  const { specId } = scope.outline.decorations(id);
  const isOpen = inst.name.startsWith("Spec") && specId !== undefined;
  return isOpen ? scope.specialization.get(specId) : undefined;
}

function readSampler(inst: Instruction): Value {
  const [addressing, isNormalized, filter] = [inst.next(), inst.next(), inst.next()];
  const modes = ["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"] as const;
  demand(addressing < modes.length && isNormalized < 2 && filter < 2, "there is no such sampler");
  const bits =
    samplerBits[`CLK_ADDRESS_${modes[addressing]}`] |
    samplerBits[`CLK_NORMALIZED_COORDS_${isNormalized ? "TRUE" : "FALSE"}`] |
    samplerBits[`CLK_FILTER_${filter ? "LINEAR" : "NEAREST"}`];
  return intConst("i32", bits);
}

function readComposite(scope: ModuleScope, inst: Instruction, type: CType): Constant {
  const members = inst.each(() => scope.constant(inst.next()));
  demand(isComposite(type) && members.length === memberCount(type), "it needs one of each member");
  for (const [index, member] of members.entries())
    expectType(member.type, memberOf(type, index)[0]);
  return { type, members };
}

/** Runs the instruction as a function would, where everything folds but for addresses. */
function evaluateOperation(
  scope: ModuleScope,
  inst: Instruction,
  type: CType,
  id: number,
): Constant {
  const scratch: Func = { name: "", linkage: "internal", params: [], result: "void", blocks: [] };
  const name = opcodeNames().get(inst.next()) ?? refuse("its operation is unknown");
  const result = produce(new Body(scope, scratch, inst), name, type, id);
  const isExpression = (value: Value): boolean => value.op !== "alloca";
  const isConstant =
    scratch.blocks.length === 1 &&
    scratch.blocks[0].insts.every((part) => isPure(part) && part.args.every(isExpression)) &&
    result.values.every(isExpression);
  if (!isConstant) refuse(`this Op${name} does not give a constant`);
  return result;
}

function constantOf(scope: ModuleScope, inst: Instruction, type: CType, id: number): Constant {
  const given = specializedBits(scope, inst, id);
  switch (inst.name.replace(/^Spec/, "")) {
    case "ConstantTrue":
    case "ConstantFalse":
      expectType(type, scalars.bool);
      return {
        type,
        values: [boolConst(given === undefined ? /True/.test(inst.name) : given > 0n)],
      };
    case "Constant": {
      demand(isArithmetic(type) && type !== scalars.bool, "it needs a type of numbers");
      const literal = inst.bits(8 * type.size);
      return { type, values: [intConst(irType(type), given ?? literal)] };
    }
    case "ConstantSampler":
      expectType(type, samplerType);
      return { type, values: [readSampler(inst)] };
    case "ConstantComposite":
      return readComposite(scope, inst, type);
    case "ConstantNull":
      return { type, fill: "zero" };
    case "Undef":
      return { type, fill: "undef" };
    case "ConstantOp":
      return evaluateOperation(scope, inst, type, id);
    default:
      return refuse("this constant is not supported");
  }
}

export function readConstant(scope: ModuleScope, inst: Instruction): void {
  const [type, id] = [expectSized(scope.type(inst.next())), inst.next()];
  scope.define(id, { kind: "constant", constant: constantOf(scope, inst, type, id) });
}

/** A generic pointer to a global variable has the same bits as a global one. */
function keepsBits({ op, type }: Value): boolean {
  return op === "spacecast" && (type === "ptr.generic" || type === "ptr.global");
}

function writeScalar(global: Global, offset: number, value: Value): void {
  if (value.op === "undef") return;
  if (value.op === "const") {
    const bytes = (global.data as Uint8Array).subarray(offset, offset + byteSize(value.type));
    for (let i = 0; i < bytes.length; i++) bytes[i] = Number((value.bits >> BigInt(8 * i)) & 0xffn);
    return;
  }
  let addend = 0;
  let target: Value = value;
  while (isPure(target)) {
    const step: Value | undefined = target.args[1];
    if (target.op === "ptradd" && step?.op === "const") addend += Number(signedValue(step));
    else if (target.op !== "bitcast" && !keepsBits(target)) break;
    target = target.args[0];
  }
  const isAddress = target.op === "global" && target.type !== "ptr.local";
  demand(isAddress && Number.isSafeInteger(addend), "its initializer is not a constant address");
  global.relocations.push({ offset, target: target as Global, addend });
}

function writeConstant(
  scope: ModuleScope,
  global: Global,
  offset: number,
  constant: Constant,
): void {
  if ("members" in constant) {
    scope.outline.budget.spend(constant.members.length);
    for (const [index, member] of constant.members.entries()) {
      writeConstant(scope, global, offset + memberOf(constant.type, index)[1], member);
    }
  } else if ("values" in constant) {
    scope.outline.budget.spend(constant.values.length - 1);
    for (const [index, leaf] of leavesOf(constant.type).entries()) {
      writeScalar(global, offset + leaf.offset, constant.values[index]);
    }
  }
}

function initialize(scope: ModuleScope, global: Global, initializer: Constant | undefined): void {
  if (global.type === "ptr.local" || global.linkage === "import") {
    const isEmpty = !initializer || ("fill" in initializer && initializer.fill === "undef");
    demand(isEmpty, "a variable that is imported or in local memory cannot have an initializer");
    demand(global.size <= MAX_VARIABLE_BYTES, `it takes more than ${MAX_VARIABLE_BYTES} bytes`);
    return;
  }
  scope.variableBytes += global.size;
  if (scope.variableBytes > MAX_STATIC_BYTES) {
    refuse(`the module's variables take more than ${MAX_STATIC_BYTES} bytes`);
  }
  global.data = new Uint8Array(global.size);
  if (initializer) writeConstant(scope, global, 0, initializer);
}

/** Gives the variable, unless it is one that each function has a copy of. */
export function readVariable(scope: ModuleScope, inst: Instruction): Global | undefined {
  const [pointer, id] = [scope.type(inst.next()), inst.next()];
  inst.next();
  demand(pointer.kind === "pointer", "its type must be a pointer");
  const { type, space } = pointer.pointee;
  const initializer = inst.hasMore ? scope.constant(inst.next()) : undefined;
  if (initializer) expectType(initializer.type, type);
  const { builtIn, linkage, isVolatile } = scope.outline.decorations(id);
  const align = scope.alignment(id, expectSized(type));
  if (builtIn !== undefined) {
    scope.define(id, { kind: "builtin", type, builtIn });
    return undefined;
  }
  if (space === "private") {
    scope.define(id, { kind: "private", type, align, initializer });
    return undefined;
  }
  demand(space !== "generic", "a variable cannot be Generic");
  const global: Global = {
    op: "global",
    type: pointerTo(space),
    name: linkage?.name ?? identifier(scope.outline.names.get(id) ?? `variable${id}`),
    linkage: linkage?.kind ?? "internal",
    size: type.size,
    align,
    relocations: [],
  };
  initialize(scope, global, initializer);
  scope.define(id, { kind: "constant", constant: { type: pointer, values: [global], isVolatile } });
  return global;
}
