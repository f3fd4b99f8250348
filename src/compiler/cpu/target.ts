/** Of a cache line. Where lines are longer, only speed is lost. */
export const LINE_BYTES = 64;

/** The same on every processor and back end, so that all give the same results. */
export const SUB_GROUP_WIDTH = 16;

/** What the optimizer and the vectorizer know of the machine that runs lane code. */
export interface VectorTarget {
  registerBytes: 16 | 32 | 64;
  registerCount: number;
  hasFma: boolean;
  /** It has instructions between `half` and `float`. */
  convertsHalves?: boolean;
  /** An atomic update keeps all accesses on either side of it in order. */
  atomicsAreFences?: boolean;
}

/** What native code generation knows of a processor. */
export interface CpuTarget extends VectorTarget {
  architecture: "x86_64" | "aarch64";
  /** LLVM's names for the system, the processor and its features (`+avx2,-avx512f`). */
  triple: string;
  cpu: string;
  features: string;
  /** Masked loads and stores of elements of at least this size are instructions; else `Infinity`. */
  maskedElementBytes: number;
  hasGather: boolean;
  hasScatter: boolean;
  /** The major version of the LLVM that will read the code. */
  llvmVersion: number;
}
