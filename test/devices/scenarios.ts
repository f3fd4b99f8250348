/** What process.test.ts runs in processes of their own. Each prints one line. */
import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { launch, openTestDevice, outcomeOf, until } from "./support.js";

const { device, generated, load, run, words } = openTestDevice(
  process.env as Record<string, string>,
);
const say = (text: unknown) => (parentPort ? parentPort.postMessage(text) : console.log(text));
const inWorker = (scenario: string) =>
  new Worker(new URL(import.meta.url), { workerData: scenario });

const scenarios: Record<string, () => unknown> = {
  async compute() {
    const { memory, values } = words(100);
    const mix = load("mix", { identity: process.env.IDENTITY });
    run(launch(mix, 100, memory, 1));
    await outcomeOf(device.createStream(), launch(mix, 100, memory, 2));
    const stray = run(launch(load("stray"), 1)).error?.message.includes("getpid");
    const made = generated.filter((name) => name.startsWith("mix")).length;
    say(`${values[99]} stray=${stray} generated=${made} ${device.description.backend}`);
  },
  /** Only the pending launch holds the event loop open. */
  pending() {
    const { memory, values } = words(2);
    device.createStream().submit(launch(load("gate"), 1, memory), () => say("reported"));
    setTimeout(() => Atomics.store(values, 1, 1n), 50).unref();
  },
  /** The threads are still about when Node frees its heap. */
  endAfterLaunch() {
    const empty = load("empty");
    say("ending");
    process.on("exit", () => {
      for (let i = 0; i < 50; i++) run(launch(empty, 100_000));
    });
  },
  async throwWhileRunning() {
    const { memory, values } = words(2);
    device.createStream().submit(launch(load("gate"), 9, memory), () => {});
    await until(() => values[0] > 0);
    throw new Error("uncaught");
  },
  exitAtOnce() {
    say("exiting");
    process.exit();
  },
  exitWhileCompiling() {
    for (let size = 1; size < 9; size++) {
      device.createStream().submit(launch(load("mix"), 1, undefined, 0, size), () => {});
    }
    scenarios.exitAtOnce();
  },
  async exitWhileRunning() {
    const { memory, values } = words(2);
    device.createStream().submit(launch(load("gate"), 9, memory), () => {});
    await until(() => values[0] > 0);
    scenarios.exitAtOnce();
  },
  async endless() {
    const submission = device.createStream().submit(launch(load("empty"), 2 ** 52), () => {});
    await until(() => submission.hasStarted());
    say("started");
  },
  async workers() {
    const messages = [inWorker("compute"), inWorker("compute")].map((w) => once(w, "message"));
    say((await Promise.all(messages)).map(([text]) => text.slice(0, 2)).join(" "));
  },
  async terminateWorker() {
    const worker = inWorker("endless");
    await once(worker, "message");
    await worker.terminate();
    say("terminated");
  },
};

await scenarios[isMainThread ? process.argv[2] : workerData]();
