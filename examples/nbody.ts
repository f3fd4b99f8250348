/**
 * Two galaxies pass each other and draw out tidal tails.
 * Usage: nbody.ts [PICTURE.png] [BODIES] [PLATFORM]
 *
 * After a change to the kernels: weftcl build nbody.cl --emit types --out nbody.cl.ts
 */
import { createContext } from "weftcl";
import nbody, { Body, type Physics } from "./nbody.cl.js";
import { type Picture, writePng } from "./support/png.js";
import { showProgress } from "./support/progress.js";

const STEPS = 400;
const PHYSICS: Physics = { timeStep: 0.02, softening: 0.1 };
const CORE_MASS = 1;
const DISC_MASS = 0.03;
const MAX_ENERGY_DRIFT = 0.01;

const [WIDTH, HEIGHT] = [1000, 700];
const PIXELS_PER_UNIT = 90;
const COLORS = [
  [1, 0.55, 0.25],
  [0.3, 0.6, 1],
];

const [path = "nbody.png", countText = "6000", platform] = process.argv.slice(2);
const count = Number(countText);
if (!Number.isInteger(count) || count < 4) {
  console.error(`BODIES must be an integer of at least 4, not ${countText}`);
  process.exit(1);
}
const start = [...galaxy(0, Math.ceil(count / 2)), ...galaxy(1, Math.floor(count / 2))];

using context = await createContext({ platform });
const program = await context.build(nbody);
const drift = program.kernel("drift");
const kick = program.kernel("kick");
const bodies = context.createBuffer(Body, start);

const report = showProgress("n-body", STEPS);
const started = performance.now();
for (let step = 1; step <= STEPS; step++) {
  drift.run({ bodies, physics: PHYSICS }, { global: count });
  kick.run({ bodies, count, physics: PHYSICS }, { global: count });
  await drift.run({ bodies, physics: PHYSICS }, { global: count });
  report(step);
}
const seconds = (performance.now() - started) / 1000;
const end = await bodies.read();
writePng(path, draw(end));

const energyDrift = Math.abs(energy(end) / energy(start) - 1);
const pairsPerSecond = (count * count * STEPS) / seconds;
console.log(`${count} bodies, ${STEPS} steps on ${context.device.name}`);
console.log(`  result  ${path}`);
console.log(`  check   the total energy changed by ${energyDrift.toExponential(1)} of itself`);
console.log(
  `  speed   ${seconds.toFixed(1)} s, ${(pairsPerSecond / 1e9).toFixed(2)} billion pairs/s`,
);
if (!(energyDrift <= MAX_ENERGY_DRIFT)) throw new Error("energy was not conserved");

/** A heavy core, and a disc of stars on circular orbits. The second galaxy's disc is tilted. */
function galaxy(index: number, size: number): Body[] {
  const side = index === 0 ? -1 : 1;
  const tilt = 0.6 * index;
  const place = (radius: number, angle: number, mass: number): Body => {
    const speed = radius * Math.sqrt(CORE_MASS / Math.hypot(radius, PHYSICS.softening) ** 3);
    const [x, y] = [radius * Math.cos(angle), radius * Math.sin(angle)];
    const [vx, vy] = [-speed * Math.sin(angle), speed * Math.cos(angle)];
    return {
      position: [x + 2.5 * side, y * Math.cos(tilt) + 1.35 * side, y * Math.sin(tilt)],
      velocity: [vx - 0.42 * side, vy * Math.cos(tilt), vy * Math.sin(tilt)],
      mass,
      galaxy: index,
    };
  };
  // The golden angle spreads the stars evenly, with no random numbers.
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  const stars = Array.from({ length: size - 1 }, (_, star) =>
    place(0.03 + (0.97 * star) / size, star * goldenAngle, DISC_MASS / (size - 1)),
  );
  return [place(0, 0, CORE_MASS), ...stars];
}

/** Kinetic and potential, in double precision. */
function energy(all: Body[]): number {
  let total = 0;
  for (const [index, { position, velocity, mass }] of all.entries()) {
    total += 0.5 * mass * Math.hypot(...velocity) ** 2;
    for (let other = 0; other < index; other++) {
      let squared = PHYSICS.softening ** 2;
      for (let axis = 0; axis < 3; axis++)
        squared += (all[other].position[axis] - position[axis]) ** 2;
      total -= (mass * all[other].mass) / Math.sqrt(squared);
    }
  }
  return total;
}

/** Each body adds a small glow, seen from above. */
function draw(all: Body[]): Picture {
  const light = new Float32Array(4 * WIDTH * HEIGHT);
  for (const { position, galaxy } of all) {
    const x = WIDTH / 2 + PIXELS_PER_UNIT * position[0];
    const y = HEIGHT / 2 - PIXELS_PER_UNIT * position[1];
    addGlow(light, x, y, COLORS[galaxy]);
  }
  const shade = (value: number, index: number): number =>
    index % 4 === 3 ? 255 : 255 * Math.sqrt(1 - Math.exp(-value));
  return { width: WIDTH, height: HEIGHT, data: Uint8Array.from(light, shade) };
}

function addGlow(light: Float32Array, x: number, y: number, color: number[]): void {
  const reach = 6;
  for (let row = Math.max(0, Math.ceil(y - reach)); row < Math.min(HEIGHT, y + reach); row++) {
    for (
      let column = Math.max(0, Math.ceil(x - reach));
      column < Math.min(WIDTH, x + reach);
      column++
    ) {
      const squared = (column - x) ** 2 + (row - y) ** 2;
      const strength = 0.5 * Math.exp(-squared) + 0.015 * Math.exp(-squared / 10);
      for (const [channel, share] of color.entries()) {
        light[4 * (row * WIDTH + column) + channel] += strength * share;
      }
    }
  }
}
