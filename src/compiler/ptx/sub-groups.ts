/** Sub-groups as warps. `warp-members.ts` names the threads that each instruction waits for. */
import { intConst } from "../ir/constants.js";
import type { Func, SubGroup, Value } from "../ir/ir.js";
import { resolveSubGroups } from "../passes/resolve-sub-groups.js";
import { WARP_ITEMS } from "./launch.js";
import { type PtxText, registerBits } from "./text.js";

/** Comes before `lowerWorkItems`, which answers the queries that it adds. */
export function resolveWarps(fn: Func): void {
  resolveSubGroups(fn, WARP_ITEMS, (builder) => {
    const ask = (query: "local_id" | "local_size", dimension: number): Value =>
      builder.cast("trunc", builder.workItem(query, intConst("i32", dimension)), "i32");
    let linear = ask("local_id", 2);
    for (const dimension of [1, 0]) {
      const before = builder.binary("mul", linear, ask("local_size", dimension));
      linear = builder.binary("add", before, ask("local_id", dimension));
    }
    const id = builder.binary("udiv", linear, intConst("i32", WARP_ITEMS));
    return { id, lane: builder.subGroup("lane") };
  });
}

function writeShuffle(text: PtxText, { type, args: [value, index, members] }: SubGroup): string {
  const shuffle = (word: string): string =>
    text.compute(
      "i32",
      "shfl.sync.idx.b32",
      word,
      text.operand(index),
      WARP_ITEMS - 1,
      text.operand(members),
    );
  if (registerBits(type) === 32) return shuffle(text.register(value));
  const halves = [text.newRegister("i32"), text.newRegister("i32")];
  text.emit("mov.b64", `{${halves.join(", ")}}`, text.register(value));
  return text.compute(type, "mov.b64", `{${halves.map(shuffle).join(", ")}}`);
}

export function writeSubGroup(text: PtxText, inst: SubGroup): void {
  const [first, members] = inst.args;
  switch (inst.operation) {
    case "lane":
      text.define(inst, text.compute("i32", "mov.u32", "%laneid"));
      break;
    case "ballot":
      text.define(
        inst,
        text.compute("i32", "vote.sync.ballot.b32", text.register(first), text.operand(members)),
      );
      break;
    case "shuffle":
    case "broadcast":
      text.define(inst, writeShuffle(text, inst));
      break;
    case "sync":
      text.emit("bar.warp.sync", text.operand(first));
      break;
    default:
      throw new Error(`the PTX writer was asked for a sub-group's ${inst.operation}`);
  }
}
