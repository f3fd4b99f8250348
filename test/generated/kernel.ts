/** Makes a kernel, a range and arguments from a seed. Every implementation must agree on the result. */
import type { Argument } from "../support/interpret.js";
import { expression, literal } from "./expressions.js";
import {
  atomicOperations,
  BYTE_INPUT_LENGTH,
  COUNTERS_PER_OPERATION,
  exchangeHelper,
  INPUT_LENGTH,
  inputPlaces,
  inputTypes,
  localMemory,
  localPlaces,
  outputLayouts,
  outputPlaces,
  outputTypes,
  SLOTS_PER_ITEM,
} from "./memory.js";
import { Random } from "./random.js";
import {
  elementOf,
  floatTypes,
  isFloating,
  lengthOf,
  type Place,
  type Scope,
  type Statement,
  statement,
  vectorTypes,
} from "./scope.js";
import { block, digest } from "./statements.js";
import {
  declaration,
  plainVariable,
  recordPlaces,
  recordVariable,
  typeDefinitions,
} from "./variables.js";

export const KERNEL_NAME = "generated";

export interface Launch {
  global: number[];
  local?: number[];
  offset: number[];
}

export interface GeneratedKernel {
  program: Statement[];
  range: Launch;
  /** Fresh arguments, by name and in order. */
  makeArguments(): Record<string, Argument>;
}

const pragmas = ["#pragma OPENCL EXTENSION cl_khr_fp64 : enable", "#pragma OPENCL FP_CONTRACT OFF"];
const MAX_GROUP_SIZE = 100;
const MAX_ITEMS = 210;
/** Every function has a variable of each, so that there is always one to pass or assign. */
const commonTypes = ["uint", "int", "float", "uchar"];

const product = (sizes: number[]) => sizes.reduce((a, b) => a * b, 1);

function randomRange(random: Random) {
  const local: number[] = [];
  const global: number[] = [];
  const dimensions = random.pick([1, 1, 2, 2, 3]);
  for (let d = 0; d < dimensions; d++) {
    const room = Math.min(MAX_GROUP_SIZE / product(local), MAX_ITEMS / product(global));
    const wide = [1, 3, 4, 8, 16, 16, 17, 32, 64, random.between(1, MAX_GROUP_SIZE)];
    const size = random.pick(d === 0 ? wide : [1, 2, 3, 4, 8, 19]);
    local.push(Math.min(size, Math.floor(room)));
    const groups = Math.min(
      random.between(1, 3),
      Math.floor(MAX_ITEMS / product(global) / local[d]),
    );
    global.push(local[d] * groups);
  }
  const offsets = random.pick([[0], [0], [0], [0, 5, 16, 37], [3, 2 ** 31 - 9, 2 ** 32 - 20]]);
  return { global, local, offset: global.map(() => random.pick(offsets)) };
}

function newScope(random: Random, helpers: Scope["helpers"], statements: number): Scope {
  const flags = { converged: false, uniformOnly: false, mayUseBarriers: false };
  const budget = { statements, names: 0 };
  return { random, helpers, places: [], jumps: [], depth: 2, repeats: 1, budget, ...flags };
}

/** Adds the function to `helpers`. It may call those that are there already. */
function helperFunction(random: Random, helpers: Scope["helpers"]): Statement {
  const name = `helper${helpers.length}`;
  const result = random.pick(commonTypes);
  const pointees = [random.pick(commonTypes), random.pick(commonTypes)];
  const scope = { ...newScope(random, [...helpers], 3), repeats: 8 };
  scope.places.push(
    ...pointees.map((type, i): Place => ({ type, text: `(*to${i})`, writable: true })),
    ...recordPlaces("record->"),
    { type: "uint", text: "given", writable: true },
  );
  const variables = commonTypes.map((type) => plainVariable(scope, type));
  scope.jumps.push({ text: `return ${expression(scope, result)};`, mayDiverge: true });
  helpers.push({ name, result, pointees });
  const params = [...pointees.map((type, i) => `${type} *to${i}`), "Record *record", "uint given"];
  return statement(
    `${result} ${name}(${params.join(", ")}) {`,
    [...variables, ...block(scope)],
    `  return ${expression(scope, result)};`,
    "}",
  );
}

/** Declares `x`, `y` and `item`, which count from 0, and `lid` if the kernel knows of groups. */
function identities(scope: Scope, range: Required<Launch>, usesGroups: boolean): Statement[] {
  const { random } = scope;
  const type = random.pick(["int", "int", "uint", "size_t"]);
  const coordinate = (d: number) => {
    const offset = range.offset[d] ?? 0;
    if (usesGroups && random.chance(0.2)) {
      return `get_group_id(${d}) * get_local_size(${d}) + get_local_id(${d})`;
    }
    if (offset === 0) return `get_global_id(${d})`;
    return `get_global_id(${d}) - ${random.pick([`${offset}ul`, `get_global_offset(${d})`])}`;
  };
  const width = random.pick(["width", `${range.global[0]}`, "get_global_size(0)"]);
  const rows = ["", "y", `(${coordinate(2)}) * ${range.global[1]} + y`][range.global.length - 1];
  const lines = [
    `${type} x = ${coordinate(0)};`,
    `${type} y = ${coordinate(1)};`,
    `${type} item = ${rows ? `(${rows}) * ${width} + x` : "x"};`,
  ];
  const read = (text: string, uniform = false): Place => ({
    type: "ulong",
    text: `(ulong)${text}`,
    uniform,
  });
  scope.places.push(
    ...["x", "y", "item"].map((text) => ({ type: "uint", text: `(uint)${text}` })),
    read(`get_global_id(${random.between(0, 2)})`),
  );
  if (usesGroups) {
    const above = "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + ";
    lines.push(
      `${type} lid = ${range.global.length > 1 ? above : ""}get_local_id(0);`,
      "uint group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);",
    );
    scope.places.push(
      read("lid"),
      read(`get_local_id(${random.pick(["0", "1", "n % 3"])})`),
      read(`get_group_id(${random.between(0, range.global.length - 1)})`, true),
      read("get_num_groups(0)", true),
    );
  }
  return lines.map((line) => statement(line));
}

function kernelBody(scope: Scope, range: Required<Launch>, usesGroups: boolean): Statement[] {
  const { random } = scope;
  const groupSize = product(range.local);
  scope.kernel = { groupSize, usesGroups };
  scope.converged = true;
  scope.mayUseBarriers = usesGroups && random.chance(0.8);
  scope.places.push(
    { type: "int", text: "n", uniform: true },
    { type: "uint", text: "minus_five", uniform: true },
    { type: "float", text: "scale", uniform: true },
    ...inputPlaces(),
    ...outputPlaces().filter(() => random.chance(0.4)),
  );
  const body = [...identities(scope, range, usesGroups), statement("ulong hash = 0;")];
  if (scope.mayUseBarriers) {
    body.push(localMemory(groupSize));
    scope.places.push(...localPlaces(groupSize));
  }
  body.push(
    ...commonTypes.map((type) => plainVariable(scope, type)),
    plainVariable(scope, "uint", true),
    recordVariable(scope, "state"),
    statement("Record *record = &state;"),
    ...Array.from({ length: random.between(0, 4) }, () => declaration(scope)),
  );
  // Work-items may return one by one only once no barrier can follow.
  for (const isLast of [false, true]) {
    if (isLast) scope.mayUseBarriers = false;
    const text = `hashes[item] = hash + ${expression(scope, "ulong")}; return;`;
    scope.jumps = random.chance(0.4) ? [{ text, mayDiverge: !scope.mayUseBarriers }] : [];
    scope.budget.statements = isLast ? random.between(0, 5) : random.between(3, 12);
    body.push(statement("{", block(scope, isLast ? 2 : random.between(3, 6)), "}"));
  }
  return [...body, ...digest(scope), statement("hashes[item] = hash;")];
}

const arrayTypes = {
  uchar: Uint8Array,
  short: Int16Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
};

function randomArray(random: Random, type: string, length: number) {
  const array = new arrayTypes[elementOf(type) as keyof typeof arrayTypes](length * lengthOf(type));
  if (isFloating(type)) {
    for (let i = 0; i < array.length; i++)
      array[i] = random.between(-4000, 4000) / random.pick([1, 7, 64]);
  } else {
    const bytes = new Uint8Array(array.buffer);
    for (let i = 0; i < bytes.length; i++) bytes[i] = random.between(0, 255);
  }
  return array;
}

/** Each parameter's declaration, without its name, and its value. */
function parameters(seed: number, range: Required<Launch>) {
  const random = new Random(seed);
  const items = product(range.global);
  const all = new Map<string, [string, Argument]>();
  for (const type of inputTypes) {
    const length = type === "uchar" ? BYTE_INPUT_LENGTH : INPUT_LENGTH;
    all.set(`in_${type}`, [`__global const ${type} *`, randomArray(random, type, length)]);
  }
  for (const type of outputTypes) {
    all.set(`out_${type}`, [
      `__global ${type} *`,
      randomArray(random, type, items * SLOTS_PER_ITEM),
    ]);
  }
  const counters = randomArray(random, "uint", atomicOperations.length * COUNTERS_PER_OPERATION);
  all.set("counters", ["__global uint *", counters]);
  all.set("hashes", ["__global ulong *", new BigUint64Array(items)]);
  all.set("n", ["int ", random.between(0, items)]);
  all.set("width", ["int ", range.global[0]]);
  all.set("minus_five", ["uint ", 2 ** 32 - 5]);
  all.set("scale", ["float ", random.pick([1, 0.75, -2, 0])]);
  return all;
}

export function generateKernel(seed: number): GeneratedKernel {
  const random = new Random(seed);
  const range = randomRange(random);
  const usesGroups = random.chance(0.65);
  const params = parameters(seed, range);
  if (usesGroups)
    params.set("scratch", ["__local float *", { localBytes: 4 * product(range.local) }]);

  const scope = newScope(random, [], 0);
  const table = Array.from({ length: 8 }, () => literal(scope, "uint"));
  const definite = [...floatTypes, ...vectorTypes.filter(isFloating)].map(
    (type) => `${type} definite_${type}(${type} x) { return x == x ? x : (${type})0; }`,
  );
  const preamble = [
    ...typeDefinitions,
    `__constant uint table[8] = { ${table.join(", ")} };`,
    ...outputLayouts(random, product(range.global)),
    ...definite,
    exchangeHelper,
  ];
  const signature = [...params].map(([name, [declared]]) => declared + name).join(", ");
  const program = [
    { parts: pragmas, essential: true },
    ...preamble.map((line) => statement(line)),
    ...Array.from({ length: random.between(0, 2) }, () => helperFunction(random, scope.helpers)),
    statement(
      `__kernel void ${KERNEL_NAME}(${signature}) {`,
      kernelBody(scope, range, usesGroups),
      "}",
    ),
  ];
  return {
    program,
    range: usesGroups || random.chance(0.5) ? range : { ...range, local: undefined },
    makeArguments: () =>
      Object.fromEntries([...params].map(([name, [, value]]) => [name, structuredClone(value)])),
  };
}
