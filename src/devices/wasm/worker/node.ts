/** A Worker's script under Node. `npm run embed` turns it into text. */
import { type MessagePort, parentPort } from "node:worker_threads";
import { nodeTiming } from "../node-timing.js";
import { createReceiver } from "./receiver.js";

const port = parentPort as MessagePort;
port.on(
  "message",
  createReceiver({ ...nodeTiming, post: (reply, transfer) => port.postMessage(reply, transfer) }),
);
