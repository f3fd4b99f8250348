/**
 * Splits one job between the CPU and a GPU, each by its speed. Usage: cpu-and-gpu.ts
 *
 * The job starts and ends in the host's memory. A large GPU computes it at once but has to wait for
 * the copies, so it is about as fast as many cores. Where one device is far ahead, a split gains little.
 */
import { createContext, listDevices, type Queue } from "weftcl";
import { bestMilliseconds } from "./timing.js";

const COUNT = 2 ** 23;
const ECCENTRICITY = 0.9;
/** Sub-buffers start at multiples of 128 bytes, and work-groups should be full. */
const GRAIN = 1024;

const SOURCE = `
  // Kepler's equation M = E - e sin E, solved for E by Newton's method.
  kernel void solve(global float *angles, float e) {
    float mean = angles[get_global_id(0)], angle = M_PI_F;
    for (int step = 0; step < 12; step++) {
      angle -= (angle - e * sin(angle) - mean) / (1 - e * cos(angle));
    }
    angles[get_global_id(0)] = angle;
  }`;

// Without a GPU, the CPU gets all of the job.
using context = await createContext({ device: await listDevices({ platform: "WeftCL" }) });
const solve = (await context.build(SOURCE)).kernel("solve");
const queues = context.devices.map((device) => context.createQueue({ device }));
const buffer = context.createBuffer(Float32Array, COUNT);
const means = new Float32Array(COUNT).map((_, index) => (2 * Math.PI * index) / COUNT);
const results = new Float32Array(COUNT);

/** Two devices may write one buffer at once, through sub-buffers that do not overlap. */
function share(queue: Queue, first: number, end: number): () => Promise<unknown> {
  const angles = buffer.subBuffer(first, end - first);
  return async () => {
    angles.write(means.subarray(first, end), { queue });
    solve.run({ angles, e: ECCENTRICITY }, { global: angles.length, queue });
    await angles.read({ into: results.subarray(first, end), queue });
  };
}

const alone: number[] = [];
for (const queue of queues) alone.push(await bestMilliseconds(share(queue, 0, COUNT)));

const totalSpeed = alone.reduce((sum, milliseconds) => sum + 1 / milliseconds, 0);
let first = 0;
const shares = queues.map((queue, index) => {
  const fair = GRAIN * Math.max(1, Math.floor(COUNT / GRAIN / alone[index] / totalSpeed) - 1);
  const start = first;
  first = index === queues.length - 1 ? COUNT : start + fair;
  const percent = ((100 * (first - start)) / COUNT).toFixed(1);
  console.log(`${queue.device.name}: ${alone[index].toFixed(1)} ms alone, takes ${percent}%`);
  return share(queue, start, first);
});
results.fill(Number.NaN);
const together = await bestMilliseconds(() => Promise.all(shares.map((run) => run())));
const gain = Math.min(...alone) / together;
console.log(`Together: ${together.toFixed(1)} ms, ${gain.toFixed(2)} times the fastest alone`);

// A read of the whole buffer fetches each part from the device that computed it.
const gathered = await buffer.read();
for (let index = 0; index < COUNT; index += 97) {
  const angle = results[index];
  const error = Math.abs(angle - ECCENTRICITY * Math.sin(angle) - means[index]);
  if (!(error < 1e-5) || gathered[index] !== angle) throw new Error(`angle ${index} is wrong`);
}
console.log(`A quarter of a period on, the eccentric anomaly is ${results[COUNT / 4].toFixed(4)}`);
