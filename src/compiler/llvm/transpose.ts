/**
 * Moves records of four 32-bit fields, such as a `float4`, between memory and one vector for each
 * field. Each 128 bits of a register are transposed by themselves, in eight shuffles for four
 * registers; loads and stores of 128 bits do the rest.
 */
import { type FunctionText, range, type Val } from "./text.js";

export const QUAD = 4;

/** Applies one pattern to each 128 bits of two vectors. Picks from 4 up are in `b`. */
function shuffleQuads(text: FunctionText, a: Val, b: Val, pattern: number[]): Val {
  const picks = range(a.length / QUAD).flatMap((quad) =>
    pattern.map((pick) => QUAD * quad + (pick < QUAD ? pick : a.length + pick - QUAD)),
  );
  return text.shuffle(a, picks, b);
}

function transposeQuads(text: FunctionText, [a, b, c, d]: Val[]): Val[] {
  return [
    [0, 4, 1, 5],
    [2, 6, 3, 7],
  ].flatMap((pattern) => {
    const [first, second] = [shuffleQuads(text, a, b, pattern), shuffleQuads(text, c, d, pattern)];
    return [
      shuffleQuads(text, first, second, [0, 1, 4, 5]),
      shuffleQuads(text, first, second, [2, 3, 6, 7]),
    ];
  });
}

/** Gives the four fields of the records at these addresses, whose count is a multiple of four. */
export function loadQuads(text: FunctionText, element: string, addresses: Val[]): Val[] {
  const rows = range(QUAD).map((row) => {
    const own = addresses.filter((_, lane) => lane % QUAD === row);
    return text.concat(own.map((address) => text.load(element, QUAD, address)));
  });
  return transposeQuads(text, rows);
}

/** Gives each lane's record. */
export function quadsOfLanes(text: FunctionText, fields: Val[]): Val[] {
  const rows = transposeQuads(text, fields).map((row) => text.split(row, QUAD));
  return range(fields[0].length).map((lane) => rows[lane % QUAD][Math.floor(lane / QUAD)]);
}
