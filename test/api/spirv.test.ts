import { describe, expect, test } from "vitest";
import { compileToSpirv, fixture, lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";
import { iota, sharedContext } from "./support.js";

const context = await sharedContext();

describe("a SPIR-V module", () => {
  const scale = fixture("scale.spv");

  test("runs on integers of either sign, and on nothing else", async () => {
    using program = await context.build(scale);
    for (const data of [Int32Array.of(1, 2), Uint32Array.of(1, 2)]) {
      await program.kernel("scale").run({ data }, { global: 2 });
      expect([...data]).toEqual([2, 4]);
    }
    const run = async () => program.kernel("scale").run([new Float32Array(2)], { global: 2 });
    await expect(run).rejects.toThrow(/Int32Array/);
  });

  test("takes specialization constants, which its binary keeps", async () => {
    using program = await context.build(scale, { constants: { 1: -4, 2: true, 3: 100.5 } });
    using loaded = await context.loadBinary(await program.binary());
    const data = iota(3);
    await loaded.kernel("scale").run({ data }, { global: 3 });
    expect([...data]).toEqual([100, 103, 106]);
  });

  test.each([
    [scale, { 7: 1 }, "no specialization constant 7; it has 1, 2, 3"],
    [scale, { 1: 0.5 }, /specialization constant 1 .*an integer/],
    [scale.subarray(0, -8), {}, /OpFunction at byte .*cut short/],
    [new TextEncoder().encode("kernel void k() {}"), {}, "this is not SPIR-V"],
    ["kernel void k() {}", { 1: 1 }, "'constants'"],
  ])("is refused with a reason, case %#", async (source, constants, reason) => {
    await expect(context.build(source, { constants })).rejects.toThrow(reason);
  });
});

describeUnless(lackOfClang(), "with Clang", () => {
  test("integer images take their sign from their format", async () => {
    const source = `kernel void k(read_only image2d_t from, write_only image2d_t to, global int *facts) {
      int4 texel = read_imagei(from, (int2)0);
      write_imagei(to, (int2)0, texel * 2);
      vstore4((int4)(texel.x, get_image_dim(from).x, get_image_channel_order(to) == CLK_RGBA,
                     get_image_channel_data_type(to) == CLK_SIGNED_INT8), 0, facts);
    }`;
    using program = await context.build(
      compileToSpirv(source, ["-O2"], ["--spirv-max-version=1.0"]),
    );
    const shape = { width: 1, height: 1, type: "int8" };
    using from = context.createImage({ ...shape, data: Int8Array.of(-3, -100, 100, 4) });
    using to = context.createImage(shape);
    const facts = new Int32Array(4);
    await program.kernel("k").run([from, to, facts], { global: 1 });
    expect([...facts, ...(await to.read())]).toEqual([-3, 1, 1, 1, -6, -128, 127, 8]);
  });

  const cxx = `
    template <typename T, int N> struct Polynomial {
      T terms[N];
      Polynomial(T first) { for (T &term : terms) term = first++; }
      T operator()(T x) const { T sum = 0; for (T term : terms) sum = sum * x + term; return sum; }
    };
    struct Link { const int *target; Link(const int &given) : target(&given) {} };
    global Polynomial<int, 3> polynomial(FIRST);
    global Link link(polynomial.terms[2]);
    template <typename F> void twice(F action) { action(); action(); }
    kernel void k(global int *data) {
      global int &cell = data[get_global_id(0)];
      twice([&] { cell = polynomial(cell) - *link.target; });
      cell += __OPENCL_CPP_VERSION__;
    }`;

  test.each([
    ["CLC++", 100],
    ["CLC++2021", 202100],
  ])(
    "%s runs templates, lambdas, references and program-scope constructors",
    async (language, version) => {
      using program = await context.build(cxx, {
        options: `-cl-std=${language} -D "FIRST=(0 + 1)"`,
      });
      const data = iota(3);
      await program.kernel("k").run({ data }, { global: 3 });
      expect([...data].map((value) => value - version)).toEqual([0, 15, 80]);
      expect(context.device.extensions).toContain("cl_ext_cxx_for_opencl");
    },
  );

  test("Clang's messages are diagnostics", async () => {
    const options = { options: "-cl-std=CLC++", fileName: "a b.clcpp" };
    const error = await context
      .build("kernel void k() {\n  missing(1);\n}", options)
      .catch((e) => e);
    expect(error.diagnostics).toMatchObject([
      { severity: "error", file: "a b.clcpp", line: 2, column: 3 },
    ]);
    expect(error.log).toContain("undeclared identifier 'missing'\n    missing(1);\n    ^");
  });

  test("a constructor that faults is an error of the build", async () => {
    const source =
      "struct S { int a[2]; S(int i) { a[i] = 1; } };\nglobal S s(5); kernel void k() {}";
    const built = context.build(source, { options: "-cl-std=CLC++" });
    await expect(built).rejects.toThrow(/constructor fails at .*:1: .*out of bounds of s/);
  });
});
