/** The relational instructions, and `OpSelect`. */
import type { ComparisonOperator } from "../../frontend/ast.js";
import { compareScalar, complementScalar } from "../../frontend/lower/scalars.js";
import { type CType, componentType } from "../../frontend/types/types.js";
import type { Value } from "../../ir/ir.js";
import type { Body, Producer } from "../body.js";
import { demand } from "../errors.js";
import { askBuiltin } from "../library.js";
import { componentsOf, type Kind, signedType } from "../operand.js";

type Test = (b: Body, element: CType, x: Value, y: Value) => Value;

function relation(kind: Kind, test: Test): Producer {
  return (b) => {
    const { type, values } = b.ofKind(kind);
    const others = b.typed(type);
    return values.map((x, i) => test(b, componentType(type), x, others[i]));
  };
}

function compare(operator: ComparisonOperator): Test {
  return (b, element, x, y) => compareScalar(b.e, operator, element, x, y);
}

function compareSigned(operator: ComparisonOperator): Test {
  return (b, element, x, y) => compare(operator)(b, signedType(element), x, y);
}

function not(test: Test): Test {
  return (b, element, x, y) => complementScalar(b.e, test(b, element, x, y));
}

const isLessOrGreater: Test = (b, element, x, y) =>
  b.e.pure("or", "i1", [compare("<")(b, element, x, y), compare(">")(b, element, x, y)]);

const isOrdered: Test = (b, element, x, y) =>
  b.e.pure("and", "i1", [compare("==")(b, element, x, x), compare("==")(b, element, y, y)]);

function classify(name: string): Producer {
  return (b) => componentsOf(b.ofKind("floating")).map((x) => askBuiltin(b, name, x));
}

function reduce(op: "and" | "or"): Producer {
  return (b) => [b.ofKind("bool").values.reduce((all, x) => b.e.pure(op, "i1", [all, x]))];
}

function comparePointers(op: "eq" | "ne"): Producer {
  return (b) => {
    const { type, values } = b.pointer();
    return [b.e.pure(op, "i1", [...values, ...b.typed(type)])];
  };
}

const select: Producer = (b, type) => {
  const [tests, xs, ys] = [b.ofKind("bool").values, b.typed(type), b.typed(type)];
  demand(tests.length === 1 || tests.length === xs.length, "its condition has another length");
  return xs.map((x, i) => b.e.pure("select", x.type, [tests[i] ?? tests[0], x, ys[i]]));
};

/** Each order, with its opposite. */
const orders = [
  ["LessThan", "<", ">="],
  ["GreaterThan", ">", "<="],
  ["LessThanEqual", "<=", ">"],
  ["GreaterThanEqual", ">=", "<"],
] as const;

export function comparisonProducers(): Record<string, Producer> {
  const ordering = orders.flatMap(([name, operator, opposite]) => [
    [`U${name}`, relation("integer", compare(operator))],
    [`S${name}`, relation("integer", compareSigned(operator))],
    [`FOrd${name}`, relation("floating", compare(operator))],
    [`FUnord${name}`, relation("floating", not(compare(opposite)))],
  ]);
  return {
    ...Object.fromEntries(ordering),
    IEqual: relation("integer", compare("==")),
    INotEqual: relation("integer", compare("!=")),
    FOrdEqual: relation("floating", compare("==")),
    FUnordNotEqual: relation("floating", compare("!=")),
    FOrdNotEqual: relation("floating", isLessOrGreater),
    LessOrGreater: relation("floating", isLessOrGreater),
    FUnordEqual: relation("floating", not(isLessOrGreater)),
    Ordered: relation("floating", isOrdered),
    Unordered: relation("floating", not(isOrdered)),
    IsNan: classify("isnan"),
    IsInf: classify("isinf"),
    IsFinite: classify("isfinite"),
    IsNormal: classify("isnormal"),
    SignBitSet: classify("signbit"),
    Any: reduce("or"),
    All: reduce("and"),
    PtrEqual: comparePointers("eq"),
    PtrNotEqual: comparePointers("ne"),
    Select: select,
  };
}
