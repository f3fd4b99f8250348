/**
 * A gather of 32-bit words whose indices mostly rise by less than one for each lane, as when a picture
 * is enlarged. Each register's words then lie in one register's worth of memory, to load and permute.
 */
import type { CpuTarget } from "../cpu/target.js";
import type { IndexedAddress } from "./lane-by-lane.js";
import { permuteRegister } from "./permute.js";
import { type FunctionText, type Val, zero } from "./text.js";

/** The smallest there is. What shares a page with a valid word can be read. */
const PAGE_BYTES = 4096;

/** All lanes are on, and the base is a scalar. `otherwise` loads from any addresses. */
export function loadFromWindows(
  text: FunctionText,
  { registerBytes }: CpuTarget,
  element: string,
  { base, index, scale }: IndexedAddress,
  otherwise: () => Val[],
): Val[] {
  const length = Math.min(registerBytes / 4, index.length);
  const windows = text.split(index, length).map((indices) => {
    const first = text.extract(indices, 0);
    const picks = text.binary("sub", indices, text.splat(first, length));
    return { start: text.indexed(base, first, scale), picks };
  });
  const either = (a: Val, b: Val): Val => text.binary("or", a, b);
  const isPast = text.compare("icmp uge", windows.map(({ picks }) => picks).reduce(either), length);
  const strays = text.call(`llvm.vector.reduce.or.${isPast.suffix}`, zero("i1", 0), [isPast]);
  const pageChanges = windows.map(({ start }) => {
    const bits = text.cast("ptrtoint", start, "i32");
    return text.binary("xor", bits, text.binary("add", bits, 4 * length - 1));
  });
  const leavesPage = text.compare("icmp uge", pageChanges.reduce(either), PAGE_BYTES);
  const fits = text.binary("xor", either(strays, leavesPage), 1);
  const permuted = (): Val[] => {
    const parts = windows.map(({ start, picks }) =>
      permuteRegister(text, text.load(element, length, start), picks),
    );
    return [text.concat(parts)];
  };
  return text.either(fits, permuted, otherwise);
}
