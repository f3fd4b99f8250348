/** The builtins whose names spell out a type, a length or a rounding mode. */
import {
  allScalars,
  floatScalars,
  gentypes,
  type Row,
  readableSpaces,
  writableSpaces,
} from "../rows.js";

interface Family {
  pattern: RegExp;
  /** Takes the pattern's groups. */
  row: (...groups: (string | undefined)[]) => Row;
}

function conversion(stem: string, element = "", length = "", mode = ""): Row {
  return {
    signature: `${element}${length}(V)`,
    over: { V: gentypes(allScalars, [Number(length || 1)]) },
    symbol: `${stem}__${element}__V_ELEMENT__${mode}`,
  };
}

/** How many halves lie between one offset and the next. */
function halfStride(aligned: string | undefined, length: string): string {
  return aligned && length === "3" ? "4" : length;
}

const families: Family[] = [
  {
    pattern: /^convert_(u?(?:char|short|int|long))([2348]|16)?(_sat)?(?:_(rt[eznp]))?$/,
    row: (element, length, saturated = "", mode = "rtz") =>
      conversion(`__convert${saturated}`, element, length, mode),
  },
  {
    pattern: /^convert_(half|float|double)([2348]|16)?(?:_(rt[eznp]))?$/,
    row: (element, length, mode = "rte") => conversion("__convert", element, length, mode),
  },
  {
    pattern: /^vload([2348]|16)$/,
    row: (length) => ({
      signature: "V(size_t, const __A V_ELEMENT *)",
      over: { V: gentypes(allScalars, [Number(length)]), A: readableSpaces },
      symbol: "__vload__V__A",
      whole: true,
    }),
  },
  {
    pattern: /^vstore([2348]|16)$/,
    row: (length) => ({
      signature: "void(V, size_t, __A V_ELEMENT *)",
      over: { V: gentypes(allScalars, [Number(length)]), A: writableSpaces },
      symbol: "__vstore__V__A",
      whole: true,
    }),
  },
  {
    pattern: /^vload(a)?_half([2348]|16)?$/,
    row: (aligned, length = "1") => ({
      signature: "V(size_t, const __A half *)",
      over: { V: gentypes(["float"], [Number(length)]), A: readableSpaces },
      symbol: `__vload_half__V__A__${halfStride(aligned, length)}`,
      whole: true,
    }),
  },
  {
    pattern: /^vstore(a)?_half([2348]|16)?(?:_(rt[eznp]))?$/,
    row: (aligned, length = "1", mode = "rte") => ({
      signature: "void(V, size_t, __A half *)",
      over: { V: gentypes(floatScalars, [Number(length)]), A: writableSpaces },
      symbol: `__vstore_half__V__A__${halfStride(aligned, length)}__${mode}`,
      whole: true,
    }),
  },
];

export function findFamilyRows(name: string): Row[] | undefined {
  if (!name.startsWith("convert_") && !name.startsWith("v")) return undefined;
  for (const { pattern, row } of families) {
    const match = pattern.exec(name);
    if (match) return [row(...match.slice(1))];
  }
  return undefined;
}
