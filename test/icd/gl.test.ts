import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { beforeAll, describe, expect, test } from "vitest";
import {
  CL_DEVICE_EXTENSIONS,
  CL_DEVICE_TYPE_CPU,
  CL_GL_CONTEXT_KHR,
} from "../../src/driver/index.js";
import { openWeftDriver } from "../../src/driver/weft/index.js";
import { describeUnless } from "../support/needs.js";
import { buildHost, canBuildHosts, inRepository, run, scratchFolder, weftcl } from "./support.js";

const folder = scratchFolder();
const env = {
  OCL_ICD_VENDORS: join(folder, "vendors"),
  WEFTCL_CACHE_DIR: join(folder, "cache"),
  WEFTCL_THREADS: "2",
  LIBGL_ALWAYS_SOFTWARE: "1",
  MESA_SHADER_CACHE_DISABLE: "true",
};

const NO_GPU = 77;

const PACKAGES =
  "libegl-dev libegl-mesa0 libgl1-mesa-dri libopengl-dev libglut-dev libpng-dev xvfb xauth";

const hasPackages = canBuildHosts && run("dpkg", ["--status", ...PACKAGES.split(" ")]).status === 0;
const lack = hasPackages ? undefined : `needs what C hosts do, and ${PACKAGES}`;

/** A host goes through all its scenarios in one run, and prints those that held. */
function expectScenarios(source: string, result: ReturnType<typeof run>) {
  const rows = readFileSync(inRepository(source), "utf8").matchAll(/\{"([^"]+)", \w+\},/g);
  expect(result.stderr).not.toMatch(/^line \d+/m);
  expect(result.stdout).toBe(Array.from(rows, (row) => `${row[1]}\n`).join(""));
  expect(result.status).toBe(0);
}

describeUnless(lack, "through the ICD", () => {
  beforeAll(() => {
    expect(weftcl(["icd", "install", "--dir", env.OCL_ICD_VENDORS]).stderr).toBe("");
  });

  describe("EGL", () => {
    const source = "test/icd/hosts/egl.c";
    let host: string;

    beforeAll(() => {
      host = buildHost(source, folder, ["-lEGL", "-lOpenGL"]);
    });

    test("OpenGL", () => expectScenarios(source, run(host, ["opengl"], { env })));

    test("OpenGL ES, with the reasons of checked mode", () => {
      const result = run(host, ["es"], { env: { ...env, WEFTCL_CHECK: "1" } });
      expectScenarios(source, result);
      for (const reason of [
        /clCreateFromGLBuffer: CL_INVALID_GL_OBJECT: .* no buffer named 54321/,
        /clCreateFromGLTexture: CL_INVALID_GL_OBJECT: .* incomplete: .*MIN_FILTER/,
        /clEnqueueNDRangeKernel: CL_INVALID_OPERATION: .* is not acquired/,
        /clCreateContext: CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR: EGL knows no such context/,
        /cannot read OpenGL's 2D texture \d+: its size or format has changed/,
      ]) {
        expect(result.stderr).toMatch(reason);
      }
    });

    test.for(["opengl", "es"])("%s on a GPU", (api, { skip }) => {
      const result = run(host, [api, "gpu"], { env });
      skip(result.status === NO_GPU, "there is no NVIDIA GPU");
      expectScenarios(source, result);
    });
  });

  test("GLX", () => {
    const source = "test/icd/hosts/glx.c";
    const host = buildHost(source, folder, ["-lGL", "-lX11"]);
    expectScenarios(source, run("xvfb-run", ["-a", host], { env }));
  });

  test("the example draws a fountain", () => {
    const example = buildHost("examples/particles.c", folder, ["-lGL", "-lEGL", "-lglut", "-lpng"]);
    const picture = join(folder, "particles.png");
    expect(run(example, [picture], { env })).toMatchObject({ status: 0, stderr: "" });
    const { data, width } = PNG.sync.read(readFileSync(picture));
    /** Summed over 32 pixels of a row. */
    const redAndBlue = (x: number, y: number) => {
      const row = data.subarray(4 * (y * width + x)).subarray(0, 4 * 32);
      return [0, 2].map((channel) =>
        row.reduce((sum, v, i) => sum + (i % 4 === channel ? v : 0), 0),
      );
    };
    expect(redAndBlue(20, 20)).toEqual([0, 0]);
    const [jetRed, jetBlue] = redAndBlue(304, 480);
    expect(jetRed).toBeGreaterThan(jetBlue);
    const [poolRed, poolBlue] = redAndBlue(100, 612);
    expect(poolBlue).toBeGreaterThan(poolRed);
  });

  test("the driver does not load OpenGL by itself", () => {
    const program = buildHost("examples/first-host.c", folder);
    const { status, stderr } = run(program, [], { env: { ...env, LD_DEBUG: "files" } });
    expect(status).toBe(0);
    expect(stderr).toContain("libweftcl-icd.so");
    expect(stderr).not.toMatch(/lib(E?GL|X11)/);
  });
});

test("without the ICD there is no sharing", () => {
  const driver = openWeftDriver();
  const [device] = driver.getDeviceIDs(0, CL_DEVICE_TYPE_CPU);
  const extensions = Buffer.from(driver.getDeviceInfo(device, CL_DEVICE_EXTENSIONS)).toString();
  expect(extensions).not.toContain("cl_khr_gl_sharing");
  expect(() => driver.createContext([CL_GL_CONTEXT_KHR, 1, 0], [device])).toThrow(
    "CL_INVALID_PROPERTY",
  );
});
