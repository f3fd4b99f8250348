/** The functions of `cl_khr_extended_bit_ops` and `cl_khr_integer_dot_product`. */
import { type BuiltinTable, gentypes, integerScalars, type Row } from "../rows.js";

const V = gentypes(integerScalars);

/** Each gives the signs of the two operands, as the packed functions' names do. */
const dotForms = [
  { signs: "uu", result: "uint", a: "uchar4", b: "uchar4" },
  { signs: "ss", result: "int", a: "char4", b: "char4" },
  { signs: "us", result: "int", a: "uchar4", b: "char4" },
  { signs: "su", result: "int", a: "char4", b: "uchar4" },
];

type DotForm = (typeof dotForms)[number];

function dotRow(stem: string, { result, a, b }: DotForm, params: string): Row {
  return {
    signature: `${result}(${params})`,
    symbol: `${stem}__${result}__${a}__${b}`,
    whole: true,
  };
}

function packedDots(form: DotForm): [string, Row[]][] {
  const suffix = `4x8packed_${form.signs}_${form.result}`;
  return [
    [`dot_${suffix}`, [dotRow("__packed_dot", form, "uint, uint")]],
    [`dot_acc_sat_${suffix}`, [dotRow("__packed_dot_acc_sat", form, `uint, uint, ${form.result}`)]],
  ];
}

/** These join the geometric `dot`. */
export const integerDotRows = dotForms.map((form) =>
  dotRow("__integer_dot", form, `${form.a}, ${form.b}`),
);

export const bitBuiltins: BuiltinTable = {
  bitfield_insert: [{ signature: "V(V, V, uint, uint)", over: { V } }],
  bitfield_extract_signed: [{ signature: "V_SIGNED(V, uint, uint)", over: { V } }],
  bitfield_extract_unsigned: [{ signature: "V_UNSIGNED(V, uint, uint)", over: { V } }],
  bit_reverse: [{ signature: "V(V)", over: { V } }],

  dot_acc_sat: dotForms.map((form) =>
    dotRow("__dot_acc_sat", form, `${form.a}, ${form.b}, ${form.result}`),
  ),
  ...Object.fromEntries(dotForms.flatMap(packedDots)),
};
