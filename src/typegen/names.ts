/** Names in a generated module. OpenCL C allows many that TypeScript does not. */
import { SCALAR_ARRAYS } from "../api/arrays.js";

/** The words that cannot name both a type and a constant, and the names that the module uses. */
const RESERVED = `
  abstract any arguments as asserts async await bigint boolean catch class debugger declare delete
  eval export extends false finally function globalThis implements import in infer instanceof
  interface intrinsic is keyof let namespace never new null number object of out package private
  protected public readonly require satisfies string super symbol this throw true try type typeof
  undefined unique unknown using var with yield
  Kernels Record Uint8ClampedArray program weftcl`;

export class Names {
  private readonly taken = new Set([
    ...RESERVED.trim().split(/\s+/),
    ...Object.values(SCALAR_ARRAYS).map((type) => type.name),
  ]);

  /** The name, with `_` or `_2` after it if it is reserved or was given out before. */
  claim(wanted: string): string {
    let name = wanted;
    for (let count = 1; this.taken.has(name); count++) {
      name = count === 1 ? `${wanted}_` : `${wanted}_${count}`;
    }
    this.taken.add(name);
    return name;
  }
}

/** `find_peaks` gives `FindPeaks`. */
export function capitalized(name: string): string {
  return name.replace(/(?:^|_)(\p{L})/gu, (_, letter: string) => letter.toUpperCase());
}
