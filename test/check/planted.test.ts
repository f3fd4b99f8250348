/** Every planted fault is found at its line, and sound kernels are left alone. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import * as cl from "../../src/driver/index.js";
import { openWeftDriver } from "../../src/driver/weft/index.js";

await cl.loadCheckedMode();
const driver = openWeftDriver();
const [device] = driver.getDeviceIDs(driver.getPlatformIDs()[0], cl.CL_DEVICE_TYPE_CPU);
const counting = (from: number) => Int32Array.from({ length: 64 }, (_, index) => from + index);
const bytesOf = (array: Int32Array | BigInt64Array) => new Uint8Array(array.buffer);

/** Builds the file in a checked context. The result runs one of its kernels. */
function open(source: string, options: string) {
  const messages: string[] = [];
  const context = driver.createContext(null, [device], (message) => messages.push(message));
  driver.extras.checkContext(context);
  const queue = driver.createCommandQueue(context, device, 0);
  const program = driver.createProgramWithSource(context, [new TextEncoder().encode(source)]);
  driver.buildProgram(program, [device], options);
  return (name: string) => {
    const kernel = driver.createKernel(program, name);
    const buffers = [0, 0, cl.CL_MEM_READ_ONLY, 0].map((flags) =>
      driver.createBuffer(context, flags | cl.CL_MEM_COPY_HOST_PTR, 256, bytesOf(counting(0))),
    );
    for (const [index, buffer] of buffers.entries()) {
      driver.setKernelArg(kernel, index, 8, bytesOf(BigInt64Array.of(BigInt(buffer))));
    }
    driver.setKernelArg(kernel, 4, 64, null);
    driver.setKernelArg(kernel, 5, 4, bytesOf(Int32Array.of(64)));
    driver.enqueueNDRangeKernel(queue, kernel, 1, null, [64], [16], [], false);
    const [a, b, fixed] = buffers.map((buffer) => {
      const contents = new Int32Array(64);
      driver.enqueueReadBuffer(queue, buffer, 0, 256, bytesOf(contents), [], false);
      driver.finish(queue);
      return contents;
    });
    const findings = driver.extras.findings(context).filter((found) => found.kernel === name);
    return { findings, messages, a, b, fixed };
  };
}

const read = (name: string) => readFileSync(new URL(name, import.meta.url), "utf8");

/** An access by one byte, which is never made, gives `shared` a shadow for each byte. */
const withLocalBytes = (source: string) =>
  source.replace(/^KERNEL\(\w+\) {$/gm, "$& if (n < 0) *(local char *)shared = 0;");

function plantedIn(source: string) {
  let kernel = "";
  return source.split("\n").flatMap((text, index) => {
    kernel = /^KERNEL\((\w+)/.exec(text)?.[1] ?? kernel;
    const [, kind, name = kernel] = /; (?:} )?\/\/ ([a-z-]+)(?: in (\w+))?$/.exec(text) ?? [];
    return kind ? [{ name, kind, line: index + 1, text: text.trim() }] : [];
  });
}

describe("a planted fault", () => {
  const source = read("faults.cl");
  const planted = plantedIn(source);
  const run = open(source, "");

  test("is in every kernel, and there are five of each of the seven kinds", () => {
    expect(planted).toHaveLength(source.match(/^KERNEL/gm)?.length ?? 0);
    const counts = new Map<string, number>();
    for (const { kind } of planted) counts.set(kind, (counts.get(kind) ?? 0) + 1);
    expect([...counts.values()].filter((count) => count >= 5)).toHaveLength(7);
  });

  function expectFound({ name, kind, line, text }, runKernel: typeof run) {
    const { findings, messages, fixed } = runKernel(name);
    expect(findings.length).toBeGreaterThan(0);
    for (const finding of findings) {
      // Either side of a race may come second.
      const side = [finding, finding.other].find((each) => each?.source?.line === line);
      expect([finding.kind, side?.source?.text], finding.report).toEqual([kind, text]);
      expect(messages.some((message) => message.includes(finding.message))).toBe(true);
    }
    expect(fixed).toEqual(counting(0));
  }

  test.for(planted)("of the kind $kind is found in $name", (fault) => expectFound(fault, run));

  describe("in local memory whose shadow is packed", () => {
    const runPacked = open(withLocalBytes(source), "");
    const inShared = planted.filter(({ text }) => text.includes("shared["));
    test.for(inShared)("is found in $name", (fault) => expectFound(fault, runPacked));
  });

  test("is not made, not even in part", () => {
    expect(run("into_another_buffer").b).toEqual(counting(0));
    expect(run("half_a_vector").a).toEqual(counting(0));
    expect(run("misaligned_write").a).toEqual(counting(0));
    expect(run("misaligned_read").a).toEqual(new Int32Array(64));
  });
});

describe.for([
  ["a sound kernel", read("sound.cl"), /^KERNEL\((\w+)/gm],
  ["with a packed shadow", withLocalBytes(read("sound.cl")), /^KERNEL\((barriers_\w+|coll\w+)/gm],
] as const)("%s", ([, source, wanted]) => {
  const run = open(source, "-cl-std=CL3.0");
  const names = [...source.matchAll(wanted)].map(([, name]) => name);

  test.for(names)("%s gives its result and no finding", (name) => {
    const { findings, a } = run(name);
    expect(findings.map(({ report }) => report)).toEqual([]);
    expect(a).toEqual(counting(1));
  });
});
