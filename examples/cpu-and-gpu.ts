/** Splits one job between the CPU and a GPU, each by its speed. Usage: cpu-and-gpu.ts */
import { createContext, listDevices } from "weftcl";
import { bestMilliseconds } from "./timing.js";

const COUNT = 2 ** 22;
/** Sub-buffers start at multiples of 128 bytes, and work-groups should be full. */
const GRAIN = 1024;

const SOURCE = `
  // The steps that the Collatz sequence takes from each number to 1.
  kernel void count_steps(global uint *steps, uint first) {
    uint count = 0;
    for (ulong n = first + get_global_id(0); n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
  }`;

// Without a GPU, the CPU gets all of the job.
using context = await createContext({ device: await listDevices({ platform: "WeftCL" }) });
const countSteps = (await context.build(SOURCE)).kernel("count_steps");
const queues = context.devices.map((device) => context.createQueue({ device }));
const steps = context.createBuffer(Uint32Array, COUNT);

const alone: number[] = [];
for (const queue of queues) {
  alone.push(
    await bestMilliseconds(() => countSteps.run({ steps, first: 0 }, { global: COUNT, queue })),
  );
}

// Two devices may write one buffer at once through sub-buffers that do not overlap.
const totalSpeed = alone.reduce((sum, milliseconds) => sum + 1 / milliseconds, 0);
let first = 0;
const shares = queues.map((queue, index) => {
  const fair = GRAIN * Math.max(1, Math.floor(COUNT / GRAIN / alone[index] / totalSpeed) - 1);
  const part = steps.subBuffer(first, index === queues.length - 1 ? undefined : fair);
  const share = { queue, part, first };
  first += part.length;
  return share;
});
const launchAll = () =>
  shares.map(({ queue, part, first }) =>
    countSteps.run({ steps: part, first }, { global: part.length, queue }),
  );
const together = await bestMilliseconds(() => Promise.all(launchAll()));

// The read waits for every device, and fetches each part from where it was computed.
await steps.fill(0);
const results = await steps.read({ after: launchAll() });
for (let n = 0; n < COUNT; n += 997) {
  if (results[n] !== referenceSteps(n)) throw new Error(`the count for ${n} is wrong`);
}

const most = results.reduce((a, b) => Math.max(a, b));
console.log(`Below ${COUNT}, ${results.indexOf(most)} takes the most Collatz steps: ${most}`);
for (const [index, { queue, part }] of shares.entries()) {
  const share = ((100 * part.length) / COUNT).toFixed(1);
  console.log(`  ${queue.device.name}: ${alone[index].toFixed(2)} ms alone, takes ${share}%`);
}
console.log(`  together: ${together.toFixed(2)} ms`);

function referenceSteps(start: number): number {
  let count = 0;
  for (let n = start; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
