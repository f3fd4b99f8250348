/** A small seeded source of choices. The same seed gives the same choices on every machine. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = seed;
  }

  /** A counter, scrambled by the finalizer of MurmurHash3. */
  private next() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let word = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  }

  /** Both ends included. */
  between(low: number, high: number) {
    return low + (this.next() % (high - low + 1));
  }

  bits(count: number) {
    return BigInt.asUintN(count, (BigInt(this.next()) << 32n) | BigInt(this.next()));
  }

  chance(probability: number) {
    return this.next() < probability * 2 ** 32;
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)];
  }

  /** Calls one of the functions. */
  choose<T>(...options: (() => T)[]): T {
    return this.pick(options)();
  }
}
