import { readFileSync } from "node:fs";
import { buildModule } from "../support/interpret.js";

/** `CASE(name) { ... }` defines a kernel whose body sees `out`, `in`, `n` and its global `id`. */
const prelude = `
#define CASE(name) kernel void name(global uint *out, global const uint *in, int n)
#define id ((int)get_global_id(0))
#line 1
`;

export function buildCases(file: string) {
  return buildCasesFrom(readFileSync(new URL(`cases/${file}`, import.meta.url), "utf8"));
}

export function buildCasesFrom(text: string) {
  const module = buildModule(prelude + text);
  return { module, names: module.kernels.map(({ signature }) => signature.name) };
}
