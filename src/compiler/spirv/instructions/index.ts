/** Finds each instruction of a block in its table, and checks what it gives against its type. */

import { irType } from "../../frontend/lower/scalars.js";
import { quoted } from "../../frontend/types/names.js";
import type { CType } from "../../frontend/types/types.js";
import type { Body, Effect, Producer } from "../body.js";
import { refuse } from "../errors.js";
import { functionCall } from "../functions.js";
import type { Operand } from "../operand.js";
import { expectSized } from "../types.js";
import { arithmeticProducers } from "./arithmetic.js";
import { atomicEffects, atomicProducers } from "./atomics.js";
import { comparisonProducers } from "./comparisons.js";
import { compositeProducers } from "./composites.js";
import { conversionProducers } from "./conversions.js";
import { enqueueEffects, enqueueProducers } from "./enqueue.js";
import { extendedInstruction } from "./extended.js";
import { groupEffects, groupProducers } from "./groups.js";
import { imageEffects, imageProducers } from "./images.js";
import { memoryEffects, memoryProducers } from "./memory.js";
import { pipeEffects, pipeProducers } from "./pipes.js";

const hint: Effect = () => {};

let producers: Record<string, Producer> | undefined;
let effects: Record<string, Effect> | undefined;

function producerOf(name: string): Producer {
  producers ??= {
    ...arithmeticProducers(),
    ...comparisonProducers(),
    ...conversionProducers(),
    ...compositeProducers(),
    ...memoryProducers(),
    ...atomicProducers(),
    ...imageProducers(),
    ...groupProducers(),
    ...pipeProducers(),
    ...enqueueProducers(),
    ExtInst: extendedInstruction,
    FunctionCall: functionCall,
    ExpectKHR: (b, type) => b.typed(type),
  };
  return producers[name] ?? refuse("this instruction is not supported in a function");
}

function effectOf(name: string): Effect | undefined {
  effects ??= {
    ...memoryEffects(),
    ...atomicEffects(),
    ...imageEffects(),
    ...groupEffects(),
    ...pipeEffects(),
    ...enqueueEffects(),
    Nop: hint,
    SelectionMerge: hint,
    LifetimeStart: hint,
    LifetimeStop: hint,
    AssumeTrueKHR: hint,
  };
  return effects[name];
}

/** Reads the operands of an instruction that has a result. */
export function produce(b: Body, name: string, type: CType, id: number): Operand {
  b.resultId = id;
  const result = producerOf(name)(b, type.kind === "void" ? type : expectSized(type));
  const operand = Array.isArray(result) ? { type, values: result } : { ...result, type };
  const leaves = b.leaves(type);
  const fits =
    leaves.length === operand.values.length &&
    leaves.every((leaf, index) => irType(leaf.type) === operand.values[index].type);
  if (!fits) refuse(`its result cannot have the type ${quoted(type)}`);
  return operand;
}

/** Reads the instruction at hand. */
export function perform(b: Body): void {
  const { inst } = b;
  const effect = effectOf(inst.name);
  if (effect) {
    effect(b);
    return;
  }
  // An instruction that is refused may have no result to read.
  producerOf(inst.name);
  const [type, id] = [b.scope.type(inst.next()), inst.next()];
  b.define(id, produce(b, inst.name, type, id));
}
