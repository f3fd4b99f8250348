/** The builtin functions and constants of OpenCL C. Nothing is expanded until it is asked for. */

import { arithmeticBuiltins } from "./core/arithmetic-table.js";
import { atomicBuiltins } from "./core/atomic-table.js";
import { bitBuiltins } from "./core/bit-table.js";
import { findFamilyRows } from "./core/name-families.js";
import { relationalBuiltins } from "./core/relational-table.js";
import { workItemBuiltins } from "./core/work-item-table.js";
import { enqueueBuiltins } from "./enqueue/table.js";
import { groupBuiltins } from "./groups/table.js";
import { imageBuiltins } from "./images/table.js";
import { mathBuiltins } from "./math/table.js";
import type { Overload } from "./overload.js";
import { type BuiltinOptions, type BuiltinTable, expandRows } from "./rows.js";

export { builtinConstant } from "./constants.js";
export { findLibraryDefinition } from "./library.js";

export const builtinTables: readonly BuiltinTable[] = [
  workItemBuiltins,
  mathBuiltins,
  arithmeticBuiltins,
  bitBuiltins,
  relationalBuiltins,
  atomicBuiltins,
  imageBuiltins,
  groupBuiltins,
  enqueueBuiltins,
];

export function findBuiltin(name: string, options: BuiltinOptions = {}): Overload[] | undefined {
  const table = builtinTables.find((candidate) => Object.hasOwn(candidate, name));
  const rows = table ? table[name] : findFamilyRows(name);
  return rows && expandRows(name, rows, options);
}

/** Programs have long defined such names for themselves: `bit_reverse` is in many an FFT. */
export function isExtensionBuiltin(name: string): boolean {
  if (/^atomic_(load$|store$|exchange$|compare_|fetch_|flag_)/.test(name)) return true;
  return (
    [bitBuiltins, groupBuiltins, enqueueBuiltins].some((table) => Object.hasOwn(table, name)) ||
    /^(convert_half|(read|write)_imageh$)/.test(name)
  );
}
