/** The specification's "Math Functions". */
import { type BuiltinTable, floatScalars, gentypes, type Row } from "../rows.js";

const unary: Row = { signature: "V(V)", over: { V: gentypes(floatScalars) } };

export const mathBuiltins: BuiltinTable = {
  fabs: [unary],
};
