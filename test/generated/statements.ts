/**
 * Statements that end, and that do not race. A construct is either converged, with uniform
 * conditions and perhaps barriers inside, or diverged, with any conditions and jumps.
 */
import { addToHash, condition, expression } from "./expressions.js";
import { atomicUpdate, exchange, outputStore, treeReduction } from "./memory.js";
import {
  divergedScope,
  elementOf,
  freshName,
  isFloating,
  isSigned,
  lengthOf,
  type Place,
  type Scope,
  type Statement,
  statement,
  textOf,
  uniformScope,
} from "./scope.js";
import { declaration } from "./variables.js";

const MAX_REPEATS = 30;

export function block(outer: Scope, count = outer.random.between(1, 3)): Statement[] {
  const scope = { ...outer, places: [...outer.places] };
  return Array.from({ length: count }, () => anyStatement(scope));
}

function anyStatement(scope: Scope): Statement {
  const { random, kernel } = scope;
  const makers = [assignment, assignment, assignment, declaration];
  if (kernel)
    makers.push(observation, observation, outputStore, random.pick([outputStore, atomicUpdate]));
  if (scope.helpers.length > 0) makers.push(call);
  if (scope.jumps.length > 0) makers.push(jump, jump);
  if (scope.budget.statements-- > 0) {
    makers.push(ifElse, ifElse, ifElse, random.pick([switchCases, skipAhead]));
    if (scope.repeats * 2 <= MAX_REPEATS)
      makers.push(loop, loop, random.pick([loop, twoEntryLoop]));
  }
  if (scope.converged && scope.mayUseBarriers && random.chance(0.3)) {
    return random.chance(0.85) ? exchange(scope) : treeReduction(scope);
  }
  return random.pick(makers)(scope);
}

function assignment(scope: Scope): Statement {
  const { random } = scope;
  const targets = scope.places.filter(
    (place) => place.writable && (scope.converged || !place.uniform),
  );
  const target = random.pick(targets);
  const source = target.uniform ? uniformScope(scope) : scope;
  let text = textOf(target, { ...source, depth: 1 });
  let { type } = target;
  if (lengthOf(type) > 1 && random.chance(0.4)) {
    text += `.s${random.between(0, lengthOf(type) - 1)}`;
    type = elementOf(type);
  }
  const wraps = isFloating(type) || !isSigned(type);
  const operator = random.pick(["=", wraps ? "+=" : "^="]);
  return statement(`${text} ${operator} ${expression(source, type)};`);
}

function call(scope: Scope): Statement {
  const { random } = scope;
  const { name, result, pointees } = random.pick(scope.helpers);
  const variable = (type: string) =>
    random.pick(
      scope.places.filter(
        (place) =>
          place.type === type && place.writable && !place.uniform && typeof place.text === "string",
      ),
    ).text;
  const args = [
    ...pointees.map((type) => `&${variable(type)}`),
    "record",
    expression(scope, "uint"),
  ];
  return statement(`${variable(result)} = ${name}(${args.join(", ")});`);
}

function jump(scope: Scope): Statement {
  const { text, mayDiverge } = scope.random.pick(scope.jumps);
  const uniform = !mayDiverge || scope.random.chance(0.25);
  return statement(`if (${condition(uniform ? uniformScope(scope) : scope)}) { ${text} }`);
}

/** The scopes for a construct's body and for what controls it. */
function enter(scope: Scope) {
  const converged = scope.converged && scope.random.chance(scope.mayUseBarriers ? 0.65 : 0.3);
  const control = converged || scope.random.chance(0.3) ? uniformScope(scope) : scope;
  return { body: converged ? scope : divergedScope(scope), control };
}

/** A new `break` or `continue` hides that of the construct around it. */
function withJumps(scope: Scope, ...texts: string[]): Scope {
  const added = texts.map((text) => ({ text, mayDiverge: !scope.converged }));
  return {
    ...scope,
    jumps: [...scope.jumps.filter(({ text }) => !texts.includes(text)), ...added],
  };
}

function ifElse(scope: Scope): Statement {
  const { body, control } = enter(scope);
  const parts = [`if (${condition(control)}) {`, block(body)];
  if (scope.random.chance(0.5)) parts.push("} else {", block(body));
  return { parts: [...parts, "}"], unwraps: true };
}

function switchCases(scope: Scope): Statement {
  const { random } = scope;
  const { body, control } = enter(scope);
  const labels = ["case 0:", "case 1: case 4:", "default:", "case 3:"].slice(random.between(0, 2));
  const cases = labels.flatMap((label) => [
    `${label} {`,
    block(withJumps(body, "break;"), 1),
    random.pick(["} break;", "} break;", "}"]),
  ]);
  return statement(`switch (${expression(control, "uint")} % 6) {`, ...cases, "}");
}

function skipAhead(scope: Scope): Statement {
  const label = freshName(scope, "skip");
  return statement("{", block(withJumps(enter(scope).body, `goto ${label};`), 3), `} ${label}:;`);
}

function loop(scope: Scope): Statement {
  const { random } = scope;
  const { body, control } = enter(scope);
  const i = freshName(scope, "i");
  const type = random.pick(["int", "int", "uint", "uchar", "long"]);
  const most = random.between(1, Math.min(8, Math.floor(MAX_REPEATS / scope.repeats)));
  const bound = () => `(${type})(${expression({ ...control, depth: 1 }, "uint")} % ${most + 1})`;
  const limit = random.chance(0.5) ? `${most}` : bound();
  const also = random.chance(0.25) ? ` && ${condition(control)}` : "";
  const pragma = random.chance(0.2) ? [`#pragma unroll${random.pick(["", " 1", " 2", " 3"])}`] : [];
  const form = (open: string, below: number, close = "}", before = "") => {
    const counter: Place = { type, text: i, uniform: body.converged, below };
    const inner = withJumps(body, "break;", "continue;");
    const statements = block({
      ...inner,
      places: [...inner.places, counter],
      repeats: scope.repeats * most,
    });
    return statement(`{${before}`, ...pragma, open, statements, `${close} }`);
  };
  const counting = () => form(`for (${type} ${i} = 0; ${i} < ${limit}${also}; ${i}++) {`, most);
  const declared = ` ${type} ${i} = 0;`;
  return random.choose(
    counting,
    counting,
    () => form(`for (${type} ${i} = ${bound()}; ${i} < ${most}${also}; ${i} += 2) {`, most),
    () => form(`for (${type} ${i} = ${limit}; ${i} > 0${also}; ${i} >>= 1) {`, most + 1),
    () => form(`while (${i}++ < ${limit}${also}) {`, most + 1, "}", declared),
    () => form("do {", most, `} while (++${i} < ${limit}${also});`, declared),
  );
}

function twoEntryLoop(scope: Scope): Statement {
  const { body, control } = enter(scope);
  const [top, middle, fuel] = ["top", "middle", "fuel"].map((prefix) => freshName(scope, prefix));
  const inner = { ...body, repeats: scope.repeats * 3 };
  return statement(
    `{ int ${fuel} = 0; if (${condition(control)}) goto ${middle};`,
    `${top}: {`,
    block(inner),
    `} ${middle}: {`,
    block(inner),
    `} if (++${fuel} < 3 && ${condition(control)}) goto ${top}; }`,
  );
}

/** Makes the result depend on whether this point was reached, and on a value here. */
function observation(scope: Scope): Statement {
  const place = scope.random.pick(scope.places);
  return scope.random.pick(observe(place, { ...scope, depth: 1 }));
}

/** Observes each variable, so that none is dead. */
export function digest(scope: Scope): Statement[] {
  return scope.places
    .filter((place) => place.writable)
    .flatMap((place) => observe(place, { ...scope, depth: 0 }));
}

/** One statement for each component, which folds it into `hash`. */
function observe(place: Place, scope: Scope): Statement[] {
  const [element, length] = [elementOf(place.type), lengthOf(place.type)];
  const text = textOf(place, scope);
  return Array.from({ length }, (_, i) =>
    statement(addToHash(element, length > 1 ? `${text}.s${i}` : text)),
  );
}
