/** The instructions that take vectors, arrays and structs apart and put them together. */
import { shuffled } from "../../frontend/lower/memory.js";
import { irType } from "../../frontend/lower/scalars.js";
import { type CType, componentType } from "../../frontend/types/types.js";
import { intConst, undef } from "../../ir/constants.js";
import type { Value } from "../../ir/ir.js";
import type { Body, Producer } from "../body.js";
import { demand } from "../errors.js";
import {
  type Composite,
  expectType,
  memberOf,
  type Operand,
  scalarCount,
  scalarIndex,
} from "../operand.js";

const UNDEFINED_COMPONENT = 0xffffffff;

/** Follows the remaining operands to a member of the given type, and gives its first scalar's index. */
function findMember(b: Body, whole: CType, expected: CType): number {
  let [type, start] = [whole, 0];
  for (const index of b.inst.rest()) {
    const [member] = memberOf(type, index);
    start += scalarIndex(type as Composite, index);
    type = member;
  }
  expectType(expected, type);
  return start;
}

const extract: Producer = (b, type) => {
  const whole = b.operand();
  const start = findMember(b, whole.type, type);
  return whole.values.slice(start, start + scalarCount(type));
};

const insert: Producer = (b, type) => {
  const [part, whole] = [b.operand(), b.typed(type)];
  const start = findMember(b, type, part.type);
  return whole.map((value, index) => part.values[index - start] ?? value);
};

function vector(b: Body): Operand {
  const operand = b.operand();
  demand(operand.type.kind === "vector", "it needs a vector");
  return operand;
}

const shuffle: Producer = (b) => {
  const values = [...vector(b).values, ...vector(b).values];
  const indices = b.inst.rest();
  const isValid = (index: number): boolean =>
    index < values.length || index === UNDEFINED_COMPONENT;
  demand(indices.every(isValid), "it names a component that its vectors lack");
  return shuffled(values, indices);
};

function isAt({ e }: Body, index: Value, place: number): Value {
  return e.pure("eq", "i1", [index, intConst(index.type, place)]);
}

const extractDynamic: Producer = (b) => {
  const [{ values }, [index]] = [vector(b), b.scalar("integer").values];
  return [
    values.reduce((rest, x, place) => b.e.pure("select", x.type, [isAt(b, index, place), x, rest])),
  ];
};

const insertDynamic: Producer = (b) => {
  const { type, values } = vector(b);
  const [[part], [index]] = [b.typed(componentType(type)), b.scalar("integer").values];
  return values.map((x, place) => b.e.pure("select", x.type, [isAt(b, index, place), part, x]));
};

/** The caller checks the scalars against the result's type, which is all that some of these need. */
export function compositeProducers(): Record<string, Producer> {
  return {
    Undef: (b, type) => b.leaves(type).map((leaf) => undef(irType(leaf.type))),
    CopyObject: (b) => b.operand(),
    CopyLogical: (b) => b.operand().values,
    CompositeConstruct: (b) => b.inst.each(() => b.operand().values).flat(),
    CompositeExtract: extract,
    CompositeInsert: insert,
    VectorShuffle: shuffle,
    VectorExtractDynamic: extractDynamic,
    VectorInsertDynamic: insertDynamic,
  };
}
