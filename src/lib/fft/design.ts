/** What the stages of one plan share: the device's tuning, and one table of complex constants. */
import { type Complex, tabulate } from "./roots.js";
import type { Stage } from "./stage.js";
import type { Tuning } from "./tuning.js";

export interface TableEntry {
  /** In complex numbers. */
  offset: number;
  /** Called once the plan is known to fit the device. */
  makeValues(): Float64Array;
  /** Run once on the device, these turn the values into what the entry is to hold. */
  stages?: Stage[];
}

export class Design {
  readonly entries = new Map<string, TableEntry>();
  /** In complex numbers. */
  tableSize = 0;

  constructor(readonly tuning: Tuning) {}

  /** Gives the offset of an entry of `count` complex numbers. Stages that give the same key share it. */
  table(key: string, count: number, makeValues: () => Float64Array, stages?: Stage[]): number {
    let entry = this.entries.get(key);
    if (!entry) {
      entry = { offset: this.reserve(count), makeValues, stages };
      this.entries.set(key, entry);
    }
    return entry.offset;
  }

  roots(key: string, count: number, root: (index: number) => Complex): number {
    return this.table(key, count, () => tabulate(count, root));
  }

  /** Gives the offset of room for that many complex numbers. */
  reserve(count: number): number {
    const offset = this.tableSize;
    const { lanes } = this.tuning;
    // Entries start on whole rows of lanes, so that vector loads stay within cache lines.
    this.tableSize += Math.ceil(count / lanes) * lanes;
    return offset;
  }
}
