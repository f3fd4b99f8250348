/** What a kernel takes, in the form that the typed API checks arguments against. */
import type {
  DataType,
  ImageType,
  KernelArgument,
  KernelSignature,
} from "../compiler/signature.js";

export type Parameter = {
  readonly name: string;
  /** As the source spells it: `float4*`, `image2d_t`. */
  readonly typeName: string;
} & (
  | { readonly kind: "value"; readonly type: DataType }
  | { readonly kind: "buffer"; readonly element: DataType; readonly writable: boolean }
  | { readonly kind: "local"; readonly element: DataType }
  | { readonly kind: "image"; readonly image: ImageType; readonly writable: boolean }
  | { readonly kind: "pipe"; readonly element: DataType; readonly writable: boolean }
  | { readonly kind: "sampler" }
);

/**
 * A `queue_t` is not among them, since every launch gives it the default device queue.
 * @internal
 */
export function parametersOf({ args }: KernelSignature): Parameter[] {
  return args.flatMap((argument) => (argument.kind === "queue" ? [] : parameterOf(argument)));
}

/** @internal */
export function parameterOf(argument: Exclude<KernelArgument, { kind: "queue" }>): Parameter {
  const { name, typeName } = argument;
  switch (argument.kind) {
    case "value":
      return { name, typeName, kind: "value", type: argument.type };
    case "buffer": {
      const writable = argument.space === "global" && !argument.qualifiers.includes("const");
      return { name, typeName, kind: "buffer", element: argument.pointee, writable };
    }
    case "local":
      return { name, typeName, kind: "local", element: argument.pointee };
    case "image": {
      const writable = argument.access !== "read_only";
      return { name, typeName, kind: "image", image: argument.image, writable };
    }
    case "pipe": {
      const writable = argument.access === "write_only";
      return { name, typeName, kind: "pipe", element: argument.packet, writable };
    }
    case "sampler":
      return { name, typeName, kind: "sampler" };
  }
}
