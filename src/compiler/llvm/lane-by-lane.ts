/** Runs scalar code for one active lane after another: the compact form of any lane access. */
import type { Masks } from "./masks.js";
import { type FunctionText, range, typeText, type Val } from "./text.js";

/** The address of each lane, as `LaneAddress` gives it. */
export interface IndexedAddress {
  base: Val;
  index: Val;
  scale: number;
}

export class LaneByLane {
  /** Stack space through which vectors are taken apart and put together. */
  private readonly buffers: Val[] = [];

  constructor(
    private readonly text: FunctionText,
    private readonly masks: Masks,
    private readonly lanes: number,
  ) {}

  /** `body` gets a lane's address and its share of `inputs`, and gives its share of the results. */
  run(
    mask: Val | undefined,
    { base, index, scale }: IndexedAddress,
    inputs: Val[],
    resultElements: string[],
    body: (address: Val, inputs: Val[]) => Val[],
  ): Val[] {
    const { text, lanes } = this;
    const vectors = [base.length > 0 ? text.indexed(base, index, scale) : index, ...inputs];
    for (const [slot, vector] of vectors.entries()) text.store(vector, this.buffer(slot));
    const results = resultElements.map((_, slot) => this.buffer(vectors.length + slot));

    this.masks.forEachActive(mask, lanes, (lane) => {
      const at = (buffer: Val, element: string): Val =>
        text.value("ptr", 0, `getelementptr ${element}, ${buffer}, ${lane}`);
      const [place, ...shares] = vectors.map(({ element }, slot) =>
        text.load(element, 0, at(this.buffer(slot), element)),
      );
      const address = base.length > 0 ? place : text.indexed(base, place, scale);
      for (const [slot, result] of body(address, shares).entries()) {
        text.store(result, at(results[slot], result.element));
      }
    });
    return resultElements.map((element, slot) => {
      const result = text.load(element, lanes, results[slot]);
      return text.value(element, lanes, `freeze ${result}`);
    });
  }

  /** The same without a loop, a mask or results. */
  runUnrolled(
    { base, index, scale }: IndexedAddress,
    inputs: Val[],
    body: (address: Val, inputs: Val[]) => unknown,
  ): void {
    const { text } = this;
    const places = base.length > 0 ? text.indexed(base, index, scale) : index;
    text.store(places, this.buffer(0));
    for (const lane of range(this.lanes)) {
      // A load costs less than taking a lane from a register, which LLVM would make of it.
      const slot = text.offset(this.buffer(0), lane * places.elementBytes);
      const place = text.value(places.element, 0, `load volatile ${places.element}, ${slot}`);
      const shares = inputs.map((input) => text.extract(input, lane));
      body(base.length > 0 ? place : text.indexed(base, place, scale), shares);
    }
  }

  private buffer(slot: number): Val {
    this.buffers[slot] ??= this.text.alloca(typeText("i64", this.lanes), 64);
    return this.buffers[slot];
  }
}
