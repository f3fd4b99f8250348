/**
 * Turns `if (i < n) do { ... } while (++i < n);` back into the `while` loop that LLVM's optimizer made
 * it from. The vectorizer looks for loops that test at the top, and finds the mask of the `if` in
 * the way of what it would do with them.
 *
 * Needs:  a verified function with no unreachable block.
 * Leaves: the same, and the old tests for dead-code removal.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { Builder } from "../ir/builder.js";
import {
  type Block,
  type Func,
  isInst,
  isPure,
  type Phi,
  type PureInst,
  phis,
  predecessors,
  sameValue,
  terminator,
  type Value,
} from "../ir/ir.js";

interface RotatedLoop {
  /** Ends in the test before the loop. */
  guard: Block;
  /** Leads into the header. It is the guard, or a block of pure instructions after it. */
  entry: Block;
  header: Block;
  latch: Block;
  /** Leads from the loop to the exit. It is the latch, or a block of phis after it. */
  leaver: Block;
  exit: Block;
  /** The latch's test, and its operands in terms of the header's phis. */
  test: PureInst;
  operands: Value[];
}

type Sources = Map<Block, Block[]>;

/** So that matching phis against each other stays cheap. */
const MAX_PHIS = 256;

function incoming(phi: Phi, from: Block): Value {
  return phi.args[phi.from.indexOf(from)];
}

function findPhi(among: Phi[], values: Map<Block, Value>): Phi | undefined {
  return among.find((phi) =>
    phi.from.every((from, i) => sameValue(phi.args[i], values.get(from) as Value)),
  );
}

/** Whether the block has one way in, only such instructions, and a jump. */
function isPassage(block: Block, sources: Sources, allows: (inst: Value) => boolean): boolean {
  return (
    sources.get(block)?.length === 1 &&
    block.insts.every((inst) => inst.op === "jump" || allows(inst))
  );
}

function match(
  header: Block,
  entry: Block,
  latch: Block,
  sources: Sources,
): RotatedLoop | undefined {
  const guard = isPassage(entry, sources, isPure) ? (sources.get(entry) as Block[])[0] : entry;
  const [first, last] = [terminator(guard), terminator(latch)];
  if (first.op !== "branch" || last.op !== "branch") return undefined;
  const side = last.targets.indexOf(header);
  if (first.targets[side] !== (guard === entry ? header : entry)) return undefined;
  const [exit, after] = [first.targets[1 - side], last.targets[1 - side]];
  const leaver = after === exit ? latch : after;
  const isPassed = (): boolean =>
    isPassage(after, sources, ({ op }) => op === "phi") && terminator(after).targets[0] === exit;
  if (after !== exit && !isPassed()) return undefined;
  if (phis(header).length + phis(exit).length > MAX_PHIS) return undefined;

  const [[before], [test]] = [first.args, last.args];
  if (!isPure(before) || !isPure(test) || before.op !== test.op) return undefined;
  const operands = test.args.map((next, i) => {
    const start = before.args[i];
    const isInvariant = sameValue(start, next) && !(isInst(next) && next.block === header);
    return isInvariant
      ? next
      : findPhi(
          phis(header),
          new Map([
            [entry, start],
            [latch, next],
          ]),
        );
  });
  if (!operands.every((operand) => operand !== undefined)) return undefined;
  return { guard, entry, header, latch, leaver, exit, test, operands };
}

function replaceTerminator(fn: Func, block: Block, target: Block): void {
  const { position, unroll } = terminator(block);
  block.insts.pop();
  Object.assign(
    new Builder(fn, block).jump(target),
    { position },
    unroll === undefined ? {} : { unroll },
  );
}

/** Gives the exit one value from the new top of the loop, for those from the guard and the loop. */
function mergeExitValues(
  builder: Builder,
  { guard, entry, latch, leaver, exit }: RotatedLoop,
): void {
  const top = builder.block;
  for (const phi of phis(exit)) {
    const left = incoming(phi, leaver);
    const last =
      left.op === "phi" && left.block === leaver && leaver !== latch ? left.args[0] : left;
    const values = new Map([
      [entry, incoming(phi, guard)],
      [latch, last],
    ]);
    const known = findPhi(top.insts as Phi[], values);
    const merged = known ?? builder.phi(phi.type, [...values.values()], [...values.keys()]);
    const isKept = (_: unknown, i: number): boolean =>
      phi.from[i] !== guard && phi.from[i] !== leaver;
    phi.args = [...phi.args.filter(isKept), merged];
    phi.from = [...phi.from.filter(isKept), top];
  }
}

/** Gives the new block at the top of the loop. */
function unrotate(fn: Func, loop: RotatedLoop, sources: Sources): Block {
  const { guard, entry, header, latch, leaver, exit, test } = loop;
  const side = terminator(latch).targets.indexOf(header);
  const top: Block = { insts: header.insts.splice(0, phis(header).length) };
  for (const phi of top.insts) phi.block = top;
  const builder = new Builder(fn, top);
  builder.position = test.position;
  mergeExitValues(builder, loop);
  const condition = builder.pure(test.op, test.type, loop.operands);
  if (side === 0) builder.branch(condition, header, exit);
  else builder.branch(condition, exit, header);
  if (guard !== entry) replaceTerminator(fn, guard, entry);
  replaceTerminator(fn, entry, top);
  replaceTerminator(fn, latch, top);

  const others = (sources.get(exit) as Block[]).filter((from) => from !== guard && from !== leaver);
  sources
    .set(top, [entry, latch])
    .set(header, [top])
    .set(exit, [...others, top]);
  if (leaver !== latch) sources.delete(leaver);
  return top;
}

export function unrotateLoops(fn: Func): void {
  const sources = predecessors(fn);
  const tree = dominatorTree(fn);
  const originals = new Set(fn.blocks);
  const tops = new Map<Block, Block>();
  for (const header of fn.blocks) {
    const from = sources.get(header) ?? [];
    if (from.length !== 2 || !from.every((block) => originals.has(block))) continue;
    const [latches, entries] = [true, false].map((isBack) =>
      from.filter((block) => tree.dominates(header, block) === isBack),
    );
    const loop = latches.length === 1 && match(header, entries[0], latches[0], sources);
    if (loop) tops.set(header, unrotate(fn, loop, sources));
  }
  fn.blocks = fn.blocks
    .filter((block) => sources.has(block))
    .flatMap((block) => [tops.get(block) ?? [], block].flat());
}
