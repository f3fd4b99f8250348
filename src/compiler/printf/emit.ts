/** Lowers a `printf` call to plain IR, which appends a record to the buffer of `buffer.ts`. */
import type { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import type { Value } from "../ir/ir.js";
import { bitWidth, intType, isInt } from "../ir/types.js";
import { type ArgumentType, argumentTypes, bufferLayout, SLOT_BYTES } from "./buffer.js";

export interface PrintfOperand {
  scalar: ArgumentType;
  components: Value[];
}

/** Gives the call's `i32` result: 0, or -1 if the buffer is full. Leaves `builder` in a new block. */
export function emitPrintf(builder: Builder, format: Value, args: PrintfOperand[]): Value {
  const slots = [format, ...args.flatMap((arg) => [describe(arg), ...arg.components])];
  const size = intConst("i64", (slots.length + 1) * SLOT_BYTES);
  const offsetBy = (pointer: Value, bytes: number): Value =>
    builder.ptradd(pointer, intConst("i64", bytes));

  const buffer = builder.launch("printf_buffer");
  const capacity = builder.load("i64", offsetBy(buffer, bufferLayout.capacity), SLOT_BYTES);
  const start = builder.atomic("add", offsetBy(buffer, bufferLayout.reserved), [size]);
  const record = builder.ptradd(offsetBy(buffer, bufferLayout.records), start);
  const fits = builder.compare("ule", builder.binary("add", start, size), capacity);
  const [sizeBlock, slotsBlock, done] = [
    builder.newBlock(),
    builder.newBlock(),
    builder.newBlock(),
  ];
  builder.branch(builder.compare("ult", start, capacity), sizeBlock, done);

  builder.block = sizeBlock;
  builder.store(record, builder.select(fits, size, intConst("i64", 0)), SLOT_BYTES);
  builder.branch(fits, slotsBlock, done);

  builder.block = slotsBlock;
  for (const [index, value] of slots.entries()) {
    builder.store(offsetBy(record, (index + 1) * SLOT_BYTES), toSlot(builder, value), SLOT_BYTES);
  }
  builder.jump(done);

  builder.block = done;
  return builder.select(fits, intConst("i32", 0), intConst("i32", -1));
}

function describe({ scalar, components }: PrintfOperand): Value {
  return intConst("i64", components.length * 2 ** 32 + argumentTypes.indexOf(scalar));
}

function toSlot(builder: Builder, value: Value): Value {
  const width = bitWidth(value.type);
  const bits = isInt(value.type) ? value : builder.cast("bitcast", value, intType(width));
  return width === 64 ? bits : builder.cast("zext", bits, "i64");
}
