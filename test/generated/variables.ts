/** Private variables of every kind. Each is fully initialized where it is declared. */
import { condition, expression, index } from "./expressions.js";
import {
  freshName,
  lengthOf,
  type Place,
  type Scope,
  type Statement,
  scalarTypes,
  statement,
  uniformScope,
  vectorTypes,
} from "./scope.js";

export const typeDefinitions = [
  "typedef struct { uchar tag; uint words[5]; int count; float2 point; short tail; } Record;",
  "typedef union { ulong whole; uint words[2]; short halves[4]; uchar bytes[8]; float reals[2]; } Mixed;",
];

function elements(type: string, array: string, length: number, writable = true): Place {
  return { type, writable, text: (scope) => `${array}[${index(scope, length)}]` };
}

/** `prefix` ends in `.` or `->`. */
export function recordPlaces(prefix: string): Place[] {
  const members = { tag: "uchar", count: "int", point: "float2", tail: "short" };
  return [
    elements("uint", `${prefix}words`, 5),
    ...Object.entries(members).map(([name, type]) => ({
      type,
      text: prefix + name,
      writable: true,
    })),
  ];
}

function values(scope: Scope, ...types: string[]) {
  return types.map((type) => expression({ ...scope, depth: 0 }, type)).join(", ");
}

export function plainVariable(scope: Scope, type: string, uniform = false): Statement {
  const name = freshName(scope, uniform ? "u" : "v");
  const value = expression(uniform ? uniformScope(scope) : scope, type);
  scope.places.push({ type, text: name, uniform, writable: true });
  return statement(`${type} ${name} = ${value};`);
}

export function recordVariable(scope: Scope, name: string): Statement {
  const words = values(scope, "uint", "uint");
  const value = `{ ${values(scope, "uchar")}, { ${words} }, ${values(scope, "int", "float2", "short")} }`;
  scope.places.push(...recordPlaces(`${name}.`));
  return statement(`Record ${name} = ${value};`);
}

function recordCopy(scope: Scope): Statement {
  const name = freshName(scope, "r");
  const swap = `if (${condition(scope)}) { ${name}.count ^= 5; *record = ${name}; record->tag++; }`;
  scope.places.push(...recordPlaces(`${name}.`));
  return statement(`Record ${name} = *record;`, swap);
}

function unionVariable(scope: Scope): Statement {
  const name = freshName(scope, "m");
  const value = values(scope, "ulong");
  scope.places.push(
    { type: "ulong", text: `${name}.whole`, writable: true },
    elements("uint", `${name}.words`, 2),
    elements("short", `${name}.halves`, 4),
    elements("uchar", `${name}.bytes`, 8),
    // Writing a float would show the bits of a NaN.
    elements("float", `${name}.reals`, 2, false),
  );
  return statement(`Mixed ${name} = { ${value} };`);
}

function arrayVariable(scope: Scope): Statement {
  const { random } = scope;
  const name = freshName(scope, "a");
  const type = random.pick([...scalarTypes, "float4", "uchar4"]);
  const length = random.pick([2, 3, 4, 8, 8, 13]);
  const counter: Place = { type: "int", text: "k", below: length };
  const element = expression({ ...scope, depth: 1, places: [...scope.places, counter] }, type);
  const initial = values(scope, type, type);
  scope.places.push(elements(type, name, length));
  return statement(
    random.chance(0.5)
      ? `${type} ${name}[${length}] = { ${initial} };`
      : `${type} ${name}[${length}]; for (int k = 0; k < ${length}; k++) ${name}[k] = ${element};`,
  );
}

function pointerVariable(scope: Scope): Statement {
  const { random } = scope;
  const targets = scope.places.filter(
    (place) =>
      place.writable &&
      !place.uniform &&
      typeof place.text === "string" &&
      lengthOf(place.type) === 1,
  );
  const first = random.pick(targets);
  const second = random.pick(targets.filter(({ type }) => type === first.type));
  const name = freshName(scope, "p");
  const value = `${condition(scope)} ? &${first.text} : &${second.text}`;
  scope.places.push({ type: first.type, text: `(*${name})`, writable: true });
  return statement(`${first.type} *${name} = ${value};`);
}

export function declaration(scope: Scope): Statement {
  const { random } = scope;
  return random.choose(
    () => plainVariable(scope, random.pick(scalarTypes)),
    () => plainVariable(scope, random.pick(scalarTypes), scope.converged),
    () => plainVariable(scope, random.pick(vectorTypes)),
    () => arrayVariable(scope),
    () => random.pick([recordCopy, unionVariable, pointerVariable])(scope),
  );
}
