/**
 * Times a pipeline of write, kernel and read over many chunks, on one queue and on two, where one
 * queue's copies can overlap the other's kernel. Usage: pipeline.ts [PLATFORM]
 */
import { createContext, type Queue } from "../../src/index.js";
import { median } from "../statistics.js";

const CHUNKS = 16;
const CHUNK_LENGTH = 2 ** 22;
/** Makes the kernel about as long as its two copies, on an H100. */
const ROUNDS = 1000;
const SAMPLES = 15;

const SOURCE = `
  kernel void scramble(global uint *words) {
    uint word = words[get_global_id(0)];
    for (int round = 0; round < ${ROUNDS}; round++) word = (word ^ word >> 15) * 0x2c1b3c6d + round;
    words[get_global_id(0)] = word;
  }`;

function scrambled(start: number): number {
  let word = start;
  for (let round = 0; round < ROUNDS; round++) {
    word = Math.imul(word ^ (word >>> 15), 0x2c1b3c6d) + round;
  }
  return word >>> 0;
}

using context = await createContext({ platform: process.argv[2], device: "gpu" });
const scramble = (await context.build(SOURCE)).kernel("scramble");

// A mapped buffer is pinned, so the GPU copies it by itself.
using source = await context.createBuffer(Uint32Array, CHUNKS * CHUNK_LENGTH).map();
using target = await context.createBuffer(Uint32Array, CHUNKS * CHUNK_LENGTH).map();
const [input, output] = [source.array, target.array];
for (let index = 0; index < input.length; index++) input[index] = index;

async function medianMilliseconds(queues: Queue[]): Promise<number> {
  const buffers = queues.map(() => context.createBuffer(Uint32Array, CHUNK_LENGTH));
  const times: number[] = [];
  output.fill(0);
  while (times.length < SAMPLES) {
    const start = performance.now();
    for (let chunk = 0; chunk < CHUNKS; chunk++) {
      const [queue, words] = [queues[chunk % queues.length], buffers[chunk % queues.length]];
      const [first, end] = [chunk * CHUNK_LENGTH, (chunk + 1) * CHUNK_LENGTH];
      words.write(input.subarray(first, end), { queue });
      scramble.run({ words }, { global: CHUNK_LENGTH, queue });
      words.read({ into: output.subarray(first, end), queue });
    }
    await Promise.all(queues.map((queue) => queue.finish()));
    times.push(performance.now() - start);
  }
  for (let index = 0; index < output.length; index += 9973) {
    if (output[index] !== scrambled(index)) throw new Error(`word ${index} is wrong`);
  }
  return median(times);
}

const one = await medianMilliseconds([context.createQueue()]);
const two = await medianMilliseconds([context.createQueue(), context.createQueue()]);
console.log(
  `${context.device.name}: ${one.toFixed(1)} ms on one queue, ${two.toFixed(1)} ms on two, ` +
    `${(one / two).toFixed(2)} times as fast`,
);
