/** Builds a program that a back end compiles only to warm up. */
import { build } from "./compile.js";
import type { Module } from "./ir/ir.js";
import { parseBuildOptions } from "./options.js";

export function buildSample(text: string, hasFma: boolean): Module {
  const environment = { extensions: [], features: [], hasFma, readInclude: () => undefined };
  const { module } = build({ name: "sample", text }, parseBuildOptions("", "build"), environment);
  if (!module) throw new Error(`a sample program does not build: ${text}`);
  return module;
}
