/** The work-item vectorizer: from the optimized code of one work-item to lane code for whole tiles. */
import type { ScratchLayout } from "../cpu/launch.js";
import type { Variant } from "../cpu/plan.js";
import { SUB_GROUP_WIDTH, type VectorTarget } from "../cpu/target.js";
import type { Func, Global } from "../ir/ir.js";
import { canonicalizeLoops } from "../passes/canonicalize-loops.js";
import { copyFunction, countInsts } from "../passes/copy-blocks.js";
import { simplify } from "../passes/simplify.js";
import type { Remark } from "../remark.js";
import { CacheHints } from "./cache-hints.js";
import { chooseRows } from "./choose-rows.js";
import { chooseWidth, nativeLanes, piecemealAccesses } from "./choose-width.js";
import { CoherentPaths } from "./coherent-paths.js";
import { Copy } from "./copy.js";
import { Crossings } from "./crossing.js";
import { cutAtBarriers } from "./cut-barriers.js";
import { Environment, type LaneMapping, rowDimension } from "./environment.js";
import { Frame } from "./frame.js";
import { jamRows, restartAtGuards, studyRows } from "./jam-rows.js";
import { removeUnusedCode } from "./lane-cleanup.js";
import type { LaneFunction } from "./lane-ir.js";
import { mergeLongJoins } from "./merge-joins.js";
import { runOneByOne } from "./one-by-one.js";
import { pauseStreams } from "./pause-streams.js";
import { splitExits } from "./split-exits.js";
import { splitLoops } from "./split-loops.js";
import { forEachRow } from "./tile-loops.js";
import { unrollByFour } from "./unroll-by-four.js";
import { addYields } from "./yields.js";

export interface VectorizeSettings {
  variant: Variant;
  target: VectorTarget;
  flushSubnormals: boolean;
  /** Where each constant and global variable lies in the program's data. */
  programOffsets: ReadonlyMap<Global, number>;
  /** The kernel uses sub-groups, and is as `flattenGroups` leaves it. */
  isFlat?: boolean;
}

export interface VectorizedKernel {
  code: LaneFunction;
  scratch: ScratchLayout;
  remarks: Remark[];
  /** Of the kernel's own, so that its size does not bound a work-item's time. */
  hasLoops: boolean;
}

/** In IR instructions. A second copy of a larger kernel takes longer to compile than it saves. */
const MAX_COPIED_SIZE = 1500;
/** Each round versions one more level of nested branches. */
const COHERENT_ROUNDS = 3;

/** The copy that vectors start in, and the one where they start again if its guesses are wrong. */
interface Copies {
  usual: Copy;
  general: Copy | undefined;
  mapping: LaneMapping;
}

interface Arrangement extends Copies {
  hints?: CacheHints;
  /** Why there is only one lane. */
  reason?: string;
}

function mapLanes(variant: Variant, lanes: number, rows = 1): LaneMapping {
  const { laneDimension, extentMultiple, zeroOffset, localSize, hasSmallBuffers } = variant;
  return {
    lanes,
    rows,
    dimension: laneDimension,
    hasTail: extentMultiple < lanes,
    startMultiple: zeroOffset ? extentMultiple : 1,
    localSize,
    zeroOffset,
    hasSmallBuffers,
  };
}

function localVariables(fn: Func): Set<Global> {
  const variables = new Set<Global>();
  for (const block of fn.blocks) {
    for (const inst of block.insts) {
      for (const arg of inst.args) {
        if (arg.op === "global" && arg.type === "ptr.local") variables.add(arg);
      }
    }
  }
  return variables;
}

function mayRestart(fn: Func, { effort }: Variant): boolean {
  const hasBarriers = fn.blocks.some(({ insts }) => insts.some(({ op }) => op === "barrier"));
  return effort === "full" && !hasBarriers && countInsts(fn.blocks) <= MAX_COPIED_SIZE;
}

function reshapeLoops(copy: Copy, native: LaneMapping, settings: VectorizeSettings): void {
  const { fn } = copy;
  const { remarks } = copy.marks;
  const steps = [
    () => settings.variant.effort === "full" && unrollByFour(fn, copy.study(native), remarks),
    () => splitLoops(fn, copy.study(native), settings.target.registerCount, remarks),
  ];
  for (const step of steps) {
    if (!step()) continue;
    simplify(fn, settings);
    copy.changed(canonicalizeLoops);
  }
}

/** A copy that runs several rows at once, where that spares loads. */
function jammedCopies(plain: Copy, lanes: number, settings: VectorizeSettings): Copies | undefined {
  const { variant, target } = settings;
  if (variant.maxRows === 1 || countInsts(plain.fn.blocks) > MAX_COPIED_SIZE) return undefined;
  const native = mapLanes(variant, nativeLanes(target));
  const usual = new Copy(copyFunction(plain.fn), plain.mayRestart, plain.marks.remarks);
  if (usual.mayRestart) {
    const divergence = usual.study(native);
    usual.changed((fn) => restartAtGuards(fn, divergence, usual.marks));
  }
  const rows = studyRows(usual.fn, rowDimension(native), usual.marks);
  const choice = rows && chooseRows(usual.study(native), rows, lanes, target, variant);
  if (!choice) return undefined;
  usual.changed((fn) => jamRows(fn, rows, rowDimension(native), choice.rows));
  const general = usual.mayRestart ? new Copy(plain.fn, false) : undefined;
  return { usual, general, mapping: mapLanes(variant, choice.lanes, choice.rows) };
}

function plainCopies(usual: Copy, mapping: LaneMapping): Copies {
  const gains = usual.mayRestart && (mapping.hasTail || usual.study(mapping).assumesAnything());
  if (gains) return { usual, general: new Copy(copyFunction(usual.fn), false), mapping };
  return {
    usual: usual.mayRestart ? new Copy(usual.fn, false, usual.marks.remarks) : usual,
    general: undefined,
    mapping,
  };
}

function addCoherentPaths({ usual, mapping }: Copies): void {
  const paths = new CoherentPaths(usual.fn, usual.marks);
  for (let round = 0; round < COHERENT_ROUNDS; round++) {
    const mayPause = round === 0 && mapping.rows === 1;
    if (!paths.add(usual.study(mapping), (step) => mayPause && usual.isReachedByAll(step))) return;
    usual.changed(canonicalizeLoops);
  }
}

function describeWidth({ lanes, rows, dimension, isFlat }: LaneMapping, reason?: string): Remark {
  if (isFlat) return { message: `vectorized: a sub-group of ${lanes} work-items at a time` };
  if (lanes === 1) return { message: `not vectorized: ${reason}` };
  const message = `vectorized: ${lanes} work-items at a time, along dimension ${dimension}`;
  return { message: rows > 1 ? `${message}, in each of ${rows} rows` : message };
}

/** The kernel can tell which work-items run together, so nothing may change that. */
function arrangeSubGroups(usual: Copy, { variant }: VectorizeSettings): Arrangement {
  const items = variant.localSize?.reduce((product, size) => product * size);
  const mapping: LaneMapping = {
    ...mapLanes(variant, SUB_GROUP_WIDTH),
    dimension: 0,
    isFlat: true,
    hasTail: items === undefined || items % SUB_GROUP_WIDTH !== 0,
  };
  usual.changed((fn) => addYields(fn, usual.marks));
  const hints =
    variant.effort === "full" ? new CacheHints(usual.fn, usual.marks, mapping) : undefined;
  return { usual, general: undefined, mapping, hints };
}

/** Turns the lanes along dimension 1, where the kernel takes dimension 0 for a matrix's rows. */
function chooseDimension(plain: Copy, { variant, target }: VectorizeSettings): Variant {
  if (!variant.turned) return variant;
  const turned = { ...variant, ...variant.turned, laneDimension: 1 };
  const costOf = (choice: Variant): number =>
    piecemealAccesses(plain.study(mapLanes(choice, nativeLanes(target))));
  const cost = costOf(variant);
  return cost > 0 && 2 * costOf(turned) < cost ? turned : variant;
}

function arrangeFreely(plain: Copy, hasLoops: boolean, given: VectorizeSettings): Arrangement {
  const settings = { ...given, variant: chooseDimension(plain, given) };
  const { variant, target } = settings;
  const native = mapLanes(variant, nativeLanes(target));
  const isWorthTuning = (variant.effort !== "draft" || hasLoops) && variant.maxLanes > 1;
  const takesPains = isWorthTuning && variant.effort === "full";
  if (isWorthTuning && hasLoops) reshapeLoops(plain, native, settings);

  const { lanes, reason } = chooseWidth(plain.study(native), target, variant);
  const mayJam = takesPains && hasLoops && lanes > 1;
  const jammed = mayJam ? jammedCopies(plain, lanes, settings) : undefined;
  const copies = jammed ?? plainCopies(plain, mapLanes(variant, lanes));
  if (hasLoops && lanes > 1 && !jammed) pauseStreams(copies.usual, copies.mapping);
  if (takesPains && lanes > 1) addCoherentPaths(copies);
  const { usual, mapping } = copies;
  if (takesPains && splitExits(usual.fn, usual.study(mapping), usual.marks.remarks)) {
    usual.changed(canonicalizeLoops);
  }
  const hints = isWorthTuning ? new CacheHints(usual.fn, usual.marks, mapping) : undefined;
  return { ...copies, hints, reason };
}

/** Changes `fn`, which must be in the optimizer's canonical form. */
export function vectorize(fn: Func, settings: VectorizeSettings): VectorizedKernel {
  const { variant, isFlat } = settings;
  mergeLongJoins(fn);
  const plain = new Copy(fn, !isFlat && mayRestart(fn, variant));
  const hasLoops = plain.schedule.loops.loops.length > 0;
  const { usual, general, mapping, hints, reason } = isFlat
    ? arrangeSubGroups(plain, settings)
    : arrangeFreely(plain, hasLoops, settings);

  const environment = new Environment(mapping, localVariables(fn), settings.programOffsets);
  const fallback =
    general && forEachRow(environment, (end) => general.widen({ environment, end }).entry);
  const widened = usual.widen({ environment, fallback, hints });

  // Unused code goes first, so that none of it is kept across a barrier.
  let blocks = removeUnusedCode(widened.entry);
  if (
    !isFlat &&
    mapping.lanes > 1 &&
    runOneByOne(blocks, mapping.lanes, variant.effort === "full")
  ) {
    usual.marks.remarks.push({ message: "scattered accesses run for one work-item after another" });
    blocks = removeUnusedCode(widened.entry);
  }
  const { uniformPhis, mayStray } = usual.studyBarriers(widened);
  const crossings = new Crossings(blocks, environment, uniformPhis);
  const privateBytes = Math.max(usual.privateBytes, general?.privateBytes ?? 0);
  const frame = new Frame(privateBytes, mapping.lanes);
  const code = cutAtBarriers({ blocks, environment, crossings, frame, mayStray });

  const scratch: ScratchLayout = {
    localVariableBytes: environment.localVariableBytes,
    frameBytes: frame.bytes,
    framePerVector: crossings.live.size > 0,
    lanes: mapping.lanes,
    laneDimension: isFlat ? undefined : mapping.dimension,
  };
  const remarks = [describeWidth(mapping, reason), ...usual.marks.remarks];
  return { code, scratch, remarks, hasLoops };
}
