/** Loads and stores of records that lie at one distance from lane to lane, with all lanes on. */
import { type CpuTarget, LINE_BYTES } from "../cpu/target.js";
import { type FunctionText, range, type Val } from "./text.js";
import { loadQuads, QUAD, quadsOfLanes } from "./transpose.js";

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

export function isDense({ size, offsets }: RecordShape): boolean {
  return offsets.every((offset, field) => offset === field * size);
}

/** Whether the fields are 32-bit, have no gaps, and come in fours, for enough lanes to transpose. */
export function isQuads(shape: RecordShape): boolean {
  const { size, offsets, lanes } = shape;
  return size === 4 && isDense(shape) && offsets.length % QUAD === 0 && lanes >= QUAD;
}

/** Each lane's record, in the pieces that one instruction stores, with their offsets. */
function piecesOfLanes(text: FunctionText, shape: RecordShape, fields: Val[]): [Val, number][][] {
  const { size, offsets } = shape;
  const lanes = range(fields[0].length);
  if (isQuads(shape)) {
    const quads = range(fields.length / QUAD).map((quad) =>
      quadsOfLanes(text, fields.slice(QUAD * quad, QUAD * (quad + 1))),
    );
    return lanes.map((lane) => quads.map((quad, index) => [quad[lane], offsets[QUAD * index]]));
  }
  if (fields.length === 1 || !isDense(shape)) {
    return lanes.map((lane) => fields.map((field, i) => [text.extract(field, lane), offsets[i]]));
  }
  const all = text.concat(fields);
  const recordOf = (lane: number): number[] => fields.map((_, i) => i * lanes.length + lane);
  if (size * fields.length !== 8) {
    return lanes.map((lane) => [[text.shuffle(all, recordOf(lane)), 0]]);
  }
  const words = text.cast(
    "bitcast",
    text.shuffle(all, lanes.flatMap(recordOf)),
    "i64",
    lanes.length,
  );
  return lanes.map((lane) => [[text.extract(words, lane), 0]]);
}

/** Stores each lane's record at its own address. */
export function storeRecords(
  text: FunctionText,
  shape: RecordShape,
  fields: Val[],
  addresses: Val[],
  streamed = false,
): void {
  for (const [lane, pieces] of piecesOfLanes(text, shape, fields).entries()) {
    for (const [piece, offset] of pieces) {
      text.store(piece, text.offset(addresses[lane], offset), streamed);
    }
  }
}

/** Loads each lane's record from its own address. */
export function loadRecords(text: FunctionText, shape: RecordShape, addresses: Val[]): Val[] {
  const { element, size, offsets } = shape;
  if (isQuads(shape)) {
    const starts = offsets.filter((_, field) => field % QUAD === 0);
    const piecesAt = (start: number): Val[] =>
      addresses.map((record) => text.offset(record, start));
    return starts.flatMap((start) => loadQuads(text, element, piecesAt(start)));
  }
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
      if (isClose && !isQuads(this.shape)) return this.loadClose(start);
      const addresses = range(partLanes).map((lane) => text.offset(start, lane * stride));
      return loadRecords(text, this.shape, addresses);
    });
    return offsets.map((_, field) => text.concat(parts.map((part) => part[field])));
  }

  /** Whether a store fills whole cache lines if it starts on one. */
  get fillsLines(): boolean {
    const { size, offsets, lanes } = this.shape;
    const isWhole = isDense(this.shape) && this.stride === offsets.length * size;
    return isWhole && LINE_BYTES % this.stride === 0 && lanes * this.stride >= LINE_BYTES;
  }

  /** To be `streamed` past the caches, the store must start on a line and fill lines. */
  store(pointer: Val, values: Val[], streamed = false): void {
    const { text, stride, partLanes } = this;
    const { shape } = this;
    const { size, offsets, lanes } = shape;
    if (stride === size && offsets.length === 1) {
      text.store(values[0], pointer, streamed);
      return;
    }
    const fields = values.map((value) => text.split(value, partLanes));
    for (const part of range(lanes / partLanes)) {
      const start = text.offset(pointer, part * partLanes * stride);
      const parts = fields.map((field) => field[part]);
      if (isDense(shape) && !isQuads(shape) && Math.abs(stride) === offsets.length * size) {
        this.storeAdjacent(start, parts, streamed);
      } else {
        const addresses = range(partLanes).map((lane) => text.offset(start, lane * stride));
        storeRecords(text, shape, parts, addresses, streamed);
      }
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

  /** Stores records that have no gap inside or between them. */
  private storeAdjacent(pointer: Val, fields: Val[], streamed: boolean): void {
    const { text, stride, partLanes } = this;
    const lanes = stride > 0 ? range(partLanes) : range(partLanes).reverse();
    const picks = lanes.flatMap((lane) => fields.map((_, field) => field * partLanes + lane));
    const start = text.offset(pointer, lanes[0] * stride);
    text.store(text.shuffle(text.concat(fields), picks), start, streamed);
  }
}
