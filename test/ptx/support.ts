import { readFileSync } from "node:fs";
import fc from "fast-check";
import { buildCases, buildCasesFrom } from "../spmd/support.js";

export const caseFiles = [
  ...["strides.cl", "indices.cl", "control.cl"].map((file) => ({ file, ...buildCases(file) })),
  {
    file: "cases.cl",
    ...buildCasesFrom(readFileSync(new URL("cases.cl", import.meta.url), "utf8")),
  },
];

export function seeds(numRuns: number) {
  return fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: 4, numRuns });
}

/** Copying a large struct needs the arguments' address. */
export const escapingArguments = `
  typedef struct { int table[2000]; } Big;
  constant int primes[] = {2, 3, 5, 7};
  kernel void k(global int *out, Big big) {
    size_t id = get_global_id(0);
    out[id] = big.table[id] * primes[id % 4];
    if (id == 3) printf("%d %s\\n", out[id], "seen");
  }`;
