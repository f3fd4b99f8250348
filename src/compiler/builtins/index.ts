/** The builtin functions and constants of OpenCL C. Nothing is expanded until it is asked for. */
import { mathBuiltins } from "./math/table.js";
import type { Overload } from "./overload.js";
import { type BuiltinOptions, type BuiltinTable, expandRows } from "./rows.js";

export { builtinConstant } from "./constants.js";
export { findLibraryDefinition } from "./library.js";

const tables: BuiltinTable[] = [mathBuiltins];

export function findBuiltin(name: string, options: BuiltinOptions = {}): Overload[] | undefined {
  const rows = tables.find((table) => Object.hasOwn(table, name))?.[name];
  return rows && expandRows(name, rows, options);
}
