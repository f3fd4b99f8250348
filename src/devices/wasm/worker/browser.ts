/** A Worker's script in a browser. `npm run embed` turns it into text. */
import { browserTiming } from "../browser-timing.js";
import { createReceiver } from "./receiver.js";

const receive = createReceiver({
  ...browserTiming,
  post: (reply, transfer) => self.postMessage(reply, { transfer }),
});

/** A Worker with a name holds the lock of that name for life, so its starter can see it end. */
const isReady = new Promise<void>((ready) => {
  if (self.name === "") return ready();
  const holdForEver = (): Promise<never> => new Promise(() => ready());
  navigator.locks.request(self.name, holdForEver).catch(() => ready());
});

self.onmessage = ({ data }): void => {
  isReady.then(() => receive(data)).catch(reportError);
};
