/**
 * The kernel by which the runtime stores an event's two times where `capture_event_profiling_info` asked,
 * since a device's commands know memory objects and no addresses. Its block holds that address, then both.
 */
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import type { Block, Func, Kernel, Value } from "../ir/ir.js";
import { createBlockHandle } from "./contract.js";

export const PROFILE_KERNEL = "capture_event_profiling_info.store";

const WORD_BYTES = 8;
const TIME_COUNT = 2;

export function createProfileKernel(): Kernel {
  const name = PROFILE_KERNEL;
  const start: Block = { insts: [] };
  const entry: Func = { name, linkage: "internal", params: [], result: "void", blocks: [start] };
  const builder = new Builder(entry, start);
  const word = (base: Value, index: number): Value =>
    builder.ptradd(base, intConst("i64", index * WORD_BYTES));
  const block = builder.launch("arguments");
  const target = builder.load("ptr.global", block, WORD_BYTES);
  for (let time = 0; time < TIME_COUNT; time++) {
    const value = builder.load("i64", word(block, 1 + time), WORD_BYTES);
    builder.store(word(target, time), value, WORD_BYTES);
  }
  builder.return();
  const argumentBytes = (1 + TIME_COUNT) * WORD_BYTES;
  const signature = { name, args: [], argumentBytes, attributes: "" };
  return { signature, entry, block: createBlockHandle(name) };
}
