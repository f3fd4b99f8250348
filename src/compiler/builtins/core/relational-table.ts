/** The relational functions and the shuffles. */
import {
  allScalars,
  type BuiltinTable,
  gentypes,
  type Row,
  realScalars,
  signedScalars,
} from "../rows.js";

const numbers = gentypes(allScalars);
const floats = gentypes(realScalars);

/** The scalar rows come first, so the later ones are left with the vectors. */
function predicate(params: string, maskStem: string): Row[] {
  return [
    { signature: `int(${params})`, over: { V: realScalars } },
    {
      signature: `V_SIGNED(${params})`,
      over: { V: floats },
      symbol: `${maskStem}__NAME__V_ELEMENT`,
    },
  ];
}

function select(condition: string): Row[] {
  const signature = `V(V, V, V_${condition})`;
  const args = `V_ELEMENT__V_ELEMENT_${condition}`;
  return [
    { signature, over: { V: allScalars }, symbol: `__select__${args}` },
    { signature, over: { V: numbers }, symbol: `__select_by_sign__${args}` },
  ];
}

function shuffle(signature: string): Row[] {
  return allScalars.map((scalar) => {
    const vectors = gentypes([scalar], [2, 4, 8, 16]);
    return { signature, over: { V: vectors, V2: vectors }, symbol: "__NAME__V__V2", whole: true };
  });
}

const test = predicate("V", "__test_mask");
const relation = predicate("V, V", "__relation_mask");
const reduction: Row[] = [
  { signature: "int(V)", over: { V: gentypes(signedScalars) }, symbol: "__NAME__V", whole: true },
];

export const relationalBuiltins: BuiltinTable = {
  isequal: relation,
  isnotequal: relation,
  isgreater: relation,
  isgreaterequal: relation,
  isless: relation,
  islessequal: relation,
  islessgreater: relation,
  isordered: relation,
  isunordered: relation,
  isfinite: test,
  isinf: test,
  isnan: test,
  isnormal: test,
  signbit: test,
  any: reduction,
  all: reduction,
  bitselect: [{ signature: "V(V, V, V)", over: { V: numbers } }],
  select: [...select("SIGNED"), ...select("UNSIGNED")],
  shuffle: shuffle("V2(V, V2_UNSIGNED)"),
  shuffle2: shuffle("V2(V, V, V2_UNSIGNED)"),
};
