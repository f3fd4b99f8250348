/**
 * Makes kernels of the functions that `OpEnqueueKernel` names.
 *
 * Such a function takes a pointer to its block's _literal_, a struct of the captures. The kernel takes
 * a copy of the literal, and again each image and sampler in it: an image's descriptor must be the
 * launch's own, and code is specialized on both. It puts those back, and calls the function.
 */
import type { FunctionDecl } from "../frontend/ast.js";
import { copyObject } from "../frontend/lower/aggregates.js";
import type { Argument } from "../frontend/lower/calls.js";
import { Emitter } from "../frontend/lower/emitter.js";
import { lowerBlockKernel } from "../frontend/lower/enqueue.js";
import { type Address, offsetBy, store } from "../frontend/lower/memory.js";
import { convertScalar } from "../frontend/lower/scalars.js";
import { fieldsOf } from "../frontend/types/layout.js";
import {
  arrayOf,
  type CType,
  type Field,
  functionOf,
  pointerTo,
  scalars,
  voidType,
} from "../frontend/types/types.js";
import type { Kernel } from "../ir/ir.js";
import type { Body, Pointer } from "./body.js";
import { MAX_NATURAL_ALIGNMENT, shapeOf } from "./copy.js";
import { demand } from "./errors.js";
import type { Callable, ModuleScope } from "./scope.js";
import { parameterOf, recordOf } from "./types.js";

/** No device queue has room for more. */
const MAX_LITERAL_BYTES = 2 ** 24;

/** The operands that stand for a block. */
export interface BlockOperands {
  invoke: Callable;
  literal: Pointer;
  size: number;
}

export interface BlockKernel {
  kernel: Kernel;
  /** The type in which the literal is passed. */
  passed: CType;
  /** Its images and samplers. */
  repeated: Field[];
}

/** Clang exports a kernel for each enqueued block, though no host or other unit can name it. */
export function isClangsBlock(name: string, { params }: Callable["type"]): boolean {
  const first = params[0]?.declared.type;
  const takesLiteral = first?.kind === "pointer" && first.pointee.space === "generic";
  return takesLiteral && /_block_invoke(_\d+)?_kernel(\.\d+)?$/.test(name);
}

/** Gives how many parameters point to local memory. */
export function checkInvoked({ type: { result, params } }: Callable): number {
  const [first, ...others] = params.map(({ declared: { type } }) =>
    type.kind === "pointer" ? type.pointee.space : undefined,
  );
  demand(result === voidType, "its function must return void");
  demand(
    (first === "generic" || first === "private") && others.every((space) => space === "local"),
    "its function must take a Generic pointer, and then only Workgroup pointers",
  );
  return others.length;
}

/** The pointer has been cast to bytes, and may no longer show what it points to. */
function literalType(scope: ModuleScope, { literal, size }: BlockOperands): CType {
  const shown = literal.origin ?? literal.type.pointee.type;
  if (shown.kind === "record" && shown.size === size) return shown;
  demand(!scope.hasImages, "its Param may hold images, so it must be a cast of a struct's address");
  return arrayOf(scalars.uchar, size);
}

/** Clang packs its literals, and still counts on the alignment of each capture. */
function passedType(literal: CType): CType {
  const align = Math.min(2 ** Math.floor(Math.log2(literal.size || 1)), MAX_NATURAL_ALIGNMENT);
  return { ...recordOf("Literal", literal.size ? [shapeOf(literal, literal.size)] : []), align };
}

function addressOf(base: Address["base"], align: number): Address {
  return { base, offset: 0, align, volatile: false };
}

function defineKernel(scope: ModuleScope, invoke: Callable, literal: CType): BlockKernel {
  const { symbols } = scope;
  const passed = passedType(literal);
  const fields = literal.kind === "record" ? fieldsOf(literal) : [];
  const repeated = fields.filter(({ declared }) => /image|sampler/.test(declared.type.kind));
  const [taken, ...locals] = invoke.type.params.map(({ declared }) => declared.type);
  const types = [passed, ...repeated.map(({ declared }) => declared.type), ...locals];
  const params = types.map((type, index) => parameterOf(type, `arg${index}`));
  const declaration: FunctionDecl = {
    ...invoke.declaration,
    name: "block",
    type: functionOf(voidType, params, false),
  };
  const func = symbols.func(declaration);
  func.linkage = "internal";

  const e = new Emitter(func, symbols, false);
  const [copy, ...rest] = func.params;
  for (const [index, { offset }] of repeated.entries()) {
    store(e, offsetBy(addressOf(copy, passed.align), offset), rest[index]);
  }
  const pointer = convertScalar(e, copy, pointerTo({ type: passed }), taken);
  e.builder.call(symbols.func(invoke.declaration), [pointer, ...rest.slice(repeated.length)]);
  e.builder.return();
  e.finish();
  const kernel = lowerBlockKernel(declaration, 1 + repeated.length, symbols, func);
  return { kernel, passed, repeated };
}

/** The block's kernel, and the arguments that hold its captures. */
export function blockKernel(b: Body, block: BlockOperands): { kernel: Kernel; args: Argument[] } {
  const { scope, e } = b;
  const { invoke, literal, size } = block;
  demand(size <= MAX_LITERAL_BYTES, `its Param takes more than ${MAX_LITERAL_BYTES} bytes`);
  const type = literalType(scope, block);
  scope.outline.budget.spend(invoke.type.params.length + Math.min(size, 1024));
  const known = scope.blockKernels.get(invoke) ?? defineKernel(scope, invoke, type);
  scope.blockKernels.set(invoke, known);
  const { kernel, passed, repeated } = known;
  demand(passed.size === size, "its function is also enqueued with a Param of another size");

  const copy = e.allocate(size, passed.align);
  copyObject(e, passed, copy, addressOf(literal.values[0], 1));
  const handles = repeated.map(({ declared: { type }, offset }) => ({
    type,
    values: b.load(type, offsetBy(copy, offset)),
  }));
  return { kernel, args: [{ type: passed, values: [copy.base] }, ...handles] };
}
