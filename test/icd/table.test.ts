import { expect, test } from "vitest";
import {
  API_TABLE,
  cName,
  cParameters,
  ENTRY_NAMES,
  hasStatusParameter,
} from "../../src/driver/table.js";
import { run, skipWithoutHostTools } from "./support.js";

skipWithoutHostTools();

test("every row has the slot and the parameters that Khronos's headers give it", () => {
  // A word may be a handle, so it is a plain 0. A wrong width or pointer is a failed conversion.
  const samples = { uint: "(cl_uint)1", word: "0", pointer: "(void *)0" };
  // The headers of OpenCL 3.0 give this extension's function no slot.
  const names = ENTRY_NAMES.filter((name) => name !== "getKernelSuggestedLocalWorkSizeKHR");
  const checks = names.map((name) => {
    const row = API_TABLE[name];
    const args = cParameters(row).map((type) => samples[type]);
    if (hasStatusParameter(row)) args.push("(cl_int *)0");
    return `_Static_assert(offsetof(cl_icd_dispatch, ${cName(name)}) == 8 * ${row.slot}, "${name}");
      table->${cName(name)}(${args.join(", ")});`;
  });
  const input = `#define CL_TARGET_OPENCL_VERSION 300
    #include <CL/cl_icd.h>
    #include <stddef.h>
    void check(cl_icd_dispatch *table) { ${checks.join("\n")} }`;
  const flags = ["-fsyntax-only", "-Werror", "-Wno-deprecated-declarations", "-x", "c", "-"];
  expect(run("cc", flags, { input })).toMatchObject({ status: 0, stderr: "" });
});
