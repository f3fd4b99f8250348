/**
 * Moves values between vectors and memory, with all lanes on. What one lane moves is a record:
 * fields of one type. Loads may read up to 15 bytes past a field, which `memory-map.ts` allows.
 */
import { byteSize, type Type } from "../ir/types.js";
import { access, displace, type Place } from "./addresses.js";
import { type Expr, expr } from "./code.js";
import {
  chunks,
  EVEN_WORDS,
  formatOf,
  HIGH_HALVES,
  HIGH_INTERLEAVED,
  I32X4,
  joinPairs,
  LOW_HALVES,
  LOW_INTERLEAVED,
  ODD_WORDS,
  range,
  shuffle,
} from "./formats.js";

export function loadScalar(type: Type, place: Place): Expr {
  const suffix = byteSize(type) < 4 ? `${8 * byteSize(type)}_u` : "";
  return access(`${formatOf(type, false).name}.load${suffix}`, place);
}

/** One value for all lanes of a part. */
export function loadRepeated(type: Type, place: Place): Expr {
  if (byteSize(type) < 4) return I32X4.op("splat", loadScalar(type, place));
  return access(`v128.load${8 * byteSize(type)}_splat`, place);
}

export function storeScalar(type: Type, place: Place, value: Expr): Expr {
  const suffix = byteSize(type) < 4 ? 8 * byteSize(type) : "";
  return access(`${formatOf(type, false).name}.store${suffix}`, place, [value]);
}

/** Exchanges the rows and columns of two vectors of two lanes, or four of four. */
function transpose(rows: Expr[]): Expr[] {
  const halves = ([a, b]: Expr[]): Expr[] => [
    shuffle(a, b, LOW_HALVES),
    shuffle(a, b, HIGH_HALVES),
  ];
  if (rows.length === 2) return halves(rows);
  return [LOW_INTERLEAVED, HIGH_INTERLEAVED].flatMap((words) => halves(joinPairs(rows, words)));
}

function interleave(a: Expr, b: Expr): Expr[] {
  return [shuffle(a, b, LOW_INTERLEAVED), shuffle(a, b, HIGH_INTERLEAVED)];
}

/** Loads give the parts of each field. Stores take them, and give statements. */
export class Records {
  private readonly size: number;
  private readonly partLanes: number;

  constructor(
    private readonly type: Type,
    private readonly lanes: number,
    private readonly offsets = [0],
  ) {
    this.size = byteSize(type);
    this.partLanes = formatOf(type, true).lanes;
  }

  loadContiguous(start: Place): Expr[] {
    return this.partStarts(start, this.size).map((place) => {
      if (this.size >= 4) return access("v128.load", place);
      if (this.size === 2) return access("v128.load16x4_u", place);
      const shorts = expr("i16x8.extend_low_i8x16_u", [access("v128.load32_zero", place)]);
      return I32X4.op("extend_low_i16x8_u", shorts);
    });
  }

  storeContiguous(start: Place, parts: Expr[]): Expr[] {
    const pack = (name: string, unpacked: Expr[]): Expr[] =>
      chunks(unpacked, 2).map(([a, b = a]) => expr(name, [a, b]));
    let packed = parts;
    if (this.size <= 2) packed = pack("i16x8.narrow_i32x4_u", packed);
    if (this.size === 1) packed = pack("i8x16.narrow_i16x8_u", packed);
    const bytes = this.size * this.lanes;
    if (bytes < 16) return [access(`v128.store${8 * bytes}_lane`, start, packed, 0)];
    return packed.map((part, index) => access("v128.store", displace(start, 16 * index), [part]));
  }

  loadStrided(start: Place, stride: number): Expr[][] {
    const { size, offsets } = this;
    const fields = offsets.map((offset) => displace(start, offset));
    if (stride === size) return fields.map((field) => this.loadContiguous(field));
    if (stride === 0) return fields.map((field) => this.loadUniform(field));
    if (stride === -size && size >= 4) {
      return fields.map((field) => this.reverse(this.loadContiguous(this.lastLane(field, stride))));
    }
    if (stride === 8 && size === 4 && offsets.every((offset) => offset === 0 || offset === 4)) {
      const pairs = new Records("i64", this.lanes).loadContiguous(start);
      return offsets.map((offset) => joinPairs(pairs, offset === 0 ? EVEN_WORDS : ODD_WORDS));
    }
    return this.loadEach(this.lanePlaces(start, stride));
  }

  storeStrided(start: Place, stride: number, fields: Expr[][]): Expr[] {
    const { size, offsets } = this;
    if (offsets.length === 1 && stride === size) return this.storeContiguous(start, fields[0]);
    if (offsets.length === 1 && stride === -size && size >= 4) {
      return this.storeContiguous(this.lastLane(start, stride), this.reverse(fields[0]));
    }
    if (offsets.length === 2 && stride === 8 && size === 4 && offsets[1] === 4) {
      const pairs = fields[0].flatMap((part, index) => interleave(part, fields[1][index]));
      return new Records("i64", this.lanes).storeContiguous(start, pairs);
    }
    return this.storeEach(this.lanePlaces(start, stride), fields);
  }

  /** From a place for each lane. */
  loadEach(places: Place[]): Expr[][] {
    const { size, offsets } = this;
    const fields: Expr[][] = [];
    while (fields.length < offsets.length) {
      const first = offsets[fields.length];
      const starts = this.byPart(places, first);
      const rest = offsets.slice(fields.length).map((offset) => offset - first);
      const beyond = rest.findIndex((offset) => offset >= 16 || offset % size !== 0);
      const near = beyond < 0 ? rest : rest.slice(0, beyond);
      if (size < 4 || near.length === 1) {
        fields.push(starts.map((part) => this.loadLanes(part)));
        continue;
      }
      const columns = starts.map((part) => transpose(part.map((row) => access("v128.load", row))));
      for (const offset of near) fields.push(columns.map((part) => part[offset / size]));
    }
    return fields;
  }

  storeEach(places: Place[], fields: Expr[][]): Expr[] {
    const { size, offsets, partLanes } = this;
    const storesOfPart = (records: Place[], part: number): Expr[] => {
      const stores: Expr[][] = records.map(() => []);
      for (let field = 0; field < offsets.length; ) {
        const areAdjacent = (count: number): boolean =>
          size >= 4 && offsets[field + count - 1] === offsets[field] + (count - 1) * size;
        const count = [partLanes, 2].find(areAdjacent) ?? 1;
        const starts = records.map((record) => displace(record, offsets[field]));
        const columns = fields.slice(field, field + count).map((parts) => parts[part]);
        for (const [lane, store] of this.storeRows(starts, columns).entries())
          stores[lane].push(store);
        field += count;
      }
      return stores.flat();
    };
    return chunks(places, partLanes).flatMap(storesOfPart);
  }

  /** One store for each lane, of its share of adjacent fields. */
  private storeRows(places: Place[], columns: Expr[]): Expr[] {
    const { size } = this;
    if (columns.length === 1) {
      const name = `v128.store${8 * size}_lane`;
      return places.map((place, lane) => access(name, place, columns, this.slotOf(lane)));
    }
    if (columns.length === this.partLanes) {
      return transpose(columns).map((row, lane) => access("v128.store", places[lane], [row]));
    }
    const pairs = interleave(columns[0], columns[1]);
    return places.map((place, lane) =>
      access("v128.store64_lane", place, [pairs[lane >> 1]], lane & 1),
    );
  }

  private loadLanes(places: Place[]): Expr {
    const bits = 8 * this.size;
    return places.reduce((vector, place, lane) => {
      if (lane === 0 && bits >= 32) return access(`v128.load${bits}_zero`, place);
      return access(`v128.load${bits}_lane`, place, [vector], this.slotOf(lane));
    }, I32X4.of(0));
  }

  private loadUniform(place: Place): Expr[] {
    const vector = loadRepeated(this.type, place);
    return range(this.lanes / this.partLanes).map(() => vector);
  }

  /** Where a lane's value lies in its part, counted in values of its own size. */
  private slotOf(lane: number): number {
    return lane * Math.max(4 / this.size, 1);
  }

  private reverse(parts: Expr[]): Expr[] {
    const words = this.size === 4 ? [3, 2, 1, 0] : [2, 3, 0, 1];
    return parts.toReversed().map((part) => shuffle(part, part, words));
  }

  private lastLane(start: Place, stride: number): Place {
    return displace(start, (this.lanes - 1) * stride);
  }

  private partStarts(start: Place, stride: number): Place[] {
    const { lanes, partLanes } = this;
    return range(lanes / partLanes).map((part) => displace(start, part * partLanes * stride));
  }

  private lanePlaces(start: Place, stride: number): Place[] {
    return range(this.lanes).map((lane) => displace(start, lane * stride));
  }

  private byPart(places: Place[], offset: number): Place[][] {
    const fields = places.map((place) => displace(place, offset));
    return chunks(fields, this.partLanes);
  }
}
