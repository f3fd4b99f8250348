/** Joins the ways into several blocks in one, which then tells them apart by a number. */
import { Builder } from "../ir/builder.js";
import { intConst, undef } from "../ir/constants.js";
import { type Block, type Func, phis, terminator } from "../ir/ir.js";
import { addJumpBlock, inputFrom, retarget } from "./edit.js";

export type Sources = (block: Block) => Block[];

/** Takes two or more `entries`, with all their sources. Their phis move to the new block. */
export function addDispatcher(fn: Func, entries: Block[], sources: Sources): void {
  const builder = new Builder(fn, entries[0]);
  const header = builder.newBlock();
  builder.block = header;
  builder.position = terminator(entries[0]).position;
  const edges = entries.flatMap((entry, number) =>
    sources(entry).map((from) => {
      const via = addJumpBlock(fn, header, builder.position);
      retarget(from, entry, via);
      return { from, via, entry, number };
    }),
  );
  const vias = edges.map(({ via }) => via);
  for (const entry of entries) {
    const moved = phis(entry);
    entry.insts.splice(0, moved.length);
    for (const phi of moved) {
      phi.args = edges.map((edge) =>
        edge.entry === entry ? inputFrom(phi, edge.from) : undef(phi.type),
      );
      phi.from = [...vias];
      phi.block = header;
      header.insts.push(phi);
    }
  }
  const numbers = edges.map(({ number }) => intConst("i32", number));
  const selector = builder.phi("i32", numbers, vias);
  for (let number = 0; number < entries.length - 1; number++) {
    const otherwise = number === entries.length - 2 ? entries[number + 1] : builder.newBlock();
    const chosen = builder.compare("eq", selector, intConst("i32", number));
    builder.branch(chosen, entries[number], otherwise);
    builder.block = otherwise;
  }
}
