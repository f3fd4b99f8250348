/**
 * The builtin library, as the front end sees it.
 *
 * Each definition is parsed when it is first needed, as a translation unit of its own. So a
 * process pays once, and only for the builtins it calls, and no name or macro of a program's can
 * disturb them.
 */
import { enqueueConstants } from "../builtins/enqueue-constants.js";
import { builtinConstant, findBuiltin, findLibraryDefinition } from "../builtins/index.js";
import type { Overload } from "../builtins/overload.js";
import { BuildStopped, Log } from "../diagnostics.js";
import { tokenize } from "../preprocess/lexer.js";
import type { Token } from "../preprocess/token.js";
import { renderDiagnostics } from "../render-diagnostics.js";
import type { FunctionDecl } from "./ast.js";
import { type Binding, Checker, type Dialect } from "./check/checker.js";
import { translationUnit } from "./parse/declarations.js";
import { Parser } from "./parse/parser.js";

function constantNamed(name: string): string | undefined {
  return builtinConstant(name) ?? enqueueConstants.get(name);
}

/** The tokens of library text, with constants such as `M_PI_F` in place of their names. */
function libraryTokens(name: string, text: string, log: Log): Token[] {
  return tokenize({ name, text }, log).flatMap((token) => {
    const body = token.kind === "identifier" ? constantNamed(token.text) : undefined;
    return body === undefined ? token : libraryTokens(token.text, body, log).slice(0, -1);
  });
}

const libraries = new Map<boolean, Library>();

export function libraryFor(hasFma: boolean): Library {
  const library = libraries.get(hasFma) ?? new Library(hasFma);
  libraries.set(hasFma, library);
  return library;
}

class Library {
  private readonly overloads = new Map<string, Overload[]>();
  private readonly definitions = new Map<string, Binding | undefined>();

  constructor(private readonly hasFma: boolean) {}

  findBuiltin(name: string, fastRelaxedMath: boolean, omitsHalf = false): Overload[] {
    const key = `${name} ${fastRelaxedMath} ${omitsHalf}`;
    let overloads = this.overloads.get(key);
    if (!overloads) {
      overloads = findBuiltin(name, { fastRelaxedMath, omitsHalf }) ?? [];
      // The programs' own names would pile up.
      if (overloads.length > 0) this.overloads.set(key, overloads);
    }
    return overloads;
  }

  findFunction(symbol: string): FunctionDecl {
    const binding = this.lookUp(symbol);
    if (binding?.kind !== "functions") throw new Error(`the builtin library lacks '${symbol}'`);
    return binding.overloads[0];
  }

  private lookUp(symbol: string): Binding | undefined {
    if (!symbol.startsWith("__")) return undefined;
    if (this.definitions.has(symbol)) return this.definitions.get(symbol);
    // While its own text is read, the name is not yet defined.
    this.definitions.set(symbol, undefined);
    try {
      const text = findLibraryDefinition(symbol);
      if (text !== undefined) this.definitions.set(symbol, this.parse(symbol, text));
    } catch (thrown) {
      this.definitions.delete(symbol);
      throw thrown;
    }
    return this.definitions.get(symbol);
  }

  private parse(symbol: string, text: string): Binding | undefined {
    const log = new Log("error");
    const dialect: Dialect = {
      extensions: [],
      features: [],
      deviceFeatures: [],
      singlePrecisionConstants: false,
      // A builtin's accuracy rests on that of the builtins it calls.
      findBuiltin: (name, omitsHalf) => this.findBuiltin(name, false, omitsHalf),
      library: { hasFma: this.hasFma, lookUp: (name) => this.lookUp(name) },
    };
    const checker = new Checker(log, dialect);
    try {
      translationUnit(new Parser(libraryTokens(symbol, text, log), checker));
    } catch (thrown) {
      if (!(thrown instanceof BuildStopped)) throw thrown;
    }
    if (log.errorCount > 0) {
      throw new Error(`the builtin library has a fault:\n${renderDiagnostics(log.diagnostics)}`);
    }
    return checker.fileScope.names.get(symbol);
  }
}
