/** The clock and the event loop in a browser, for a page and its Workers alike. */

const tasks: (() => void)[] = [];
let channel: MessageChannel | undefined;

export const browserTiming = {
  now: (): number => performance.timeOrigin + performance.now(),
  /** A timer would wait 4 ms, and promises would never let the page draw. */
  defer(task: () => void): void {
    if (!channel) {
      channel = new MessageChannel();
      channel.port1.onmessage = (): void => tasks.shift()?.();
    }
    tasks.push(task);
    channel.port2.postMessage(undefined);
  },
};
