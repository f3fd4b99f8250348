/** Finds the OpenCL C text of the library's functions, typedefs and tables. */
import { type Bindings, bind, fill, repeatStatements } from "./placeholders.js";
import { libraryDefinitions } from "./sources.generated.js";

/** The one definition of `symbol`, free of comments, macros and placeholders. */
export function findLibraryDefinition(symbol: string): string | undefined {
  const found = findTemplate(symbol);
  return found && repeatStatements(fill(found.text, found.bindings));
}

export function hasLibraryDefinition(symbol: string): boolean {
  return findTemplate(symbol) !== undefined;
}

function findTemplate(symbol: string): { text: string; bindings: Bindings } | undefined {
  const [prefix, stem, ...args] = symbol.split("__");
  if (prefix !== "" || !Object.hasOwn(libraryDefinitions, stem)) return undefined;
  for (const { pattern, text } of libraryDefinitions[stem]) {
    const bindings = bind(pattern, args);
    if (bindings) return { text, bindings };
  }
  return undefined;
}
