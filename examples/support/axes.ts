/** Scales with ticks and labels, drawn into a picture. */
import type { Picture } from "./png.js";

export type Color = readonly number[];

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Scale {
  from: number;
  to: number;
  unit: string;
}

const INK: Color = [30, 30, 30];
const TICK_LENGTH = 6;
const GAP = 5;

/** Seven rows of five dots, each row a digit in base 32. These are all that the labels need. */
const GLYPHS: Record<string, string> = {
  0: "ehhhhhe",
  1: "4c4444e",
  2: "eh1248v",
  3: "eh161he",
  4: "26aiv22",
  5: "vgu11he",
  6: "68guhhe",
  7: "v124888",
  8: "ehhehhe",
  9: "ehhf12c",
  ".": "00000cc",
  "-": "000e000",
  " ": "0000000",
  $: "4fke5u4",
  B: "uhhuhhu",
  H: "hhhvhhh",
  d: "11fhhhf",
  i: "40c444e",
  k: "ggikoki",
  m: "00qllll",
  n: "00uhhhh",
  s: "00fge1u",
  z: "00v248v",
};
const DOT = 2;
const ADVANCE = 6 * DOT;
const TEXT_HEIGHT = 7 * DOT;

export function fillBox(picture: Picture, { left, top, width, height }: Box, color: Color): void {
  for (let y = top; y < top + height; y++) {
    for (let x = left; x < left + width; x++) picture.data.set(color, 4 * (y * picture.width + x));
  }
}

/** Along one side of the box, outside it. Values grow rightwards and upwards. */
export function drawScale(
  picture: Picture,
  box: Box,
  side: "bottom" | "left" | "right",
  scale: Scale,
): void {
  const { left, top, width, height } = box;
  for (const value of ticks(scale)) {
    const share = (value - scale.from) / (scale.to - scale.from);
    const label = `${value} ${scale.unit}`;
    const labelWidth = label.length * ADVANCE;
    if (side === "bottom") {
      const x = left + Math.round(share * (width - 1));
      fillBox(picture, { left: x, top: top + height, width: 1, height: TICK_LENGTH }, INK);
      drawText(picture, label, x - labelWidth / 2, top + height + TICK_LENGTH + GAP);
    } else {
      const x = side === "left" ? left - TICK_LENGTH : left + width;
      const y = top + Math.round((1 - share) * (height - 1));
      fillBox(picture, { left: x, top: y, width: TICK_LENGTH, height: 1 }, INK);
      const start = side === "left" ? x - GAP - labelWidth : x + TICK_LENGTH + GAP;
      drawText(picture, label, start, y - TEXT_HEIGHT / 2);
    }
  }
}

/** Up to eleven round values. */
function ticks({ from, to }: Scale): number[] {
  const least = (to - from) / 10;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
  const values: number[] = [];
  for (let count = Math.ceil(from / step); count * step <= to; count++) {
    values.push(Number((count * step).toPrecision(6)));
  }
  return values;
}

function drawText(picture: Picture, text: string, left: number, top: number): void {
  for (const [place, character] of [...text].entries()) {
    for (const [row, digit] of [...GLYPHS[character]].entries()) {
      const dots = Number.parseInt(digit, 32).toString(2).padStart(5, "0");
      for (const [column, dot] of [...dots].entries()) {
        const corner = { left: left + place * ADVANCE + column * DOT, top: top + row * DOT };
        if (dot === "1") fillBox(picture, { ...corner, width: DOT, height: DOT }, INK);
      }
    }
  }
}
