/** Stretches of addresses, and finding the one that an address is in. */

export interface Span {
  readonly start: number;
  readonly byteLength: number;
}

/** Spans that do not overlap, in the order of their addresses. */
export class SpanSet<Item extends Span = Span> {
  private readonly spans: Item[] = [];

  get all(): readonly Item[] {
    return this.spans;
  }

  add(span: Item): void {
    this.spans.splice(this.countUpTo(span.start), 0, span);
  }

  remove(span: Item): void {
    this.spans.splice(this.countUpTo(span.start) - 1, 1);
  }

  holding(start: number, byteLength: number): Item | undefined {
    const span = this.spans[this.countUpTo(start) - 1];
    return span && start + byteLength <= span.start + span.byteLength ? span : undefined;
  }

  private countUpTo(address: number): number {
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.spans[middle].start <= address) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
