/** What code generation knows of a processor. */
export interface CpuTarget {
  architecture: "x86_64" | "aarch64";
  /** LLVM's names for the system, the processor and its features (`+avx2,-avx512f`). */
  triple: string;
  cpu: string;
  features: string;
  registerBytes: 16 | 32 | 64;
  registerCount: number;
  hasFma: boolean;
  /** Masked loads and stores of elements of at least this size are instructions; else `Infinity`. */
  maskedElementBytes: number;
  hasGather: boolean;
  hasScatter: boolean;
  /** The major version of the LLVM that will read the code. */
  llvmVersion: number;
}
