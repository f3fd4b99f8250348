/** The memory of one computation, from its call until its promise settles. */
import type { Context, DeviceBuffer } from "../../index.js";
import { checkUsable } from "../checks.js";
import type { ElementType } from "./element-types.js";
import { type Expression, evaluationOrder, type Stored } from "./expression.js";

export class Job {
  readonly #temporaries = new Set<DeviceBuffer>();
  readonly #held = new Map<Stored, DeviceBuffer>();

  /** Whatever `work` allocates and does not `keep` is released at the end. */
  static async run<Result>(context: Context, work: (job: Job) => Promise<Result>): Promise<Result> {
    const job = new Job(context);
    try {
      return await work(job);
    } finally {
      for (const buffer of [...job.#temporaries, ...job.#held.values()]) buffer.release();
    }
  }

  private constructor(readonly context: Context) {}

  get isOnCpu(): boolean {
    return this.context.device.type === "cpu";
  }

  /** Takes a share in an expression's buffers, so that their owners may release them at once. */
  hold(what: string, expression: Expression): void {
    for (const node of evaluationOrder(expression)) {
      if (node.kind !== "stored" || this.#held.has(node)) continue;
      const subject = node === expression ? what : `an operand of ${what}`;
      checkUsable(subject, node.buffer, this.context);
      this.#held.set(node, node.buffer.as(node.type.array));
    }
  }

  bufferOf(node: Stored): DeviceBuffer {
    return this.#held.get(node) ?? node.buffer;
  }

  allocate(type: ElementType, length: number): DeviceBuffer {
    const buffer = this.context.createBuffer(type.array, length);
    this.#temporaries.add(buffer);
    return buffer;
  }

  keep(buffer: DeviceBuffer): DeviceBuffer {
    this.#temporaries.delete(buffer);
    return buffer;
  }
}
