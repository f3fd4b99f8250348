/** Progress of a long run, on standard error. A short run shows nothing. */

const BAR_WIDTH = 30;
/** A terminal's line is redrawn. A log gets a new line each time, and so gets fewer. */
const INTERVAL_MILLISECONDS = process.stderr.isTTY ? 200 : 2000;

/** Gives a function to call with how much of `total` is done. Reaching it clears the bar. */
export function showProgress(label: string, total: number): (done: number) => void {
  const { stderr } = process;
  const started = performance.now();
  let lastShown = started;
  return (done) => {
    const now = performance.now();
    if (done >= total) {
      if (stderr.isTTY) stderr.write("\r\x1b[K");
      return;
    }
    if (done <= 0 || now - lastShown < INTERVAL_MILLISECONDS) return;
    lastShown = now;
    const share = done / total;
    const bar = "#".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, ".");
    const secondsLeft = Math.ceil(((now - started) * (1 / share - 1)) / 1000);
    const line = `${label} [${bar}] ${Math.floor(share * 100)}%, ${secondsLeft} s left`;
    stderr.write(stderr.isTTY ? `\r${line}\x1b[K` : `${line}\n`);
  };
}
