/** Generic pointers cost nothing where their space can be known, and misuse gets a clear error. */
import { expect, test } from "vitest";
import { printFunc } from "../../src/compiler/ir/print.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { buildModule } from "../support/interpret.js";
import { buildVersion3Cases, version3 } from "./support.js";

const settings = { hasFma: true, flushSubnormals: false };

function optimized(source: string, options = version3) {
  return printFunc(optimizeKernel(buildModule(source, options).kernels[0], settings));
}

test("a program gets the code that it would with named spaces", () => {
  const source = (global: string, local: string) => `
    typedef struct { ${global} const float *at, *end; float *sum; } Cursor;
    void drain(Cursor *c) { for (; c->at < c->end; c->at++) *c->sum += *c->at; }
    void put(${local} float *to, float value, ${local} float *first) { *to = value + (to - first); }
    kernel void k(global float *data, local float *tile, int n) {
      float sum = 0;
      Cursor cursor = { data, data + n, &sum };
      drain(&cursor);
      put(n > 9 ? tile + get_local_id(0) : tile, sum, tile);
    }`;
  const generic = optimized(source("", ""));
  expect(generic).toBe(optimized(source("global", "local"), { options: "" }));
  expect(generic).not.toContain("alloca");
});

test("a pointer from memory is global, unless the kernel lets another kind out", () => {
  const source = (more: string) => `
    typedef struct Node { struct Node *next; int value; } Node;
    kernel void k(global Node *list, local Node *spare) {
      ${more}
      for (Node *node = list; node; node = node->next) node->value = 1;
    }`;
  const stores = (more: string) => optimized(source(more)).match(/store .*i32 1/g)?.length;
  expect(stores("")).toBe(1);
  expect(stores("list[1].next = spare;")).toBe(2);
});

test("a const table that nothing points to is folded", () => {
  const code = optimized("const int t[] = {3, 77}; kernel void k(global int *o) { *o = t[1]; }");
  expect(code).toContain("i32 77");
});

test("every pass leaves valid code, and the last no generic access", () => {
  const module = buildVersion3Cases();
  for (const kernel of module.kernels) {
    const fn = optimizeKernel(kernel, {
      ...settings,
      afterPass: (_, fn) => verifyModule({ ...module, funcs: [fn], kernels: [] }),
    });
    const insts = fn.blocks.flatMap((block) => block.insts);
    const accesses = insts.filter(({ op }) => ["load", "store", "atomic"].includes(op));
    expect(accesses.map(({ args }) => args[0].type)).not.toContain("ptr.generic");
    expect(insts.map(({ op }) => op)).not.toContain("spacecast");
  }
});

test.each([
  ["void f(int *p) { global int *g = p; }", "use a cast or to_global()"],
  ["void f(constant int *c) { int *p = (int *)c; }", "cannot point to __generic memory"],
  ["void f(constant int *c) { to_local(c); }", "in the argument of 'to_local'"],
  ["void f(local int *l) { (global int *)l; }", "cannot point to __global memory"],
  ["kernel void k(int *p) {}", "must point to __global, __constant or __local"],
  ["void f() { generic int x; }", "'x' cannot be __generic"],
  ["void f() { global int x; }", "'x' is __global, so it must be static"],
  ["local int x;", "so it must be __global or __constant"],
  ["int x = 1; int x = 2;", "'x' is defined twice"],
  ["int x; constant int x = 2;", "'x' was declared __global"],
  ["int x = 1; int y = x;", "the initializer of the __global variable 'y' is not constant"],
  ["struct { atomic_int n[2]; } s; void f() { s.n[1]++; }", "it is atomic"],
  ["void f(atomic_uint *p) { *p += 1; }", "it is atomic"],
  ["event_t e;", "cannot be __global"],
  ["char a[1 << 28], b;", "together exceed the limit"],
  ["void f(read_write image2d_t i, sampler_t s) { read_imagef(i, s, (int2)0); }", "no form of"],
])("%s is refused", (source, message) => {
  expect(() => buildModule(source, version3)).toThrow(message);
});

test("OpenCL C 1.2 keeps its names and its rules", () => {
  const own = `float atomic_load(global int *p) { return 77; }
    kernel void k(volatile global int *generic, global float *o) { *o = atomic_load(generic); }`;
  expect(optimized(own, { options: "" })).toContain("f32 77");
  expect(() => buildModule("void f(__generic int *p) {}")).toThrow("needs -cl-std=CL3.0");
  expect(() => buildModule("int x;")).toThrow("so it must be __constant");
});
