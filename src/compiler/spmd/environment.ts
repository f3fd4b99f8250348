/**
 * What widened code reads from its surroundings: ids, sizes, and the addresses of its memory.
 * Registers of the tile are set once for each tile, those of the vector before each vector runs.
 */
import { launchLayout, SCRATCH_MARGIN } from "../cpu/launch.js";
import type { Global } from "../ir/ir.js";
import type { LaunchValue, WorkItemQuery } from "../ir/ops.js";
import { alignUp, type Type } from "../ir/types.js";
import type { LaneBuilder } from "./lane-builder.js";
import { literal, type Operand, type Register, register } from "./lane-ir.js";

/** Where a vector has several rows, it and its lanes take dimensions 0 and 1 between them. */
export function rowDimension({ dimension }: LaneMapping): number {
  return dimension === 0 ? 1 : 0;
}

/** How work-items map to lanes. */
export interface LaneMapping {
  lanes: number;
  rows: number;
  /** Lanes take consecutive local ids in this dimension. */
  dimension: number;
  /** The tile is one row of linear local ids in dimension 0, and each vector is a sub-group. */
  isFlat?: boolean;
  /** The last vector of a row may be partly empty. */
  hasTail: boolean;
  /** A power of two that divides every tile's first global id in the lanes' dimension. */
  startMultiple: number;
  /** Absent when it is known only at the launch. */
  localSize?: readonly number[];
  zeroOffset: boolean;
  hasSmallBuffers: boolean;
}

function perDimension(): Register[] {
  return [0, 1, 2].map(() => register("i64", false));
}

export class Environment {
  readonly launch = register("ptr.constant", false);
  readonly scratch = register("ptr.local", false);

  readonly tileId = perDimension();
  /** The tile's first global id. */
  readonly tileStart = perDimension();
  readonly tileExtent = perDimension();

  /** Lane 0's. */
  readonly localId = perDimension();
  readonly frame = register("ptr.private", false);

  private readonly localOffsets = new Map<Global, number>();
  readonly localVariableBytes: number;

  constructor(
    readonly mapping: LaneMapping,
    localVariables: Iterable<Global>,
    private readonly programOffsets: ReadonlyMap<Global, number>,
  ) {
    let end = SCRATCH_MARGIN;
    for (const variable of localVariables) {
      const offset = alignUp(end, Math.max(variable.align, 64));
      this.localOffsets.set(variable, offset);
      end = offset + variable.size;
    }
    this.localVariableBytes = alignUp(end, 128);
  }

  get tileRegisters(): Register[] {
    return [this.launch, this.scratch, ...this.tileId, ...this.tileStart, ...this.tileExtent];
  }

  get vectorRegisters(): Register[] {
    return [...this.localId, this.frame];
  }

  readLaunch(builder: LaneBuilder, type: Type, offset: number): Operand {
    return builder.load(type, false, builder.ptradd(this.launch, offset), "invariant");
  }

  addressOf(builder: LaneBuilder, global: Global): Operand {
    const localOffset = this.localOffsets.get(global);
    if (localOffset !== undefined) return builder.ptradd(this.scratch, localOffset);
    const data = this.readLaunch(builder, global.type, launchLayout.programData);
    return builder.ptradd(data, this.programOffsets.get(global) as number);
  }

  launchValue(builder: LaneBuilder, value: LaunchValue): Operand {
    switch (value) {
      case "arguments":
        return builder.ptradd(this.launch, launchLayout.arguments);
      case "local_arguments":
        return builder.ptradd(this.scratch, this.localVariableBytes);
      case "printf_buffer":
        return this.readLaunch(builder, "ptr.global", launchLayout.printfBuffer);
      case "work_dim":
        return this.readLaunch(builder, "i32", launchLayout.workDim);
    }
  }

  /** Lane 0's answer. */
  query(builder: LaneBuilder, query: WorkItemQuery, dimension: number): Operand {
    const read = (field: number): Operand => this.readLaunch(builder, "i64", field + 8 * dimension);
    const { localSize, zeroOffset } = this.mapping;
    switch (query) {
      case "global_id":
        return builder.binary("add", this.tileStart[dimension], this.localId[dimension]);
      case "local_id":
        return this.localId[dimension];
      case "group_id":
        return this.tileId[dimension];
      case "local_size":
        return localSize ? literal("i64", localSize[dimension]) : this.tileExtent[dimension];
      case "enqueued_local_size":
        return localSize ? literal("i64", localSize[dimension]) : read(launchLayout.tileSize);
      case "global_size":
        return read(launchLayout.globalSize);
      case "num_groups":
        return read(launchLayout.tileCount);
      case "global_offset":
        return zeroOffset ? literal("i64", 0) : read(launchLayout.globalOffset);
    }
  }

  /** How far `localId` goes in a dimension. A literal where the local size is known. */
  extent(builder: LaneBuilder, dimension: number): Operand {
    const size = (d: number): Operand => this.query(builder, "local_size", d);
    const { isFlat, localSize } = this.mapping;
    if (!isFlat) return size(dimension);
    if (dimension > 0) return literal("i64", 1);
    if (localSize) return literal("i64", localSize[0] * localSize[1] * localSize[2]);
    return builder.binary("mul", builder.binary("mul", size(0), size(1)), size(2));
  }

  isFull(builder: LaneBuilder): Operand {
    return this.goesOn(builder, this.mapping.dimension, this.mapping.lanes);
  }

  /** Whether the tile goes on for at least this many rows from the vector's first. */
  hasRows(builder: LaneBuilder, count: number): Operand {
    return this.goesOn(builder, rowDimension(this.mapping), count);
  }

  private goesOn(builder: LaneBuilder, dimension: number, count: number): Operand {
    const end = builder.binary("add", this.localId[dimension], count);
    return builder.compare("ule", end, this.query(builder, "local_size", dimension));
  }

  /** The lanes that hold a work-item. */
  startMask(builder: LaneBuilder): Operand {
    const { hasTail, dimension, lanes } = this.mapping;
    if (!hasTail) return literal("i1", 1, true);
    const extent = this.extent(builder, dimension);
    const left = builder.binary("sub", extent, this.localId[dimension]);
    const count = builder.cast("trunc", builder.binary("umin", left, lanes), "i32");
    return builder.compare("slt", literal("i32", 0, true, 1), count);
  }
}
