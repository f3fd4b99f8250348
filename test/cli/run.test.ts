import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { decodeNpy } from "../../src/cli/npy.js";
import { decodePng, encodePng } from "../../src/cli/png.js";
import { cli, npyFile, npyHeader, workspace } from "./support.js";

const pixels = Buffer.of(0, 10, 20, 255, 200, 210, 220, 128);
const deepPixels = Uint16Array.of(1, 258, 40000, 65535, 5, 6, 7, 8);
const x = npyFile(npyHeader("<f4", "2, 2"), Float32Array.of(1, 2, 3, 4));
const { folder, weftcl, path } = workspace({
  "saxpy.cl": `kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
  }`,
  "many.cl": `
    typedef struct { int low; float high; } Pair;
    kernel void values(ulong big, int2 v, Pair p, local int *tile, global ulong2 *out) {
      tile[0] = v.y;
      out[1] = (ulong2)(big, tile[0] + p.low + p.high);
    }
    kernel void mirror(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
      int i = get_global_id(0);
      write_imagef(out, (int2)(i, 0), read_imagef(in, s, (float2)(0.75f + 0.5f * i, 0.5f)));
    }
    kernel void halves(half a, half2 v, global half2 *out) { *out = v / a; }
    kernel void stray(global int *p) { p[1L << 44] = 1; }
    kernel void hello(int n) { printf("hello %d\\n", n); }`,
  "pipe.cl": "kernel void k(pipe int in) {}",
  "parent.cl": `kernel void k(queue_t queue, global int *out) {
    enqueue_kernel(queue, 0, ndrange_1D(3), ^{ out[get_global_id(0)] = get_global_id(0); });
  }`,
  "broken.cl": "kernel void broken(global int *p) {\n  *p = q;\n}\n",
  "endless.cl": "#warning built\nkernel void spin(volatile global int *p) { while (*p == 0) {} }",
  "x.npy": x,
  "short.npy": x.subarray(0, -1),
  "doubles.npy": npyFile(npyHeader("<f8", "4,"), new Float64Array(4)),
  "halves.npy": npyFile(npyHeader("<f2", "2,"), Uint16Array.of(0x3c00, 0xc600)),
  "precious.npy": "precious",
  "in.png": PNG.sync.write({ width: 2, height: 1, data: pixels }),
  "deep.png": encodePng({ width: 2, height: 1, pixels: deepPixels }),
});
const saxpy = "run saxpy.cl --global 4";
const mirror = "run many.cl --kernel mirror --global 2 --arg s=sampler:normalized,repeat";

test("a kernel that takes a pipe is refused", () => {
  const { stderr } = weftcl("run pipe.cl --global 1 --options=-cl-std=CL3.0");
  expect(stderr).toContain("argument 'in' (int): a pipe joins two kernels");
});

test("a kernel's children run, on a queue that needs no argument", () => {
  const args = "--options=-cl-std=CL3.0 --arg out=zeros:3 --out out=-";
  expect(weftcl(`run parent.cl --global 1 ${args}`).stdout).toBe("0\n1\n2\n");
});

test("halves are given and printed as numbers", () => {
  const args = "--arg a=3 --arg v=halves.npy --arg out=zeros:1 --out out=-";
  expect(weftcl(`run many.cl --kernel halves --global 1 ${args}`).stdout).toBe("0.3333 -2\n");
});

test("arrays go in and come out, with their shape, even through a link to an input", () => {
  symlinkSync("y.npy", path("link.npy"));
  weftcl(`${saxpy} --arg a=2 --arg x=x.npy --arg y=x.npy --out y=y.npy`);
  const result = weftcl(`${saxpy} --arg a=-0.5 --arg x=x.npy --arg y=y.npy --out y=link.npy`);
  expect(result.status).toBe(0);
  const { dtype, shape, bytes } = decodeNpy(readFileSync(path("y.npy")), "y.npy");
  expect([dtype, shape, [...new Float32Array(bytes.buffer)]]).toEqual([
    "float32",
    [2, 2],
    [2.5, 5, 7.5, 10],
  ]);
  expect(lstatSync(path("link.npy")).isSymbolicLink()).toBe(true);
});

test("values take their types from the signature", () => {
  const args = 'big=18446744073709551615 v=0,0x10 p={"low":1,"high":2} tile=local:4 out=zeros:2';
  const line = `run many.cl --kernel values --global 1 --arg ${args.replaceAll(" ", " --arg ")}`;
  expect(weftcl(`${line} --out out=-`).stdout).toBe("0 0\n18446744073709551615 19\n");
});

test("printf has standard output to itself", () => {
  expect(weftcl("run many.cl --kernel hello --global 1 --arg n=7").stdout).toBe("hello 7\n");
});

test("PNG images go in and come out, with 8 or 16 bits", () => {
  weftcl(`${mirror} --arg in=in.png --arg out=zeros:2x1 --out out=out.png`);
  const written = PNG.sync.read(readFileSync(path("out.png")));
  expect([...written.data]).toEqual([...pixels.subarray(4), ...pixels.subarray(0, 4)]);

  weftcl(`${mirror} --arg in=deep.png --arg out=zeros:2x1:unorm16 --out out=out.png`);
  const deep = decodePng(readFileSync(path("out.png")), "out.png");
  expect([...deep.pixels]).toEqual([5, 6, 7, 8, 1, 258, 40000, 65535]);
});

describe("a failure gets a message, and changes no file", () => {
  const out = "--out y=precious.npy";
  const good = "--arg a=1 --arg x=x.npy --arg y=zeros:4";
  test.each([
    ["run absent.cl --global 1", /cannot read absent\.cl: no such file/],
    ["run broken.cl --global 1", /^broken\.cl:2:8: error: /],
    ["run many.cl --global 1", /several kernels.*values, mirror/],
    ["run saxpy.cl --global 0", /positive integers/],
    [`${saxpy} --arg a=1 ${out}`, /missing --arg x=VALUE, --arg y=VALUE/],
    [`${saxpy} ${good} --arg z=1 ${out}`, /no argument 'z'/],
    [`${saxpy} ${good.replace("a=1", "a=1,5")} ${out}`, /'a' \(float\): expected one number/],
    [`${saxpy} ${good.replace("x.npy", "doubles.npy")} ${out}`, /'x'.*float64, not float32/],
    [`${saxpy} ${good.replace("x.npy", "short.npy")} ${out}`, /'x'.*short\.npy is cut short/],
    [`${saxpy} ${good.replace(":4", ":99999999999999")} ${out}`, /'y'.*CL_INVALID_BUFFER_SIZE/],
    [`${saxpy} ${good} --local 3 ${out}`, /CL_INVALID_WORK_GROUP_SIZE/],
    [`${saxpy} ${good} ${out} --out x=absent/x.npy`, /cannot write absent\/x\.npy/],
    [`${saxpy} ${good} ${out} --out x=./precious.npy`, /two outputs/],
    [`${saxpy} ${good} --out y=saxpy.cl`, /must end in \.npy or \.png/],
    ["run many.cl --kernel hello --global 1 --arg n=2.5", /'n'.*must be an integer/],
    [`${mirror} --arg in=x.npy --arg out=zeros:2x1:float --out out=a.png`, /use \.npy/],
    [
      "run many.cl --kernel stray --global 1 --arg p=zeros:1 --out p=precious.npy",
      /kernel crashed|outside the device's memory/,
    ],
  ])("%s", (line, message) => {
    const before = readdirSync(folder);
    const result = weftcl(line);
    expect(result.stderr).toMatch(message);
    expect(result.status).toBe(1);
    expect(readdirSync(folder)).toEqual(before);
    expect(readFileSync(path("precious.npy"), "utf8")).toBe("precious");
  });
});

test("killing the command ends its kernel", async () => {
  const args = [cli, "run", path("endless.cl"), "--global", "1", "--arg", "p=zeros:1"];
  const command = spawn(process.execPath, args);
  await once(command.stderr, "data");
  command.kill("SIGKILL");
  // The pipes close only when the kernel's own process has gone too.
  command.stdout.resume();
  expect(await once(command, "close")).toEqual([null, "SIGKILL"]);
});
