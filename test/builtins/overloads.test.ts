import { expect, test } from "vitest";
import { builtinTables, findBuiltin } from "../../src/compiler/builtins/index.js";
import { hasLibraryDefinition } from "../../src/compiler/builtins/library.js";
import type { Overload } from "../../src/compiler/builtins/overload.js";
import { compile } from "../../src/compiler/compile.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import { languageFeatures } from "../../src/runtime/capabilities.js";
import { allTypes, isFloat } from "./support.js";

const roundings = ["", "_rte", "_rtz", "_rtp", "_rtn"];
const lengths = ["", "2", "3", "4", "8", "16"];

const conversions = allTypes.flatMap((type) =>
  [...roundings, ...(isFloat(type) ? [] : roundings.map((mode) => `_sat${mode}`))].map(
    (suffix, index) => `convert_${type}${lengths[index % 3]}${suffix}`,
  ),
);
const halfConversions = roundings.map((mode, index) => `convert_half${lengths[index]}${mode}`);
const transfers = lengths.flatMap((length, index) => [
  ...(length ? [`vload${length}`, `vstore${length}`] : []),
  ...["vload_half", "vloada_half"].map((stem) => stem + length),
  ...["vstore_half", "vstorea_half"].map((stem) => stem + length + roundings[index % 5]),
]);
const names = [
  ...builtinTables.flatMap(Object.keys),
  ...conversions,
  ...halfConversions,
  ...transfers,
];

/** All overloads that have a function to themselves, and of the others the first and the last. */
function sample(overloads: Overload[]) {
  const symbols = overloads.map(({ symbol }) =>
    symbol.replace(/(?<=[a-z])(2|4|8|16)(?=__|$)/g, "N"),
  );
  return overloads.filter(
    (_, index) => symbols.indexOf(symbols[index]) === index || index === overloads.length - 1,
  );
}

function compileUnit(text: string) {
  const { module, diagnostics } = compile(
    { name: "test.cl", text },
    parseBuildOptions("-cl-std=CL3.0 -Werror", "compile"),
    {
      readInclude: () => undefined,
      extensions: ["cl_khr_fp64", "cl_khr_3d_image_writes"],
      features: languageFeatures.map(({ name }) => name),
      hasFma: true,
    },
  );
  if (!module) throw new Error(renderDiagnostics(diagnostics));
  verifyModule(module);
  return module;
}

test.each([false, true])("every overload has a definition (relaxed: %s)", (fastRelaxedMath) => {
  const missing = names.flatMap((name) =>
    (findBuiltin(name, { fastRelaxedMath }) ?? [{ symbol: name }])
      .map(({ symbol }) => symbol)
      .filter((symbol) => !hasLibraryDefinition(symbol)),
  );
  expect(missing).toEqual([]);
});

test.each(names)("%s compiles, and a call with an overload's types finds it", (name) => {
  const overloads = sample(findBuiltin(name) ?? []);
  const callers = overloads.map(({ result, params }, index) => {
    const call = `${name}(${params.map((_, at) => `a${at}`)})`;
    const head = `${result} call${index}(${params.map((type, at) => `${type} a${at}`)})`;
    return `${head} { ${result === "void" ? "" : "return"} ${call}; }`;
  });
  const module = compileUnit(callers.join("\n"));
  const defined = module.funcs.filter((fn) => fn.blocks.length > 0).map((fn) => fn.name);
  expect(defined).toEqual(
    expect.arrayContaining(overloads.map(({ symbol }) => `${symbol}.builtin`)),
  );
});

test.each(["convert_float_sat", "convert_int5", "vload1", "vload_half_rte", "toString"])(
  "%s is no builtin",
  (name) => expect(findBuiltin(name)).toBeUndefined(),
);
