import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseLevel, type Processor } from "../../src/devices/cpu/host.js";
import { findLlvmFiles } from "../../src/devices/cpu/llvm/locate.js";
import { readSettings } from "../../src/devices/cpu/settings.js";
import { levelTarget, tunedTarget } from "../../src/devices/cpu/targets.js";
import { cpuQuota } from "../../src/devices/system.js";

test.each([
  ["WEFTCL_THREADS", "0"],
  ["WEFTCL_THREADS", "1.5"],
  ["WEFTCL_THREADS", "100000"],
  ["WEFTCL_CPU", "constructor"],
  ["WEFTCL_CACHE_SIZE", "-1"],
  ["WEFTCL_CACHE_SIZE", "lots"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(`${name} is '${value}', but must be`);
});

test("the cache's size and folder follow the environment", () => {
  const sizes = ["0", "100", "2k", "3G"].map((size) => readSettings({ WEFTCL_CACHE_SIZE: size }));
  expect(sizes.map(({ cacheBytes }) => cacheBytes)).toEqual([0, 100, 2048, 3 * 2 ** 30]);
  const folders = [
    { HOME: "/h", XDG_CACHE_HOME: "/x", WEFTCL_CACHE_DIR: "/w" },
    { HOME: "/h", XDG_CACHE_HOME: "/x" },
    { HOME: "/h", XDG_CACHE_HOME: "relative" },
    { HOME: "" },
  ].map((environment) => readSettings(environment).cacheFolder);
  expect(folders).toEqual(["/w", "/x/weftcl", "/h/.cache/weftcl", undefined]);
});

test("a level that the processor lacks is refused", () => {
  const processor = { levels: ["avx2", "sse4.2"] } as Processor;
  expect(chooseLevel(processor, undefined)).toBe("avx2");
  expect(chooseLevel(processor, "sse4.2")).toBe("sse4.2");
  expect(() => chooseLevel(processor, "avx512")).toThrow("no AVX-512; it can run avx2, sse4.2");
});

test("a processor that LLVM does not know keeps its level", () => {
  const { cpu, features } = tunedTarget(levelTarget("avx512", 15), "generic", "+gfni");
  expect([cpu, features]).toEqual(["x86-64-v4", expect.stringMatching(/^\+gfni,.*\+avx512f/)]);
});

test("the quota is the least of the control group's and its ancestors'", () => {
  const quota = (files: Record<string, string>) => cpuQuota((path) => files[path] ?? "");
  expect(quota({})).toBe(Infinity);
  expect(
    quota({
      "/proc/self/cgroup": "0::/a/b\n",
      "/sys/fs/cgroup/a/b/cpu.max": "max 100000\n",
      "/sys/fs/cgroup/a/cpu.max": "250000 100000\n",
      "/sys/fs/cgroup/cpu.max": "800000 100000\n",
    }),
  ).toBe(3);
  expect(
    quota({
      "/proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n",
      "/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
      "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    }),
  ).toBe(1);
});

test("libLLVM is known by each distribution's name for it, newest first", () => {
  const root = fs.mkdtempSync(join(tmpdir(), "weftcl-"));
  const brew = join(root, "Cellar/llvm/21.1.0/lib");
  fs.mkdirSync(brew, { recursive: true });
  fs.writeFileSync(join(brew, "libLLVM.dylib"), "");
  const names = ["-14.so.1", "-15.so.1", ".so.19.1", "-17.0.6.so", "SPIRVLib.so.22", "-23.a"];
  for (const name of names) fs.writeFileSync(join(root, `libLLVM${name}`), "");
  fs.symlinkSync("removed", join(root, "libLLVM-20.so"));
  const found = findLlvmFiles([root, brew, join(root, "absent")]);
  fs.rmSync(root, { recursive: true });
  expect(found.map(({ version }) => version)).toEqual([21, 19, 17, 15]);
});
