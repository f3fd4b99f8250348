const REPETITIONS = 5;

/** The best of a few runs. The first also makes machine code, so it is rarely the best. */
export async function bestMilliseconds(run: () => Promise<unknown>): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let repetition = 0; repetition < REPETITIONS; repetition++) {
    const start = performance.now();
    await run();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}
