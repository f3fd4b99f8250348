/**
 * Expressions with no side effect and one defined value. Signed arithmetic cannot overflow, float
 * operations are the exactly rounded ones, and no NaN's bits are ever seen.
 */
import {
  bitsOf,
  elementOf,
  floatTypes,
  intTypes,
  isFloating,
  isSigned,
  lengthOf,
  type Scope,
  scalarTypes,
  textOf,
  vectorTypes,
} from "./scope.js";

const comparisons = ["<", "<=", ">", ">=", "==", "!="];

/** Has exactly the given type, and binds as tightly as a cast. */
export function expression(scope: Scope, type: string): string {
  if (scope.depth <= 0 || scope.random.chance(0.2)) return leaf(scope, type);
  const inner = { ...scope, depth: scope.depth - 1 };
  if (lengthOf(type) > 1) return `(${vectorOperation(inner, type)})`;
  if (scope.random.chance(0.1)) {
    return `(${type})(${condition(inner)} ? ${expression(inner, type)} : ${expression(inner, type)})`;
  }
  return `(${type})(${isFloating(type) ? floatOperation(inner, type) : intOperation(inner, type)})`;
}

function readablePlaces(scope: Scope) {
  return scope.places.filter(
    (place) =>
      (place.uniform || !scope.uniformOnly) && (scope.depth >= 0 || typeof place.text === "string"),
  );
}

function leaf(scope: Scope, type: string): string {
  const { random } = scope;
  const length = lengthOf(type);
  const anyInt = !isFloating(type) && length === 1 && random.chance(0.4);
  const candidates = readablePlaces(scope).filter((place) =>
    anyInt
      ? intTypes.includes(place.type)
      : elementOf(place.type) === elementOf(type) && (length === 1 || lengthOf(place.type) > 1),
  );
  if (candidates.length === 0 || random.chance(0.2)) {
    if (length === 1) return literal(scope, type);
    const parts = Array.from({ length: random.pick([1, length]) }, () =>
      leaf(scope, elementOf(type)),
    );
    return `((${type})(${parts.join(", ")}))`;
  }
  const place = random.pick(candidates);
  const text = textOf(place, { ...scope, depth: Math.min(scope.depth, 1) - 1 });
  if (place.type === type && (length === 1 || random.chance(0.6))) return text;
  if (lengthOf(place.type) === 1) return `(${type})${text}`;
  const components = Array.from({ length }, () => random.between(0, lengthOf(place.type) - 1));
  return `${text}.s${components.join("")}`;
}

export function literal({ random }: Scope, type: string) {
  if (isFloating(type)) {
    const digits = random.pick([
      "0.0",
      "-0.0",
      "1.0",
      "-1.0",
      "2.0",
      "0.5",
      "0.1",
      "-3.75",
      "1e10",
    ]);
    return `(${digits}${type === "float" ? "f" : ""})`;
  }
  const power = 1n << BigInt(random.between(0, bitsOf(type) - 1));
  const small = BigInt(random.between(0, 9));
  const value = random.pick([small, small, -small, power, power - 1n, random.bits(64)]);
  return `(${type})${BigInt.asUintN(bitsOf(type), value)}${bitsOf(type) === 64 ? "ul" : "u"}`;
}

/** The value with 0 in place of any NaN. */
export function withoutNan(type: string, text: string) {
  return isFloating(type) ? `definite_${type}(${text})` : text;
}

/** A statement that folds a scalar into the work-item's result. */
export function addToHash(type: string, text: string) {
  const bits = isFloating(type) ? `as_ulong((double)${withoutNan(type, text)})` : text;
  return `hash = hash * 31 + 1 + ${bits};`;
}

function intOperation(scope: Scope, type: string): string {
  const { random } = scope;
  const operand = () => expression(scope, type);
  const bits = bitsOf(type);
  const unsigned = bits === 64 ? "ulong" : "uint";
  const floating = random.pick(floatTypes);
  const definite = () => withoutNan(floating, expression(scope, floating));
  const count = () => random.choose(operand, () => `${random.between(0, bits - 1)}`);
  const wrapping = () =>
    `(${unsigned})${operand()} ${random.pick(["+", "-", "*"])} (${unsigned})${operand()}`;
  return random.choose(
    wrapping,
    wrapping,
    () =>
      bits < 32
        ? `${operand()} ${random.pick(bits === 8 ? ["+", "-", "*"] : ["+", "-"])} ${operand()}`
        : `(${operand()} >> ${bits / 2 + 1}) ${random.pick(["+", "-", "*"])} (${operand()} & 1023)`,
    () => `${operand()} ${random.pick(["&", "|", "^"])} ${operand()}`,
    () => `(${unsigned})${operand()} << ${count()}`,
    () => `${operand()} >> ${count()}`,
    () => division(scope, type),
    () => `${random.pick(["~", "!", `-(${unsigned})`])}${operand()}`,
    () => expression(scope, random.pick(intTypes)),
    () => condition(scope),
    () =>
      `${random.pick(["min", "max", "rotate", "mul_hi", "add_sat", "hadd"])}(${operand()}, ${operand()})`,
    () => `${random.pick(["clz", "popcount"])}(${operand()})`,
    () =>
      random.choose(
        () => `convert_${type}_sat(${definite()})`,
        () => `as_${floating === "float" ? "uint" : "ulong"}(${definite()})`,
      ),
  );
}

function division(scope: Scope, type: string) {
  const { random } = scope;
  const dividend = `${expression(scope, type)} ${random.pick(["/", "%"])}`;
  if (random.chance(0.5)) return `${dividend} (${type})${random.pick([1, 2, 3, 7, 8, 64, -4, -5])}`;
  const divisor = leaf(scope, type);
  return `${divisor} > 0 ? ${dividend} ${divisor} : 1`;
}

function floatOperation(scope: Scope, type: string): string {
  const { random } = scope;
  const operand = () => expression(scope, type);
  const arithmetic = () => `${operand()} ${random.pick(["+", "-", "*"])} ${operand()}`;
  return random.choose(
    arithmetic,
    arithmetic,
    () => `${operand()} * ${operand()} + ${operand()}`,
    () => `fma(${operand()}, ${operand()}, ${operand()})`,
    () => `${random.pick(["-", "fabs", "floor", "ceil", "trunc", "rint"])}(${operand()})`,
    () => expression(scope, random.pick(scalarTypes)),
    () => (type === "double" ? `${operand()} / ${operand()}` : `${operand()} / 4.0f`),
    () => (type === "double" ? `sqrt(${operand()})` : arithmetic()),
  );
}

function vectorOperation(scope: Scope, type: string): string {
  const { random } = scope;
  const operand = () => expression(scope, type);
  const [element, length] = [elementOf(type), lengthOf(type)];
  const arithmetic = isFloating(type) || !isSigned(type) ? ["+", "-", "*"] : [];
  const operator = random.pick([...arithmetic, ...(isFloating(type) ? [] : ["&", "|", "^", ">>"])]);
  const source = random.pick(vectorTypes.filter((other) => lengthOf(other) === length));
  const saturation = isFloating(source) && !isFloating(type) ? "_sat" : "";
  return random.choose(
    () => `${operand()} ${operator} ${operand()}`,
    () => `${operand()} ${operator} ${expression(scope, element)}`,
    () => `${operand()} ${random.pick(comparisons)} ${operand()} ? ${operand()} : ${operand()}`,
    () => `convert_${type}${saturation}(${withoutNan(source, expression(scope, source))})`,
    () => `(${type})(${Array.from({ length }, () => leaf(scope, element)).join(", ")})`,
  );
}

export function condition(scope: Scope): string {
  const { random, kernel } = scope;
  const inner = { ...scope, depth: scope.depth - 1 };
  if (scope.depth > 0 && random.chance(0.25)) {
    return `(${condition(inner)} ${random.pick(["&&", "||"])} ${condition(inner)})`;
  }
  if (kernel && !scope.uniformOnly && random.chance(0.3)) {
    const id = random.pick([
      "item",
      "item",
      "x",
      "y",
      ...(kernel.usesGroups ? ["lid", "lid"] : []),
    ]);
    const bounds = scope.places.filter((place) => place.below).map(({ text }) => text);
    const bound = random.pick(["n", "n", random.between(0, 20), ...bounds]);
    return `(${id} ${random.pick(["<", "<", ...comparisons])} ${bound})`;
  }
  const type = random.pick(scalarTypes);
  if (!isFloating(type) && random.chance(0.4)) {
    return `((${expression(inner, type)} & ${random.pick([1, 2, 3, 4])}) ${random.pick(["==", "!="])} 0)`;
  }
  return `(${expression(inner, type)} ${random.pick(comparisons)} ${expression(inner, type)})`;
}

/** An index below `length`: a constant, a counter, or a uniform or varying value. */
export function index(scope: Scope, length: number): string {
  const { random } = scope;
  const counters = readablePlaces(scope).filter((place) => place.below);
  if (counters.length > 0 && random.chance(0.6)) {
    const { text, below = 0 } = random.pick(counters);
    if (below > length) return `${text} % ${length}`;
    return random.pick([`${text}`, `${length - 1} - ${text}`, `${text} + ${length - below}`]);
  }
  if (random.chance(0.5)) return `${random.between(0, length - 1)}`;
  const uniformOnly = scope.uniformOnly || random.chance(0.4);
  return `${expression({ ...scope, uniformOnly }, "uint")} % ${length}u`;
}
