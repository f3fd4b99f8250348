/** Loads and stores of records that lie at one distance from lane to lane, with all lanes on. */
import type { CpuTarget } from "../cpu/target.js";
import { type FunctionText, range, type Val } from "./text.js";

/** What each lane moves: fields of one type. */
export interface RecordShape {
  element: string;
  size: number;
  /** In bytes, ascending from 0. */
  offsets: number[];
  lanes: number;
}

/** Past this many elements for each field that is wanted, single loads beat loading the gaps. */
const MAX_ELEMENTS_PER_FIELD = 4;

/** Loads each lane's record from its own address. */
export function loadRecords(text: FunctionText, shape: RecordShape, addresses: Val[]): Val[] {
  const { element, size, offsets } = shape;
  const span = offsets[offsets.length - 1] / size + 1;
  if (offsets.length === 1 || span > 2 * offsets.length) {
    const loadField = (offset: number): Val[] =>
      addresses.map((address) => text.load(element, 0, text.offset(address, offset)));
    return offsets.map((offset) => text.assemble(loadField(offset)));
  }
  const padded = 2 ** Math.ceil(Math.log2(span));
  const records = addresses.map((address) => {
    const record = text.load(element, span, address);
    return span === padded ? record : text.shuffle(record, range(padded));
  });
  const all = text.concat(records);
  const lanes = range(addresses.length);
  return offsets.map((offset) =>
    text.shuffle(
      all,
      lanes.map((lane) => lane * padded + offset / size),
    ),
  );
}

export class StridedAccess {
  /** Shuffles are written a register at a time, which is how LLVM finds good ones. */
  private readonly partLanes: number;

  constructor(
    private readonly text: FunctionText,
    target: CpuTarget,
    private readonly shape: RecordShape,
    private readonly stride: number,
  ) {
    this.partLanes = Math.min(shape.lanes, target.registerBytes / shape.size);
  }

  load(pointer: Val): Val[] {
    const { text, stride, partLanes } = this;
    const { element, size, offsets, lanes } = this.shape;
    if (stride === 0) {
      const loadField = (offset: number): Val =>
        text.load(element, 0, text.offset(pointer, offset));
      return offsets.map((offset) => text.splat(loadField(offset), lanes));
    }
    if (stride === size && offsets.length === 1) return [text.load(element, lanes, pointer)];
    const isClose =
      stride % size === 0 && Math.abs(stride) <= MAX_ELEMENTS_PER_FIELD * offsets.length * size;
    const parts = range(lanes / partLanes).map((part) => {
      const start = text.offset(pointer, part * partLanes * stride);
      if (isClose) return this.loadClose(start);
      const addresses = range(partLanes).map((lane) => text.offset(start, lane * stride));
      return loadRecords(text, this.shape, addresses);
    });
    return offsets.map((_, field) => text.concat(parts.map((part) => part[field])));
  }

  store(pointer: Val, values: Val[]): void {
    const { text, stride, partLanes } = this;
    const { size, offsets, lanes } = this.shape;
    if (stride === size && offsets.length === 1) {
      text.store(values[0], pointer);
      return;
    }
    const fields = values.map((value) => text.split(value, partLanes));
    for (const part of range(lanes / partLanes)) {
      const start = text.offset(pointer, part * partLanes * stride);
      const parts = fields.map((field) => field[part]);
      if (offsets.every((offset, field) => offset === field * size)) this.storeDense(start, parts);
      else this.storeSparse(start, parts);
    }
  }

  /** Loads from the first wanted element to the last, and nothing outside them. */
  private loadClose(pointer: Val): Val[] {
    const { text, partLanes } = this;
    const { element, size, offsets } = this.shape;
    const step = this.stride / size;
    const least = Math.min(0, (partLanes - 1) * step);
    const count = (partLanes - 1) * Math.abs(step) + offsets[offsets.length - 1] / size + 1;
    const starts = range(Math.ceil(count / partLanes)).map((piece) =>
      Math.min(piece * partLanes, count - partLanes),
    );
    const all = text.concat(
      starts.map((start) =>
        text.load(element, partLanes, text.offset(pointer, (least + start) * size)),
      ),
    );
    const placeOf = (index: number): number => {
      const piece = Math.floor(index / partLanes);
      return piece * partLanes + index - starts[piece];
    };
    return offsets.map((offset) =>
      text.shuffle(
        all,
        range(partLanes).map((lane) => placeOf(lane * step + offset / size - least)),
      ),
    );
  }

  /** Stores records that have no gap inside. */
  private storeDense(pointer: Val, fields: Val[]): void {
    const { text, stride, partLanes } = this;
    const lanes = range(partLanes);
    const all = text.concat(fields);
    const recordOf = (lane: number): number[] => fields.map((_, field) => field * partLanes + lane);
    if (Math.abs(stride) === fields.length * this.shape.size) {
      const ascending = stride > 0 ? lanes : lanes.toReversed();
      const start = text.offset(pointer, ascending[0] * stride);
      text.store(text.shuffle(all, ascending.flatMap(recordOf)), start);
      return;
    }
    for (const lane of lanes) {
      const record =
        fields.length === 1 ? text.extract(all, lane) : text.shuffle(all, recordOf(lane));
      text.store(record, text.offset(pointer, lane * stride));
    }
  }

  private storeSparse(pointer: Val, fields: Val[]): void {
    const { text } = this;
    for (const lane of range(this.partLanes)) {
      for (const [field, offset] of this.shape.offsets.entries()) {
        text.store(
          text.extract(fields[field], lane),
          text.offset(pointer, lane * this.stride + offset),
        );
      }
    }
  }
}
