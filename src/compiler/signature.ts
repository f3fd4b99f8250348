/** What a host needs to know to call a kernel. Plain data. */

export type ScalarName =
  | "char"
  | "uchar"
  | "short"
  | "ushort"
  | "int"
  | "uint"
  | "long"
  | "ulong"
  | "half"
  | "float"
  | "double";

/**
 * The layout of a value in memory, with typedefs and enums resolved. A signless integer comes from
 * SPIR-V. It has the signed type's name, and stands for the unsigned one as well.
 */
export type DataType =
  | { kind: "scalar"; scalar: ScalarName; size: number; isSignless?: boolean }
  | { kind: "vector"; scalar: ScalarName; length: number; size: number; isSignless?: boolean }
  | { kind: "array"; element: DataType; length: number; size: number }
  | { kind: "struct" | "union"; name: string; fields: Field[]; size: number }
  /** `void`, `bool`, a pointer or an incomplete type (size 0). */
  | { kind: "opaque"; size: number };

export interface Field {
  name: string;
  offset: number;
  type: DataType;
}

export type ImageType =
  | "image1d_t"
  | "image1d_buffer_t"
  | "image1d_array_t"
  | "image2d_t"
  | "image2d_array_t"
  | "image3d_t";

interface ArgumentBase {
  name: string;
  /** As `CL_KERNEL_ARG_TYPE_NAME` gives it. */
  typeName: string;
  /** Those of `CL_KERNEL_ARG_TYPE_QUALIFIER`. */
  qualifiers: ("const" | "restrict" | "volatile")[];
  /** The argument's place in the argument block, which is aligned to 128 bytes. */
  offset: number;
  size: number;
}

export type KernelArgument = ArgumentBase &
  (
    | { kind: "value"; type: DataType }
    /** The block holds the 8-byte address. */
    | { kind: "buffer"; space: "global" | "constant"; pointee: DataType }
    /** The block holds an 8-byte offset from `launch local_arguments`. */
    | { kind: "local"; pointee: DataType }
    /** The block holds the descriptor of `image-layout.ts`, and the image's value is its address. */
    | {
        kind: "image";
        image: ImageType;
        access: "read_only" | "write_only" | "read_write";
        isDepth?: boolean;
      }
    /** The block holds the 8-byte address of what `builtins/pipes/layout.ts` describes. */
    | { kind: "pipe"; packet: DataType; access: "read_only" | "write_only" }
    /** The block holds the 8-byte handle of a device queue. */
    | { kind: "queue" }
    /** The block holds the 4-byte `CLK_*` bits of `image-layout.ts`. */
    | { kind: "sampler" }
  );

export interface KernelSignature {
  name: string;
  args: KernelArgument[];
  /** The size of the argument block. */
  argumentBytes: number;
  requiredLocalSize?: [number, number, number];
  /** As `CL_KERNEL_ATTRIBUTES` gives them. */
  attributes: string;
  /** It may use a device queue, so its block starts with the context of `enqueue/layout.ts`. */
  enqueues?: boolean;
}
