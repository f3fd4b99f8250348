/** `--check` and `WEFTCL_CHECK`, on the built command and a C host. */
import { expect, test } from "vitest";
import { chooseBackend } from "../../src/devices/cpu-backend.js";
import { workspace } from "../cli/support.js";
import { buildHost, canBuildHosts } from "../icd/support.js";
import { describeUnless } from "../support/needs.js";

const { weftcl, folder } = workspace({
  "fill.cl": '#include "put.h"\r\nkernel void fill(global int *a) { put(a); }\r\n',
  "put.h": "void put(global int *to) {\r\n  to[get_global_id(0)] = 1;\r\n}\r\n",
});

test("weftcl run --check fails on a finding, shows its line, and still gives the output", () => {
  const { status, stdout, stderr } = weftcl(
    "run fill.cl --check --global 3 --arg a=zeros:2 --out a=-",
  );
  expect(stderr).toMatch(/put\.h:2:\d+: out of bounds: write of 4 bytes at offset 8 of 'a'/);
  expect(stderr).toContain("2 | to[get_global_id(0)] = 1;");
  expect([status, stdout.match(/\d+/g)]).toEqual([1, ["1", "1"]]);
  expect(weftcl("run fill.cl --check --global 2 --arg a=zeros:2").status).toBe(0);
});

describeUnless(
  canBuildHosts ? undefined : "needs Linux, koffi, cc and ocl-icd-opencl-dev",
  "a C host",
  () => {
    const host = buildHost("test/icd/hosts/checked.c", folder);

    test("is told of a finding once, and why a call was refused", () => {
      const { status, stdout, stderr } = weftcl(["exec", "--check", "--", host, "overrun"]);
      expect(stderr).toMatch(/clSetKernelArg: .*argument 'x'.*8 bytes, not 3/);
      for (const text of [stdout, stderr]) expect(text.match(/2 \| x\[1\] = 5;/g)).toHaveLength(1);
      expect(status).toBe(1);
    });

    test("that is sound passes in silence", () => {
      expect(weftcl(["exec", "--check", "--", host, "sound"])).toMatchObject({
        status: 0,
        stderr: "",
      });
    });

    if (chooseBackend().name === "native") {
      test("has its shared pointers checked", () => {
        const { stderr } = weftcl(["exec", "--", host, "shared"], { WEFTCL_CHECK: "1" });
        expect(stderr.match(/^\S.*/gm)).toEqual([
          expect.stringMatching(/:4:\d+: out of bounds: write .* offset 16 .*\(global, 16 bytes\)/),
          expect.stringMatching(/:5:\d+: out of bounds: write .* offset 16 of 'links'/),
        ]);
      });
    }
  },
);
