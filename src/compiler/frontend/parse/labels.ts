/** Parses labels, and the statements that jump to them: `goto` and `switch`. */
import type { Token } from "../../preprocess/token.js";
import type { Label, Stmt, SwitchCase } from "../ast.js";
import { isError } from "../check/checker.js";
import { promote, rvalue } from "../check/conversions.js";
import { quoted } from "../types/names.js";
import { constantExpression, expression } from "./expressions.js";
import type { NamedLabel, OpenSwitch, Parser, Region } from "./parser.js";
import { substatement } from "./statements.js";

function labelNamed(p: Parser, name: Token): NamedLabel {
  let label = p.labels.get(name.text);
  if (!label) {
    label = { span: name, gotos: [] };
    p.labels.set(name.text, label);
  }
  return label;
}

/** named-label: identifier ":" */
function namedLabel(p: Parser): Label {
  const name = p.next();
  p.expect(":");
  const label = labelNamed(p, name);
  if (label.definition) {
    p.c.conflict(name, `the label '${name.text}' is defined twice`, label.definition.span);
    return { span: name };
  }
  label.definition = { span: name, region: p.jumps.region };
  return label;
}

function caseValue(p: Parser, open: OpenSwitch | undefined): bigint | undefined {
  const value = constantExpression(p, "a case");
  if (value === undefined || open?.type.kind !== "integer") return undefined;
  const { size, signed } = open.type;
  return signed ? BigInt.asIntN(size * 8, value) : BigInt.asUintN(size * 8, value);
}

/** case-label: ("case" constant-expression ("..." constant-expression)? | "default") ":" */
function caseLabel(p: Parser): Label {
  const keyword = p.next();
  const label = { span: keyword };
  const open = p.jumps.openSwitch;
  if (!open) p.c.error(keyword, `'${keyword.text}' must be inside a switch`);
  if (keyword.text === "case") {
    const low = caseValue(p, open);
    const high = p.accept("...") ? caseValue(p, open) : low;
    if (low !== undefined && high !== undefined && low <= high) {
      open?.cases.push({ low, high, label });
    }
  } else if (open?.defaultLabel) {
    p.c.conflict(keyword, "the switch has two defaults", open.defaultLabel.span);
  } else if (open) {
    open.defaultLabel = label;
  }
  p.expect(":");
  for (const variable of open?.variables.splice(0) ?? []) variable.assigned = true;
  return label;
}

/** labels: (named-label | case-label)*. Appends them to `into`, and tells whether there were any. */
export function labels(p: Parser, into: Stmt[]): boolean {
  const { labelCount } = p;
  for (;;) {
    const isCase = p.at("case") || p.at("default");
    if (!isCase && !(p.peek().text === ":" && p.atIdentifier())) return p.labelCount > labelCount;
    into.push({ kind: "label", label: isCase ? caseLabel(p) : namedLabel(p) });
    p.labelCount++;
  }
}

/** goto-statement: "goto" identifier ";" */
export function gotoStatement(p: Parser): Stmt {
  const span = p.next();
  const name = p.identifier("a label");
  const label = labelNamed(p, name);
  label.gotos.push({ span: name, region: p.jumps.region });
  p.expectSemicolon();
  return { kind: "goto", span, label };
}

function isWithin(inner: Region | undefined, outer: Region | undefined): boolean {
  let region = inner;
  while (region && region !== outer) region = region.parent;
  return region === outer;
}

/** At the end of a function. */
export function checkGotos(p: Parser): void {
  for (const [name, { span, definition, gotos }] of p.labels) {
    if (!definition) p.c.error(span, `there is no label '${name}'`);
    for (const jump of gotos) {
      if (!isWithin(jump.region, definition?.region)) {
        p.c.error(jump.span, "'goto' cannot jump into a statement expression");
      }
    }
  }
  if (p.labels.size > 0) for (const variable of p.locals) variable.assigned = true;
}

function sortCases(p: Parser, cases: SwitchCase[]): void {
  cases.sort((a, b) => Number(a.low - b.low));
  for (let i = 1; i < cases.length; i++) {
    const [earlier, { low, label }] = [cases[i - 1], cases[i]];
    if (low <= earlier.high) p.c.conflict(label.span, `${low} has two cases`, earlier.label.span);
  }
}

/** switch-statement: "switch" "(" expression ")" statement */
export function switchStatement(p: Parser): Stmt {
  const { c } = p;
  const breakLabel = { span: p.next() };
  p.expect("(");
  let value = promote(rvalue(c, expression(p)));
  p.expect(")");
  if (value.type.kind !== "integer" && !isError(value)) {
    value = c.error(value.span, `a switch needs an integer, not ${quoted(value.type)}`);
  }
  const openSwitch: OpenSwitch = { type: value.type, cases: [], variables: [] };
  const body = substatement(p, { breakLabel, openSwitch });
  const { cases, defaultLabel = breakLabel } = openSwitch;
  sortCases(p, cases);
  return { kind: "switch", value, cases, otherwise: defaultLabel, body, breakLabel };
}
