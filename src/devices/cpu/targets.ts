/** The instruction sets that code is made for, and how LLVM is told of each. */
import type { CpuTarget } from "../../compiler/cpu/target.js";

export type CpuLevel = "sse4.2" | "avx2" | "avx512" | "neon";

interface LevelTraits extends Omit<CpuTarget, "triple" | "llvmVersion"> {
  /** Its name for people. */
  title: string;
}

export const cpuLevels: Record<CpuLevel, LevelTraits> = {
  "sse4.2": {
    title: "SSE4.2",
    architecture: "x86_64",
    cpu: "x86-64-v2",
    features: "+sse4.2",
    registerBytes: 16,
    registerCount: 16,
    hasFma: false,
    maskedElementBytes: Infinity,
    hasGather: false,
    hasScatter: false,
  },
  avx2: {
    title: "AVX2",
    architecture: "x86_64",
    cpu: "x86-64-v3",
    // Without fast-gather, LLVM turns a gather into a branch for each lane.
    features: "+avx2,+fma,+f16c,+fast-gather",
    registerBytes: 32,
    registerCount: 16,
    hasFma: true,
    convertsHalves: true,
    maskedElementBytes: 4,
    hasGather: true,
    hasScatter: false,
  },
  avx512: {
    title: "AVX-512",
    architecture: "x86_64",
    cpu: "x86-64-v4",
    features: "+avx512f,+avx512bw,+avx512dq,+avx512vl,+fast-gather,-prefer-256-bit",
    registerBytes: 64,
    registerCount: 32,
    hasFma: true,
    convertsHalves: true,
    maskedElementBytes: 1,
    hasGather: true,
    hasScatter: true,
  },
  neon: {
    title: "NEON",
    architecture: "aarch64",
    cpu: "generic",
    // A processor's name can imply SVE where the system has it switched off.
    features: "+neon,-sve",
    registerBytes: 16,
    registerCount: 32,
    hasFma: true,
    convertsHalves: true,
    maskedElementBytes: Infinity,
    hasGather: false,
    hasScatter: false,
  },
};

export function isCpuLevel(text: string): text is CpuLevel {
  return Object.hasOwn(cpuLevels, text);
}

/** Code for this target runs on every processor of the level. */
export function levelTarget(level: CpuLevel, llvmVersion: number): CpuTarget {
  const { title: _, ...traits } = cpuLevels[level];
  const system = process.platform === "darwin" ? "apple-darwin" : "unknown-linux-gnu";
  const atomicsAreFences = traits.architecture === "x86_64";
  return { ...traits, atomicsAreFences, triple: `${traits.architecture}-${system}`, llvmVersion };
}

/**
 * Tunes a level's target to the processor that LLVM detected. LLVM misnames a processor that is
 * newer than itself, so the name only tunes, and the features decide which instructions are used.
 */
export function tunedTarget(base: CpuTarget, cpu: string, features: string): CpuTarget {
  return {
    ...base,
    cpu: cpu === "generic" || cpu === "x86-64" ? base.cpu : cpu,
    features: features ? `${features},${base.features}` : base.features,
  };
}
