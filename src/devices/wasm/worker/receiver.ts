/** What a Worker does with its messages. The first tells whether it is in a pool or alone. */
import type { CodeMessage, Request, WorkerPort } from "../messages.js";
import { LoneThread } from "./lone-thread.js";
import { PoolThread } from "./pool-thread.js";

export function createReceiver(port: WorkerPort): (request: Request) => void {
  let pooled: PoolThread | undefined;
  let lone: LoneThread | undefined;
  return (request) => {
    if (request.kind === "join") {
      pooled = new PoolThread(request, port);
      pooled.serve();
    } else if (pooled) {
      pooled.receive(request as CodeMessage);
    } else {
      lone ??= new LoneThread(port);
      lone.receive(request);
    }
  };
}
