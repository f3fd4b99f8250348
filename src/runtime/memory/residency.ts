/** Which of a storage's copies are current, byte range by byte range. */

export interface ByteRange {
  start: number;
  end: number;
}

export interface Stretch<Holder> extends ByteRange {
  /** Those that have these bytes. There are none while the bytes are undefined. */
  holders: readonly Holder[];
}

export function intersects(a: ByteRange, b: ByteRange): boolean {
  return a.start < b.end && b.start < a.end;
}

function haveSameHolders<Holder>(a: Stretch<Holder>, b: Stretch<Holder>): boolean {
  return a.holders.length === b.holders.length && a.holders.every((one) => b.holders.includes(one));
}

export class Residency<Holder> {
  /** In order and without gaps. Neighbours differ in their holders. */
  private stretches: Stretch<Holder>[];

  constructor(size: number, holders: readonly Holder[]) {
    this.stretches = [{ start: 0, end: size, holders }];
  }

  /** The parts of the range that others have and `holder` lacks. */
  missing(range: ByteRange, holder: Holder): Stretch<Holder>[] {
    return this.within(range).filter(
      ({ holders }) => holders.length > 0 && !holders.includes(holder),
    );
  }

  /** `holder` has got a copy of the range. */
  share(range: ByteRange, holder: Holder): void {
    const shared = this.within(range).map((stretch) => ({
      ...stretch,
      holders: [...new Set(stretch.holders).add(holder)],
    }));
    this.replace(range, shared);
  }

  /** `holder` changes the range, which makes all other copies stale. */
  claim({ start, end }: ByteRange, holder: Holder): void {
    this.replace({ start, end }, [{ start, end, holders: [holder] }]);
  }

  private within(range: ByteRange): Stretch<Holder>[] {
    return this.stretches
      .filter((stretch) => intersects(stretch, range))
      .map(({ start, end, holders }) => ({
        start: Math.max(start, range.start),
        end: Math.min(end, range.end),
        holders,
      }));
  }

  private replace({ start, end }: ByteRange, middle: Stretch<Holder>[]): void {
    const before = this.within({ start: 0, end: start });
    const after = this.within({ start: end, end: Number.POSITIVE_INFINITY });
    this.stretches = [];
    for (const stretch of [...before, ...middle, ...after]) {
      const last = this.stretches.at(-1);
      if (last && haveSameHolders(last, stretch)) last.end = stretch.end;
      else this.stretches.push(stretch);
    }
  }
}
