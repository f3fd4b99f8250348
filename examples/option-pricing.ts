/**
 * Prices Asian call options, which pay on a share's average price over a year, by Monte Carlo.
 * The geometric average has a closed form to check against. The arithmetic one has none.
 * Usage: option-pricing.ts [MILLIONS_OF_PATHS] [PLOT.png]
 */
import { type Context, createContext } from "weftcl";
import { type DeviceArray, fromBuffer, full } from "weftcl/array";
import { Philox } from "weftcl/random";
import { type Box, type Color, drawScale, fillBox, type Scale } from "./support/axes.js";
import { type Picture, writePng } from "./support/png.js";
import { showProgress } from "./support/progress.js";

const SPOT = 100;
const RATE = 0.05;
const VOLATILITY = 0.5;
const MONTHS = 12;
const DRIFT = RATE - VOLATILITY ** 2 / 2;
const DISCOUNT = Math.exp(-RATE);

const STRIKES = [60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160];
const BATCH_PATHS = 1_000_000;
/** In standard errors. Chance alone goes past it less than once in 100,000 runs. */
const TOLERANCE = 5;

const PLOT: Box = { left: 90, top: 24, width: 800, height: 480 };
const STRIKE_SCALE: Scale = { from: 55, to: 165, unit: "$" };
const PRICE_SCALE: Scale = { from: 0, to: 45, unit: "$" };

interface Quote {
  strike: number;
  geometric: number;
  standardError: number;
  arithmetic: number;
}

try {
  await main(...process.argv.slice(2));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

async function main(millions = "10", path = "option-prices.png"): Promise<void> {
  if (!/\.png$/i.test(path)) throw new Error(`the plot's name must end in .png, unlike ${path}`);
  const batches = Math.ceil((Number(millions) * 1e6) / BATCH_PATHS);
  if (!(batches > 0 && Number.isFinite(batches))) {
    throw new Error(`the millions of paths must be a positive number, not ${millions}`);
  }
  using context = await createContext();
  const started = performance.now();
  const quotes = await simulate(context, batches);
  const seconds = ((performance.now() - started) / 1000).toFixed(2);

  console.log(`${batches * BATCH_PATHS} paths in ${seconds} s on ${context.device.name}`);
  console.log("strike  closed form  geometric  std. error  arithmetic");
  for (const { strike, geometric, standardError, arithmetic } of quotes) {
    const exact = closedForm(strike);
    const prices = [exact, geometric, standardError, arithmetic].map((price) => price.toFixed(4));
    console.log(`${String(strike).padStart(6)}${prices.map((text) => text.padStart(12)).join("")}`);
    if (!(Math.abs(geometric - exact) <= TOLERANCE * standardError)) {
      throw new Error(`the price at strike ${strike} disagrees with the closed form`);
    }
  }
  writePng(path, plot(quotes));
  console.log(`Wrote ${path}: price by strike. The line is the closed form, blue squares are`);
  console.log("the simulated geometric prices, and orange ones the arithmetic.");
}

async function simulate(context: Context, batches: number): Promise<Quote[]> {
  const generator = new Philox(context, { seed: 2024 });
  const shocks = Array.from({ length: MONTHS }, () =>
    context.createBuffer(Float32Array, BATCH_PATHS),
  );
  const sums = STRIKES.map((strike) => ({ strike, geometric: 0, squares: 0, arithmetic: 0 }));
  const report = showProgress("Simulating", batches);
  for (let batch = 1; batch <= batches; batch++) {
    for (const shock of shocks) await generator.normal(shock);
    const means = averagePrices(context, shocks.map(fromBuffer));
    using geometric = await means.geometric.compute();
    using arithmetic = await means.arithmetic.compute();
    for (const sum of sums) {
      const payoff = geometric.sub(sum.strike).maximum(0);
      sum.geometric += await payoff.sum();
      sum.squares += await payoff.mul(payoff).sum();
      sum.arithmetic += await arithmetic.sub(sum.strike).maximum(0).sum();
    }
    report(batch);
  }

  const paths = batches * BATCH_PATHS;
  return sums.map(({ strike, geometric, squares, arithmetic }) => ({
    strike,
    geometric: (DISCOUNT * geometric) / paths,
    standardError: DISCOUNT * Math.sqrt((squares / paths - (geometric / paths) ** 2) / paths),
    arithmetic: (DISCOUNT * arithmetic) / paths,
  }));
}

/** Nothing is computed here: all twelve months fuse into one kernel for each average. */
function averagePrices(
  context: Context,
  shocks: DeviceArray<Float32Array>[],
): Record<"geometric" | "arithmetic", DeviceArray<Float32Array>> {
  const zeros = full(context, Float32Array, BATCH_PATHS, 0);
  let [growth, growths, factors] = [zeros, zeros, zeros];
  for (const shock of shocks) {
    growth = growth.add(shock.mul(VOLATILITY / Math.sqrt(MONTHS))).add(DRIFT / MONTHS);
    growths = growths.add(growth);
    factors = factors.add(growth.exp());
  }
  return { geometric: growths.div(MONTHS).exp().mul(SPOT), arithmetic: factors.mul(SPOT / MONTHS) };
}

/** The logarithm of the geometric average is normal, so Black's formula holds for it. */
function closedForm(strike: number): number {
  const mean = Math.log(SPOT) + (DRIFT * (MONTHS + 1)) / (2 * MONTHS);
  const deviation = (VOLATILITY * Math.sqrt(((MONTHS + 1) * (2 * MONTHS + 1)) / 6)) / MONTHS;
  const margin = (mean - Math.log(strike)) / deviation;
  const forward = Math.exp(mean + deviation ** 2 / 2);
  return DISCOUNT * (forward * normalBelow(margin + deviation) - strike * normalBelow(margin));
}

/** The normal distribution function, by its series in x, x^3 / 3, x^5 / 15 and so on. */
function normalBelow(x: number): number {
  let sum = 0;
  for (let term = x, odd = 3; sum + term !== sum; term *= (x * x) / odd, odd += 2) sum += term;
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

function plot(quotes: Quote[]): Picture {
  const [width, height] = [PLOT.left + PLOT.width + 30, PLOT.top + PLOT.height + 40];
  const picture = { width, height, data: new Uint8Array(4 * width * height).fill(255) };
  fillBox(picture, PLOT, [243, 244, 247]);
  drawScale(picture, PLOT, "bottom", STRIKE_SCALE);
  drawScale(picture, PLOT, "left", PRICE_SCALE);

  const share = (value: number, { from, to }: Scale): number => (value - from) / (to - from);
  const mark = (strike: number, price: number, size: number, color: Color): void => {
    const left = Math.round(PLOT.left + share(strike, STRIKE_SCALE) * PLOT.width - size / 2);
    const top = Math.round(PLOT.top + (1 - share(price, PRICE_SCALE)) * PLOT.height - size / 2);
    fillBox(picture, { left, top, width: size, height: size }, color);
  };
  for (let strike = STRIKE_SCALE.from; strike < STRIKE_SCALE.to; strike += 0.05) {
    mark(strike, closedForm(strike), 2, [60, 60, 70]);
  }
  for (const { strike, geometric, arithmetic } of quotes) {
    mark(strike, geometric, 10, [30, 100, 210]);
    mark(strike, arithmetic, 10, [235, 125, 20]);
  }
  return picture;
}
