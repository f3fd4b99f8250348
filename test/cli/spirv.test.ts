import { expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { fixture } from "../spirv/support.js";
import { npyFile, npyHeader, workspace } from "./support.js";

const { weftcl, path } = workspace({
  "scale.spv": fixture("scale.spv"),
  "cut.spv": fixture("scale.spv").subarray(0, 2),
  "data.npy": npyFile(npyHeader("<u4", "2,"), Uint32Array.of(1, 2)),
});

test("run takes a module and its constants", () => {
  const { stdout, status } = weftcl(
    "run scale.spv --global 2 --arg data=data.npy --constant 1=6 --out data=-",
  );
  expect(stdout).toMatch(/^\D*7\D+14\D*$/);
  expect(status).toBe(0);
});

test("build checks a module, and does not take a damaged one for source", () => {
  expect(weftcl("build scale.spv").stdout).toBe("scale.spv: no errors; kernels: scale\n");
  expect(weftcl("build cut.spv")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("this is not SPIR-V"),
  });
});

test("the module of --emit types holds the SPIR-V", async () => {
  weftcl("build scale.spv --emit types --out scale.ts");
  using context = await createContext();
  const program = await context.build((await import(path("scale.ts"))).default);
  const data = Int32Array.of(21);
  await program.kernel("scale").run({ data }, { global: 1 });
  expect(data[0]).toBe(42);
});
