/**
 * Draws the Mandelbrot set with a kernel that enqueues its own further work, and again pixel by pixel.
 * Usage: mandelbrot-tiles.ts [RESULT.png] [SIDE]
 */
import { readFileSync } from "node:fs";
import { type ClEvent, createContext } from "weftcl";
import { writePng } from "./support/png.js";

/** As `GROUP` in the kernel. */
const GROUP = 64;
const FIRST_TILE_SIDE = 256;
const MAX_SIDE = 8192;
const DWELL_LIMIT = 2048;

try {
  await main(...process.argv.slice(2));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

async function main(path = "mandelbrot.png", sideText = "2048"): Promise<void> {
  if (!/\.png$/i.test(path)) throw new Error(`the result's name must end in .png, unlike ${path}`);
  const side = Number(sideText);
  const tiles = side / FIRST_TILE_SIDE;
  if (!Number.isInteger(tiles) || tiles < 1 || side > MAX_SIDE) {
    const wanted = `a multiple of ${FIRST_TILE_SIDE} up to ${MAX_SIDE}`;
    throw new Error(`the side must be ${wanted}, not ${sideText}`);
  }
  using context = await createContext({ device: "cpu", profiling: true });
  const source = readFileSync(new URL("mandelbrot-tiles.cl", import.meta.url), "utf8");
  const program = await context.build(source, { options: "-cl-std=CL3.0" });
  const view = { left: -1.75, top: 1.2, step: 2.4 / side, side, limit: DWELL_LIMIT };

  const dwells = new Int32Array(side * side).fill(-1);
  const tally = new Int32Array(4);
  const adaptiveTime = await timeSecondRun(() =>
    program
      .kernel("adaptive")
      .run({ dwells, tally: tally.fill(0), view }, { global: [tiles * GROUP, tiles] }),
  );
  const [filled, split, computed, refused] = tally;
  if (refused > 0) throw new Error(`the device queue refused ${refused} commands`);
  console.log(
    `Adaptive: ${adaptiveTime}. Tiles: ${split} split, ${filled} filled, ${computed} computed`,
  );

  const exact = new Int32Array(side * side);
  const plainTime = await timeSecondRun(() =>
    program.kernel("plain").run({ dwells: exact, view }, { global: [side, side] }),
  );
  // A filament thinner than a pixel can slip between those of a border.
  const missed = dwells.filter((dwell, index) => dwell !== exact[index]).length;
  console.log(`Plain: ${plainTime}. ${missed} of ${dwells.length} pixels differ`);

  writePng(path, { width: side, height: side, data: paint(dwells) });
  console.log(`Wrote ${path}`);
}

/** The first run also compiles. */
async function timeSecondRun(launch: () => ClEvent): Promise<string> {
  await launch();
  const { milliseconds } = await launch().profile();
  return `${milliseconds.toFixed(0)} ms`;
}

function paint(dwells: Int32Array): Uint8Array {
  const data = new Uint8Array(4 * dwells.length);
  for (const [index, dwell] of dwells.entries()) {
    const glow = dwell < DWELL_LIMIT ? Math.min(Math.log2(dwell + 1) / 8, 1) : 0;
    data.set([255 * glow ** 2, 240 * glow ** 1.5, 200 * Math.sqrt(glow), 255], 4 * index);
  }
  return data;
}
