import { expect, test } from "vitest";
import { interpretKernel } from "../../src/compiler/ir/interpreter.js";
import { Memory } from "../../src/compiler/ir/memory.js";
import { formatPrintfBuffer, resetPrintfBuffer } from "../../src/compiler/printf/format.js";
import { Random } from "../generated/random.js";
import { buildModule, packArguments, toNdRange } from "../support/interpret.js";
import { runnersUnderTest } from "../support/runners.js";

const runners = runnersUnderTest();

/** Runs `body` in each work-item, and gives the output and the contents of `results`. */
function run(body: string, workItems = 1, bufferBytes = 4096) {
  const module = buildModule(`kernel void test(global int *results) { ${body} }`);
  const [kernel] = module.kernels;
  const memory = new Memory();
  const results = new Int32Array(workItems);
  const printfBuffer = new Uint8Array(bufferBytes).fill(0x18);
  resetPrintfBuffer(printfBuffer);
  interpretKernel(module, kernel, {
    range: toNdRange(workItems),
    memory,
    printfBuffer,
    fusesMad: true,
    ...packArguments(kernel, [results], (name, bytes) => memory.map(name, bytes)),
  });
  const bytes = formatPrintfBuffer(printfBuffer, (address) => memory.bytesFrom(address));
  return { text: new TextDecoder().decode(bytes), results: [...results] };
}

test.each([
  ["%d|%5i|%-5d|%05d|%+d|% d", "-1, 2, 3, -4, 5, 6", "-1|    2|3    |-0004|+5| 6"],
  ["%.3d|%08.3d|%.0d|%+.0d|%u", "7, 7, 0, 0, -1", "007|     007||+|4294967295"],
  ["%#o|%#.0o|%#x|%#06X|%#x", "8, 0, 255, 255, 0", "010|0|0xff|0X00FF|0"],
  ["%hhd|%hu|%ld|%lx", "200, -1, LONG_MIN, -1L", "-56|65535|-9223372036854775808|ffffffffffffffff"],
  ["%f|%.0f|%.0f|%#.0f|%.2f", "1.5f, 0.5, 1.5, 2.5, 0.125", "1.500000|0|2|2.|0.12"],
  ["%.20f|%.0f|%f", "0.1, 1e23, -0.0", "0.10000000000000000555|99999999999999991611392|-0.000000"],
  ["%e|%.1E|%.3e|%e", "1234.5, 9.96, 5e-324, 0.0", "1.234500e+03|1.0E+01|4.941e-324|0.000000e+00"],
  ["%g|%g|%g|%g|%G", "100000.0, 999999.5, 1e-4, 0.0, 1.5e-5", "100000|1e+06|0.0001|0|1.5E-05"],
  ["%#g|%.0g|%.17g|%g", "1.0, 25.0, 1e23, 100.25", "1.00000|2e+01|9.9999999999999992e+22|100.25"],
  [
    "%a|%.1a|%A|%a|%09a",
    "1.0, 1.96875, -0.1f, 0.0, 3.0",
    "0x1p+0|0x2.0p+0|-0X1.99999AP-4|0x0p+0|0x01.8p+1",
  ],
  ["%f|%05F|%+e|%G", "INFINITY, -INFINITY, INFINITY, NAN", "inf| -INF|+inf|NAN"],
  ["%c|%3c|%s|%-4s|%.2s|100%%", `'a', 'b', "%d", "x", "abc"`, "a|  b|%d|x   |ab|100%"],
  ["größe %4s", '"µ"', "größe   µ"],
  ["%v3hhd|%#v2hx|%d", "(char3)(-1, 2, -3), (ushort2)(65535, 4), 9", "-1,2,-3|0xffff,0x4|9"],
  ["%5.1v2hlf|%v2lg", "(float2)(1, -2.5f), (double2)(1e100, 2)", "  1.0, -2.5|1e+100,2"],
  [
    "%v16lu",
    "(ulong16)(1UL << 40)",
    Array(16)
      .fill(2 ** 40)
      .join(),
  ],
  ["%p", "(global void *)0x1234", "0x1234"],
  ["%s|%y|%d", "1", "(null)|%y|%d"],
])("%s", (format, args, expected) => {
  const call = `printf("${format}", ${args});`;
  expect(run(call).text).toBe(expected);
  const module = buildModule(`kernel void test() { ${call} }`);
  for (const runner of runners) {
    expect(runner.run(module, "test", 3, []), runner.name).toBe(expected.repeat(3));
  }
});

test("a call that does not fit gives -1 and prints nothing", () => {
  const body = 'results[get_global_id(0)] = printf("%d;", (int)get_global_id(0));';
  for (const bufferBytes of [80, 85, 104]) {
    expect(run(body, 4, bufferBytes)).toEqual({ text: "0;1;", results: [0, 0, -1, -1] });
  }
});

test("a buffer that a kernel overwrote is read without a fault", () => {
  const random = new Random(1);
  const format = new TextEncoder().encode("%d %f %s %v4hlx %c %p\n");
  let printed = 0;
  for (let round = 0; round < 500; round++) {
    const word = () => random.pick([0, 0, 1, 9, 10, 16, 41, 64, -1]);
    const words = Int32Array.from({ length: 64 }, word);
    words.set([-1, -1, 0, 0, word(), 0]);
    printed += formatPrintfBuffer(new Uint8Array(words.buffer), () => format).length;
  }
  expect(printed).toBeGreaterThan(0);
});
