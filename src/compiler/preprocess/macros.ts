/** Macro definitions (6.10.3), and the table of those in force. */
import { builtinConstant } from "../builtins/constants.js";
import type { Log, Span } from "../diagnostics.js";
import type { RawToken } from "./lexer.js";
import { quote, spell, tokensOf } from "./spelling.js";

/** A token of a macro's body, with the `#` and `##` around it resolved. */
export interface BodyPart {
  token: RawToken;
  /** The parameter that the token names, or -1. */
  parameter: number;
  spaceBefore: boolean;
  stringized: boolean;
  pastedToPrevious: boolean;
  pastedToNext: boolean;
}

export interface Macro {
  /** Absent for the macros that the compiler provides. */
  definedAt?: RawToken;
  /** Absent for an object-like macro. */
  parameters?: string[];
  /** The last parameter takes all remaining arguments. */
  variadic: boolean;
  body: BodyPart[];
  /** Replaces the body for `__LINE__` and its kin: gives a number or a string literal. */
  compute?: (use: Span) => string;
  /** Its expansion is being rescanned. */
  busy: boolean;
}

export class MacroTable {
  /** A standard constant that was undefined stays here with no value. */
  private readonly macros = new Map<string, Macro | undefined>();

  constructor(
    private readonly log: Log,
    clock = (): Date => new Date(),
  ) {
    let counter = 0;
    let time: Date | undefined;
    const now = (): Date => {
      time ??= clock();
      return time;
    };
    const computed: Record<string, Macro["compute"]> = {
      __FILE__: (use) => quote(use.file),
      __LINE__: (use) => String(use.line),
      __COUNTER__: () => String(counter++),
      __DATE__: () => quote(now().toDateString().slice(4).replace(" 0", "  ")),
      __TIME__: () => quote(now().toTimeString().slice(0, 8)),
    };
    for (const [name, compute] of Object.entries(computed)) {
      this.macros.set(name, objectLike([], compute));
    }
  }

  find(name: string): Macro | undefined {
    const macro = this.macros.get(name);
    if (macro || name[0] > "Z" || this.macros.has(name)) return macro;
    const body = builtinConstant(name);
    if (body === undefined) return undefined;
    const constant = objectLike(tokensOf(body).map(plainPart));
    this.macros.set(name, constant);
    return constant;
  }

  isDefined(name: string): boolean {
    return name === "__has_include" || this.find(name) !== undefined;
  }

  /** `rest` is what follows the name on the `#define` line. */
  define(name: RawToken, rest: RawToken[]): void {
    const macro = parseMacro(name, rest, this.log);
    if (!macro) return;
    const previous = this.macros.get(name.text);
    if (previous?.definedAt && describe(previous) !== describe(macro)) {
      const count = this.log.diagnostics.length;
      this.log.warning(name, `the macro '${name.text}' is redefined`);
      const shown = this.log.diagnostics.length > count;
      if (shown) this.log.note(previous.definedAt, "its previous definition is here");
    }
    this.macros.set(name.text, macro);
  }

  undefine(name: string): void {
    this.macros.set(name, undefined);
  }
}

function objectLike(body: BodyPart[], compute?: Macro["compute"]): Macro {
  return { variadic: false, body, compute, busy: false };
}

function plainPart(token: RawToken): BodyPart {
  return {
    token,
    parameter: -1,
    spaceBefore: token.spaceBefore,
    stringized: false,
    pastedToPrevious: false,
    pastedToNext: false,
  };
}

/** Equal for two definitions that C counts as the same. */
function describe({ parameters, variadic, body }: Macro): string {
  const operators = body.map((part) => [part.stringized, part.pastedToNext]);
  return JSON.stringify([parameters, variadic, operators, spell(body.map((part) => part.token))]);
}

function parseMacro(name: RawToken, rest: RawToken[], log: Log): Macro | undefined {
  const functionLike = rest[0]?.text === "(" && !rest[0].spaceBefore;
  const head = functionLike ? parseParameters(rest, log) : { variadic: false, length: 0 };
  if (!head) return undefined;
  const { parameters, variadic, length } = head;
  const body = parseBody(rest.slice(length), parameters, log);
  return body && { definedAt: name, parameters, variadic, body, busy: false };
}

/** parameters: "(" [ { identifier "," } ( identifier [ "..." ] | "..." ) ] ")" */
function parseParameters(
  tokens: RawToken[],
  log: Log,
): { parameters?: string[]; variadic: boolean; length: number } | undefined {
  if (tokens[1]?.text === ")") return { parameters: [], variadic: false, length: 2 };
  const parameters = new Set<string>();
  const fail = (index: number, message: string): undefined => {
    log.error(tokens[Math.min(index, tokens.length - 1)], message);
  };
  for (let index = 1; ; index++) {
    const name = tokens[index]?.kind === "identifier" ? tokens[index++].text : undefined;
    const variadic = tokens[index]?.text === "...";
    if (!name && !variadic) return fail(index, "expected the name of a macro parameter");
    if (name && parameters.has(name)) return fail(index - 1, `'${name}' is already a parameter`);
    parameters.add(name ?? "__VA_ARGS__");
    if (variadic) index++;
    if (tokens[index]?.text === ")") {
      return { parameters: [...parameters], variadic, length: index + 1 };
    }
    if (variadic || tokens[index]?.text !== ",") {
      return fail(index, "expected ')' to end the macro's parameters");
    }
  }
}

function parseBody(
  tokens: RawToken[],
  parameters: string[] | undefined,
  log: Log,
): BodyPart[] | undefined {
  const indices = parameters && new Map(parameters.map((name, index) => [name, index]));
  const body: BodyPart[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    const previous = body.at(-1);
    if (token.text === "##") {
      if (!previous || index === tokens.length - 1) {
        log.error(token, "'##' cannot begin or end a macro's body");
        return undefined;
      }
      previous.pastedToNext = true;
      continue;
    }
    const part = plainPart(token);
    if (indices && token.text === "#") {
      part.token = tokens[++index];
      part.stringized = true;
      if (!indices.has(part.token?.text)) {
        log.error(token, "'#' must be followed by a parameter of the macro");
        return undefined;
      }
    }
    part.parameter = indices?.get(part.token.text) ?? -1;
    part.pastedToPrevious = previous?.pastedToNext ?? false;
    body.push(part);
  }
  return body;
}
