import { build, compile } from "../../src/compiler/compile.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";

const environment = {
  readInclude: (path: string) => (path.endsWith("seven.h") ? "#define SEVEN 7\n" : undefined),
  extensions: ["cl_khr_fp64"],
  features: ["__opencl_c_fp64", "__opencl_c_images"],
  hasFma: true,
};

export function buildText(text: string, options = "") {
  return build({ name: "test.cl", text }, parseBuildOptions(options, "build"), environment);
}

export function compileText(text: string, options = "") {
  return compile({ name: "test.cl", text }, parseBuildOptions(options, "compile"), environment);
}

export function buildLog(text: string, options = "") {
  return renderDiagnostics(buildText(text, options).diagnostics);
}
