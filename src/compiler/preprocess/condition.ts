/** Evaluates the expression of an `#if` (6.10.1), in 64-bit arithmetic. */
import type { Log } from "../diagnostics.js";
import { preprocessLimits } from "./limits.js";
import type { Token } from "./token.js";

interface Integer {
  value: bigint;
  unsigned: boolean;
}

interface Operator {
  precedence: number;
  /** Which operands' signedness the result has; `none` is a truth value. */
  typedBy: "both" | "left" | "none";
  apply: (a: bigint, b: bigint) => bigint | boolean;
}

const shiftLeft = (a: bigint, count: bigint): bigint => (count > 64n ? 0n : a << count);

const operators = new Map<string, Operator>([
  ["*", { precedence: 10, typedBy: "both", apply: (a, b) => a * b }],
  ["/", { precedence: 10, typedBy: "both", apply: (a, b) => b && a / b }],
  ["%", { precedence: 10, typedBy: "both", apply: (a, b) => b && a % b }],
  ["+", { precedence: 9, typedBy: "both", apply: (a, b) => a + b }],
  ["-", { precedence: 9, typedBy: "both", apply: (a, b) => a - b }],
  ["<<", { precedence: 8, typedBy: "left", apply: shiftLeft }],
  [">>", { precedence: 8, typedBy: "left", apply: (a, b) => shiftLeft(a, -b) }],
  ["<", { precedence: 7, typedBy: "none", apply: (a, b) => a < b }],
  [">", { precedence: 7, typedBy: "none", apply: (a, b) => a > b }],
  ["<=", { precedence: 7, typedBy: "none", apply: (a, b) => a <= b }],
  [">=", { precedence: 7, typedBy: "none", apply: (a, b) => a >= b }],
  ["==", { precedence: 6, typedBy: "none", apply: (a, b) => a === b }],
  ["!=", { precedence: 6, typedBy: "none", apply: (a, b) => a !== b }],
  ["&", { precedence: 5, typedBy: "both", apply: (a, b) => a & b }],
  ["^", { precedence: 4, typedBy: "both", apply: (a, b) => a ^ b }],
  ["|", { precedence: 3, typedBy: "both", apply: (a, b) => a | b }],
  ["&&", { precedence: 2, typedBy: "none", apply: (a, b) => a !== 0n && b !== 0n }],
  ["||", { precedence: 1, typedBy: "none", apply: (a, b) => a !== 0n || b !== 0n }],
]);

const escapes: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };

/** `tokens` have macros and `defined` replaced. A faulty condition is logged, and false. */
export function evaluateCondition(tokens: Token[], directive: Token, log: Log): boolean {
  try {
    return new ConditionParser(tokens, directive).condition().value !== 0n;
  } catch (error) {
    if (!(error instanceof ConditionError)) throw error;
    log.error(error.token, error.message);
    return false;
  }
}

class ConditionError extends Error {
  constructor(
    readonly token: Token,
    message: string,
  ) {
    super(message);
  }
}

function integer(value: bigint | boolean, unsigned = false): Integer {
  const wrap = unsigned ? BigInt.asUintN : BigInt.asIntN;
  return { value: wrap(64, BigInt(value)), unsigned };
}

/** `live` is false within an operand that is not evaluated, where dividing by zero is no error. */
class ConditionParser {
  private position = 0;
  private depth = 0;

  constructor(
    private readonly tokens: Token[],
    private readonly directive: Token,
  ) {}

  condition(): Integer {
    const result = this.expression(true);
    if (this.position < this.tokens.length) throw this.expected("an operator");
    return result;
  }

  /** expression: conditional { "," conditional } */
  private expression(live: boolean): Integer {
    let result = this.conditional(live);
    while (this.accept(",")) result = this.conditional(live);
    return result;
  }

  /** conditional: binary [ "?" expression ":" conditional ] */
  private conditional(live: boolean): Integer {
    const test = this.binary(1, live);
    if (!this.accept("?")) return test;
    const holds = test.value !== 0n;
    const ifTrue = this.nested(() => this.expression(live && holds));
    if (!this.accept(":")) throw this.expected("':'");
    const ifFalse = this.nested(() => this.conditional(live && !holds));
    return integer((holds ? ifTrue : ifFalse).value, ifTrue.unsigned || ifFalse.unsigned);
  }

  /** binary: unary { operator binary } */
  private binary(leastPrecedence: number, live: boolean): Integer {
    let left = this.unary(live);
    for (;;) {
      const token = this.tokens[this.position];
      const operator = operators.get(token?.text);
      if (!operator || operator.precedence < leastPrecedence) return left;
      this.position++;
      const decided = token.text === (left.value === 0n ? "&&" : "||");
      const right = this.nested(() => this.binary(operator.precedence + 1, live && !decided));
      if (live && right.value === 0n && (token.text === "/" || token.text === "%")) {
        throw new ConditionError(token, "division by zero in a preprocessor condition");
      }
      left = applyOperator(operator, left, right);
    }
  }

  /** unary: ( "+" | "-" | "~" | "!" ) unary | primary */
  private unary(live: boolean): Integer {
    const sign = ["+", "-", "~", "!"].find((text) => this.accept(text));
    if (!sign) return this.primary(live);
    const { value, unsigned } = this.nested(() => this.unary(live));
    if (sign === "!") return integer(value === 0n);
    if (sign === "~") return integer(~value, unsigned);
    return integer(sign === "-" ? -value : value, unsigned);
  }

  /** primary: "(" expression ")" | number | character | identifier */
  private primary(live: boolean): Integer {
    if (this.accept("(")) {
      const result = this.nested(() => this.expression(live));
      if (!this.accept(")")) throw this.expected("')'");
      return result;
    }
    const token = this.tokens[this.position];
    if (!["number", "char", "identifier"].includes(token?.kind)) throw this.expected("a value");
    this.position++;
    if (token.kind === "number") return numberValue(token);
    // OpenCL C's `true` is a keyword that counts as 1 here, as in C++.
    return token.kind === "char" ? characterValue(token) : integer(token.text === "true");
  }

  private nested(parse: () => Integer): Integer {
    const limit = preprocessLimits.nesting;
    if (++this.depth > limit) {
      throw new ConditionError(this.directive, `this condition is nested more than ${limit} deep`);
    }
    const result = parse();
    this.depth--;
    return result;
  }

  private accept(text: string): boolean {
    if (this.tokens[this.position]?.text !== text) return false;
    this.position++;
    return true;
  }

  private expected(what: string): ConditionError {
    const found = this.tokens.at(this.position);
    const place = found ? `before '${found.text}' in` : "at the end of";
    const token = found ?? this.tokens.at(-1) ?? this.directive;
    return new ConditionError(token, `expected ${what} ${place} the condition`);
  }
}

function applyOperator({ typedBy, apply }: Operator, left: Integer, right: Integer): Integer {
  if (typedBy === "left") return integer(apply(left.value, right.value), left.unsigned);
  const unsigned = left.unsigned || right.unsigned;
  const result = apply(integer(left.value, unsigned).value, integer(right.value, unsigned).value);
  return integer(result, unsigned && typedBy === "both");
}

function numberValue(token: Token): Integer {
  const match = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/i.exec(token.text);
  if (!match) throw new ConditionError(token, `'${token.text}' is not an integer constant`);
  const [, digits, suffix] = match;
  const value = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  if (value >> 64n) throw new ConditionError(token, `'${token.text}' does not fit in 64 bits`);
  return integer(value, /u/i.test(suffix) || value >> 63n !== 0n);
}

function characterValue(token: Token): Integer {
  const pieces = token.text.slice(1, -1).match(/\\x[\da-fA-F]+|\\[0-7]{1,3}|\\?./g);
  if (!pieces) throw new ConditionError(token, "a character constant cannot be empty");
  const value = pieces.reduce((sofar, piece) => (sofar << 8) | (characterCode(piece) & 0xff), 0);
  return integer(BigInt.asIntN(pieces.length === 1 ? 8 : 32, BigInt(value)));
}

function characterCode(piece: string): number {
  if (piece.length === 1) return piece.charCodeAt(0);
  if (piece[1] === "x") return Number.parseInt(piece.slice(2), 16);
  if (/[0-7]/.test(piece[1])) return Number.parseInt(piece.slice(1), 8);
  return escapes[piece[1]] ?? piece.charCodeAt(1);
}
