/** Makes a kernel of a block, and the call that enqueues it, as `enqueue/contract.ts` has them. */
import { createBlockHandle, enqueueSymbols } from "../../enqueue/contract.js";
import { intConst } from "../../ir/constants.js";
import type { Func, Kernel, Value } from "../../ir/ir.js";
import { alignUp } from "../../ir/types.js";
import type { KernelArgument } from "../../signature.js";
import type { ExprOf, FunctionDecl } from "../ast.js";
import { arrayOf, scalars } from "../types/types.js";
import { copyObject } from "./aggregates.js";
import { type Argument, lowerArgument } from "./calls.js";
import type { Emitter } from "./emitter.js";
import { lowerScalar } from "./expressions.js";
import { kernelSignature, lowerEntry } from "./kernels.js";
import { type Address, inMemory, offsetBy, write } from "./memory.js";
import type { ModuleSymbols } from "./module.js";

const WORD_BYTES = 8;

/** A captured pointer is a plain value, since it need not be the start of anything. */
function captureArgument(argument: KernelArgument): KernelArgument {
  if (argument.kind !== "buffer" && argument.kind !== "local") return argument;
  const { name, typeName, qualifiers, offset, size } = argument;
  return {
    name,
    typeName,
    qualifiers,
    offset,
    size,
    kind: "value",
    type: { kind: "opaque", size },
  };
}

/** The declaration's first parameters are captures, and the others point to local memory. */
export function lowerBlockKernel(
  declaration: FunctionDecl,
  captureCount: number,
  symbols: ModuleSymbols,
  body: Func,
): Kernel {
  const signature = kernelSignature(declaration);
  signature.args = signature.args.map((arg, i) => (i < captureCount ? captureArgument(arg) : arg));
  const entry = lowerEntry(declaration, signature, symbols, body);
  const kernel = { signature, entry, block: createBlockHandle(signature.name) };
  symbols.blockKernels.set(kernel.block.handle, kernel);
  return kernel;
}

function storeArgument(
  e: Emitter,
  slot: KernelArgument,
  { type, values }: Argument,
  to: Address,
): void {
  const from = { base: values[0], offset: 0, align: type.align, volatile: false };
  if (type.kind === "record") copyObject(e, type, to, from);
  else if (slot.kind !== "image") write(e, inMemory(to), type, values);
  else copyObject(e, arrayOf(scalars.ulong, slot.size / WORD_BYTES), to, from);
}

/**
 * `leading` are the arguments of the library's function up to the handle. `args` has one for each
 * of the kernel's, where that of a `local` one is its size.
 */
export function emitEnqueue(e: Emitter, kernel: Kernel, leading: Value[], args: Argument[]): Value {
  const { signature, block } = kernel;
  if (!block) throw new Error("only a block can be enqueued");
  const bytes = Math.max(alignUp(signature.argumentBytes, WORD_BYTES), WORD_BYTES);
  const memory = e.allocate(bytes, WORD_BYTES);
  for (const [i, slot] of signature.args.entries()) {
    storeArgument(e, slot, args[i], offsetBy(memory, slot.offset));
  }
  const localCount = signature.args.filter(({ kind }) => kind === "local").length;
  const callee = { kind: "builtin", symbol: enqueueSymbols.enqueue, perComponent: false } as const;
  return e.builder.call(e.symbols.func(e.symbols.declaration(callee)), [
    ...leading,
    block.handle,
    e.pure("spacecast", "ptr.generic", [memory.base]),
    intConst("i32", signature.argumentBytes),
    intConst("i32", localCount),
  ]);
}

export function lowerEnqueue(e: Emitter, expr: ExprOf<"enqueue">): Value {
  const kernel = e.symbols.blockKernel(expr.literal);
  const leading = expr.leading.map((operand) => lowerScalar(e, operand));
  const args = expr.args.map((arg) => ({ type: arg.type, values: lowerArgument(e, arg) }));
  e.at(expr.span);
  return emitEnqueue(e, kernel, leading, args);
}
