/**
 * A kernel's buffers and how it may use them. Inputs are never written. Each work-item owns some
 * slots of each output. Local memory is written only between two barriers. Each counter takes one
 * commutative atomic operation, whose result is not used.
 */
import { addToHash, condition, expression, index, withoutNan } from "./expressions.js";
import type { Random } from "./random.js";
import { type Place, type Scope, type Statement, statement } from "./scope.js";

export const inputTypes = ["uchar", "short", "uint", "long", "float", "double", "uchar4", "float4"];
export const outputTypes = ["uchar", "short", "uint", "ulong", "float", "double", "uint4"];
export const atomicOperations = ["add", "sub", "and", "or", "xor", "min", "max"];

/** Each index pattern stays below this, for as many work-items as a launch has. */
export const INPUT_LENGTH = 2_048;
/** The bytes of `in_uchar`, which any `ushort` can index. */
export const BYTE_INPUT_LENGTH = 65_536;
export const SLOTS_PER_ITEM = 5;
export const COUNTERS_PER_OPERATION = 4;

function inputElement(scope: Scope, type: string) {
  const { random } = scope;
  const buffer = `in_${type}`;
  const at = (text: string) => `${buffer}[${text}]`;
  if (scope.uniformOnly) return at(index(scope, INPUT_LENGTH));
  const small = () => index(scope, 8);
  const stride = random.between(2, 4);
  // `minus_five` is unsigned, so the sum wraps for all but the first five work-items.
  const wrapped = "(uint)item + minus_five";
  const narrow = type === "uchar" ? "(ushort)(item + 65530)" : "(uchar)(item * 3)";
  return random.choose(
    () => at("item"),
    () => at(`item + ${small()}`),
    () => at(`(${small()}) * width + x`),
    () => at(`y * ${random.pick(["width", "7"])} + ${random.pick(["x", "3"])}`),
    () => at(`item * ${stride} + ${random.between(0, stride - 1)}`),
    () => at(`x * ${random.pick(["5", "(n & 3)"])} + y`),
    () => at(`${random.pick(["1000", "n + 600"])} - item`),
    () => at(random.pick(["item / 2", "item % 7", "item ^ 1", "item & ~3"])),
    () => at(`clamp((int)item + ${random.between(-3, 3)}, 0, n)`),
    () => at(random.pick(["(uchar)(item + 250)", narrow])),
    () => `(${buffer} + 128)[(char)(item + 120)]`,
    () => `((${type})(${wrapped} < 900 ? ${at(wrapped)} : ${at("0")}))`,
    () => at(index(scope, INPUT_LENGTH)),
  );
}

export function inputPlaces(): Place[] {
  const vectorLoad = (length: number): Place => ({
    type: `uint${length}`,
    text: () => `vload${length}(item, in_uint + 1)`,
  });
  return [
    ...inputTypes.map(
      (type): Place => ({ type, uniform: true, text: (scope) => inputElement(scope, type) }),
    ),
    { type: "uint", uniform: true, text: (scope) => `table[${index(scope, 8)}]` },
    vectorLoad(3),
    vectorLoad(4),
  ];
}

/** One macro for each output, from a slot's number to its index. No two work-items share one. */
export function outputLayouts(random: Random, items: number) {
  const layouts = [
    `(k) * ${items} + item`,
    `(k) * ${items} + item`,
    `(k) * ${items} + (${items - 1} - item)`,
    "item * 4 + (k)",
    `item * ${SLOTS_PER_ITEM} + (k)`,
    // The factor is a prime above any count of work-items.
    `(k) * ${items} + item * 1009 % ${items}`,
  ];
  return outputTypes.map((type) => `#define OWN_${type}(k) out_${type}[${random.pick(layouts)}]`);
}

export function outputPlaces(): Place[] {
  return outputTypes.map((type) => ({ type, text: (scope) => `OWN_${type}(${index(scope, 4)})` }));
}

export function outputStore(scope: Scope): Statement {
  const type = scope.random.pick(outputTypes);
  const slot = index({ ...scope, depth: 1 }, 4);
  return statement(`OWN_${type}(${slot}) = ${withoutNan(type, expression(scope, type))};`);
}

export function atomicUpdate(scope: Scope): Statement {
  const operation = scope.random.pick(atomicOperations);
  const first = atomicOperations.indexOf(operation) * COUNTERS_PER_OPERATION;
  const counter = `counters + ${first} + (${index(scope, COUNTERS_PER_OPERATION)})`;
  return statement(`atomic_${operation}(${counter}, ${expression(scope, "uint")});`);
}

const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";
const tiles = { tile: "uint", shared: "float" };

export const exchangeHelper = `void put(__local uint *slot, uint value) { ${BARRIER} *slot = value; ${BARRIER} }`;

/** One statement, so that shrinking cannot leave the memory unwritten. */
export function localMemory(groupSize: number): Statement {
  return statement(
    `__local uint tile[${groupSize}]; __local float *shared = scratch;`,
    `tile[lid] = in_uint[item]; shared[lid] = in_float[item]; ${BARRIER}`,
  );
}

function permutedId({ random }: Scope, size: number) {
  return random.pick(["lid", `${size - 1} - lid`, `(lid + ${random.between(1, 9)}) % ${size}`]);
}

export function localPlaces(size: number): Place[] {
  const element = (scope: Scope) =>
    scope.uniformOnly || scope.random.chance(0.3) ? index(scope, size) : permutedId(scope, size);
  return Object.entries(tiles).flatMap(([name, type]) => {
    const place: Place = { type, uniform: true, text: (scope) => `${name}[${element(scope)}]` };
    return [place, place];
  });
}

export function exchange(scope: Scope): Statement {
  const { random } = scope;
  const size = scope.kernel?.groupSize ?? 1;
  if (random.chance(0.2)) {
    return statement(`put(tile + (${permutedId(scope, size)}), ${expression(scope, "uint")});`);
  }
  const [name, type] = random.pick(Object.entries(tiles));
  const isAtomic = name === "tile" && random.chance(0.4);
  const slot = isAtomic ? index(scope, size) : permutedId(scope, size);
  const write = isAtomic
    ? `atomic_${random.pick(atomicOperations)}(tile + slot, value);`
    : `${name}[slot] = value;`;
  return statement(
    `{ ${type} value = ${expression(scope, type)}; int slot = ${slot};`,
    `  bool writes = ${random.chance(0.5) ? "true" : condition(scope)};`,
    `  ${BARRIER} if (writes) ${write} ${BARRIER} }`,
    [statement(addToHash(type, `${name}[${permutedId(scope, size)}]`))],
  );
}

export function treeReduction({ random, kernel }: Scope): Statement {
  const size = kernel?.groupSize ?? 1;
  const first = random.pick([`${size} / 2`, "group_size / 2"]);
  return statement(
    `${BARRIER} for (uint s = ${first}; s > 0; s >>= 1) {`,
    `  if (lid < s) tile[lid] += tile[lid + s]; ${BARRIER} }`,
    [statement(addToHash("uint", "tile[0]"))],
  );
}
