import { describe, expect, test } from "vitest";
import { Log } from "../../src/compiler/diagnostics.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import { printModule } from "../../src/compiler/ir/print.js";
import { link } from "../../src/compiler/link.js";
import { buildModule, interpret } from "../support/interpret.js";
import { buildLog, buildText, compileText } from "./support.js";

function instructions(body: string, options = "") {
  const source = `kernel void k(global float *f, global int *n, float a, int i) {\n${body}\n}`;
  const fn = buildModule(source, { options }).funcs.find(({ name }) => name === "k");
  return fn?.blocks.flatMap((block) => block.insts) ?? [];
}

function ops(body: string, options = "") {
  return instructions(body, options).map(({ op }) => op);
}

describe("kernel signatures", () => {
  const { signature } = buildModule(`
    typedef struct { char tag; float3 at; } particle;
    enum mode { FAST };
    __attribute__((reqd_work_group_size(8, 2 * 2, 1))) __attribute__((vec_type_hint(uint4)))
    kernel void k(const unsigned char c, const global particle *restrict all, short3 v,
                  constant void *table, volatile local int scratch[], write_only image2d_t image,
                  sampler_t sampler, enum mode mode) {}`).kernels[0];

  test("name and place each argument", () => {
    const rows = signature.args.map((a) => [a.kind, a.typeName, a.qualifiers, a.offset, a.size]);
    expect(rows).toEqual([
      ["value", "uchar", [], 0, 1],
      ["buffer", "particle*", ["const", "restrict"], 8, 8],
      ["value", "short3", [], 16, 8],
      ["buffer", "void*", ["const"], 24, 8],
      ["local", "int*", ["volatile"], 32, 8],
      ["image", "image2d_t", [], 40, 48],
      ["sampler", "sampler_t", [], 88, 4],
      ["value", "enum mode", [], 92, 4],
    ]);
    expect(signature.argumentBytes).toBe(96);
  });

  test("give the layout of structs, and the attributes", () => {
    const fields = [{ offset: 0 }, { name: "at", offset: 16, type: { length: 3, size: 16 } }];
    expect(signature.args[1]).toMatchObject({ pointee: { name: "particle", size: 32, fields } });
    expect(signature.requiredLocalSize).toEqual([8, 4, 1]);
    expect(signature.attributes).toBe("reqd_work_group_size(8,4,1) vec_type_hint(uint4)");
  });

  test("a struct argument is each work-item's own copy", () => {
    const out = new Int32Array(2);
    const source = `typedef struct { int a[2]; } pair;
      kernel void k(char pad, pair p, global int *out) {
        out[get_global_id(0)] = p.a[0] += p.a[1] + pad;
      }`;
    interpret(source, "k", 2, [1, Int32Array.of(10, 20), out]);
    expect([...out]).toEqual([31, 31]);
  });
});

describe("the emitted IR", () => {
  test("contracts within an expression, unless the pragma says not to", () => {
    expect(ops("f[0] -= a * a;")).toEqual(["load", "fneg", "mad", "store", "return"]);
    expect(ops("float p = a * a; *f = p + a;")).not.toContain("mad");
    expect(ops("#pragma OPENCL FP_CONTRACT OFF\n*f = a * a + a;")).not.toContain("mad");
    expect(ops("{\n#pragma OPENCL FP_CONTRACT OFF\n}\n*f = a * a + a;")).toContain("mad");
  });

  test("marks only signed arithmetic as free of overflow", () => {
    const sums = instructions("*n = i + 1; *n = i + 1u;").filter(({ op }) => op === "add");
    expect(sums).toMatchObject([{ nsw: true }, { nsw: false }]);
  });

  test("gives each component the alignment it is known to have, and a position", () => {
    const stores = instructions("*(global float4 *)f = a;").filter(({ op }) => op === "store");
    expect(stores).toMatchObject([{ align: 16 }, { align: 4 }, { align: 8 }, { align: 4 }]);
    expect(stores[0].position).toEqual({ file: "test.cl", line: 2, column: 21 });
  });

  test.each([
    ["#pragma unroll", Infinity],
    ["#define N 2\n#pragma unroll (N * 2)", 4],
    ["#pragma nounroll", 1],
    ["__attribute__((opencl_unroll_hint(3)))", 3],
  ])("puts %j on the back edge", (hint, unroll) => {
    const hinted = instructions(`${hint}\nwhile (i--) *n = i;`).filter((inst) => "unroll" in inst);
    expect(hinted).toMatchObject([{ op: "jump", unroll }]);
  });

  test("keeps a table that is only read out of private memory", () => {
    expect(ops("int table[3] = {1, 2, 3}; *n = table[i];")).not.toContain("alloca");
  });

  test("keeps every volatile access", () => {
    const accesses = instructions("volatile int x = 1; *n = i ? x : 0;");
    expect(accesses.filter((inst) => "volatile" in inst && inst.volatile)).toHaveLength(2);
  });

  test("has no double under -cl-single-precision-constant", () => {
    expect(ops("*f = a * 0.1;")).toContain("fpext");
    expect(ops("*f = a * 0.1;", "-cl-single-precision-constant")).not.toContain("fpext");
  });
});

describe("programs", () => {
  function result(program: string | Module, options = "") {
    const out = new Int32Array(1);
    interpret(program, "k", 1, [out], { options });
    return out[0];
  }

  test("compile separately and link", () => {
    const shared = "inline int one(void) { return 1; } static int own(void);";
    const units = [
      `${shared} extern constant int table[]; int2 pair(int);
       static int own(void) { return 100; }
       kernel void k(global int *out) { *out = pair(table[1]).y + one() + own(); }`,
      `${shared} constant int table[] = {5, 6};
       static int own(void) { return 1000; }
       int2 pair(int x) { return (int2)(0, abs(x) + one() + own()); }`,
    ].map((text) => compileText(text).module as Module);
    expect(result(link(units, new Log(), { library: false }) as Module)).toBe(1108);
  });

  test("need a definition only of what a kernel can reach", () => {
    const prefix = "void absent(void); void unused(void) { absent(); }";
    expect(buildLog(`${prefix} kernel void k() { if (0) absent(); }`)).toBe("");
    expect(buildLog(`${prefix} kernel void k() { absent(); }`)).toContain("never defined");
  });

  test("may take a builtin's name, and do not disturb the library by it", () => {
    const source = `#define x 0
      int rotate(int a) { return a + 1; }
      int __max__int(int a, int b) { return -1; }
      kernel void k(global int *out) { int min = rotate(1) + rotate(1, 4); *out = max(min, 3); }`;
    expect(result(source)).toBe(18);
    expect(buildLog("kernel void k() { __ir_barrier(); }")).toContain("there is no function");
  });

  test("see the version and the features in macros", () => {
    const source = `kernel void k(global int *out) {
      *out = __OPENCL_C_VERSION__;
      #ifdef __opencl_c_fp64
      *out += cl_khr_fp64 + __IMAGE_SUPPORT__;
      #endif
    }`;
    expect([result(source), result(source, "-cl-std=CL3.0")]).toEqual([120, 302]);
  });

  test("are built again, with no other file, from their preprocessed text", () => {
    const source = `#include "seven.h"
      kernel void k(global int *out) {
        #undef INT_MAX
        int INT_MAX = SEVEN;
        #pragma unroll 2
        for (int i = 0; i < N; i++) out[i] = INT_MAX;
      }`;
    const first = buildText(source, "-D N=3");
    const second = buildText(first.preprocessed, "-D N=3");
    expect(first.preprocessed).not.toContain("include");
    expect(printModule(second.module as Module)).toBe(printModule(first.module as Module));
  });
});
