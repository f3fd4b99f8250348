/** The host's OpenGL as the runtime needs it. Each request is a job on the lane of transfers. */
import { viewAt } from "../../devices/cpu/native.js";
import { CL_OUT_OF_HOST_MEMORY, ClError } from "../../driver/index.js";
import type { GlContextName, GlFacts, GlHost, GlLink } from "../../runtime/gl/host.js";
import { invalidShareGroup } from "../../runtime/gl/properties.js";
import {
  GL_BINDING_EGL,
  GL_BINDING_GLX,
  GL_FACT_FIELDS,
  GL_FAILURE_BYTES,
  GL_OPERATION_CHECK,
  GL_OPERATION_DESCRIBE,
  GL_OPERATION_OPEN,
  GL_OPERATION_READ,
  GL_OPERATION_WRITE,
  GL_REQUEST_FIELDS,
} from "../gl-protocol.js";
import { JOB_GL } from "../protocol.js";
import type { Word } from "./host.js";
import type { Relay } from "./relay-device.js";

type Field = (typeof GL_REQUEST_FIELDS)[number];
type Request = Partial<Record<Field, Word>>;

interface Answer {
  fields: Record<Field, number>;
  failure?: string;
}

const FAILURE_AT = 8 * GL_REQUEST_FIELDS.length;
const REQUEST_BYTES = FAILURE_AT + GL_FAILURE_BYTES;

/** A request's place in the heap. Those that are free are kept, since making a view is slow. */
interface Slot {
  address: bigint;
  bytes: Buffer;
}

function writeRequest({ bytes }: Slot, request: Request): void {
  for (const [index, field] of GL_REQUEST_FIELDS.entries()) {
    bytes.writeBigInt64LE(BigInt.asIntN(64, BigInt(request[field] ?? 0)), 8 * index);
  }
  bytes[FAILURE_AT] = 0;
}

function readAnswer({ bytes }: Slot): Answer {
  const fields = GL_REQUEST_FIELDS.map((field, at) => [
    field,
    Number(bytes.readBigInt64LE(8 * at)),
  ]);
  const failure = bytes.toString("utf8", FAILURE_AT, bytes.indexOf(0, FAILURE_AT));
  return { fields: Object.fromEntries(fields), failure: failure || undefined };
}

function factsIn({ fields }: Answer): GlFacts {
  const facts = GL_FACT_FIELDS.map((field) => [field, fields[field]]);
  return Object.fromEntries(facts);
}

export class HostGl implements GlHost {
  private readonly freeSlots: Slot[] = [];
  private unanswered = 0;

  constructor(
    private readonly relay: Relay,
    /** Has the host call a function, within the call that causes it if it can. */
    private readonly callBack: (pointer: bigint, argument: Word) => void,
  ) {}

  /** Takes in an answer, and tells whether there was one. No device may be busy that would. */
  poll(): boolean {
    return this.unanswered > 0 && this.relay.transfers.poll();
  }

  check(name: GlContextName): void {
    this.askOfContext(GL_OPERATION_CHECK, name);
  }

  connect(name: GlContextName): GlLink {
    const { link, isEs, closer } = this.askOfContext(GL_OPERATION_OPEN, name).fields;
    return {
      isEs: isEs !== 0,
      describe: (reference) => {
        const answer = this.ask({ operation: GL_OPERATION_DESCRIBE, link, ...reference });
        return answer.failure ? undefined : factsIn(answer);
      },
      copy: (direction, store, address, done) => {
        const operation = direction === "read" ? GL_OPERATION_READ : GL_OPERATION_WRITE;
        this.post({ operation, link, ...store, address }, ({ failure }) => done(failure));
      },
      // The host may end its own context, or its display, as soon as it has released ours.
      close: () => this.callBack(BigInt(closer), link),
    };
  }

  private askOfContext(operation: number, name: GlContextName): Answer {
    const binding = name.binding === "egl" ? GL_BINDING_EGL : GL_BINDING_GLX;
    const answer = this.ask({ operation, ...name, binding });
    if (answer.failure) throw invalidShareGroup(answer.failure);
    return answer;
  }

  private ask(request: Request): Answer {
    const answers: Answer[] = [];
    this.post(request, (answer) => answers.push(answer));
    this.relay.runUntil(() => answers.length > 0);
    return answers[0];
  }

  private post(request: Request, onAnswer: (answer: Answer) => void): void {
    const slot = this.freeSlots.pop() ?? this.freshSlot();
    writeRequest(slot, request);
    this.unanswered++;
    const done = (): void => {
      this.unanswered--;
      this.freeSlots.push(slot);
      onAnswer(readAnswer(slot));
    };
    this.relay.transfers.add({ kind: JOB_GL, operands: [slot.address], done });
  }

  private freshSlot(): Slot {
    const address = this.relay.heap.allocate(REQUEST_BYTES);
    if (address === undefined)
      throw new ClError(CL_OUT_OF_HOST_MEMORY, "the shared memory is full");
    return { address, bytes: Buffer.from(viewAt(Number(address), REQUEST_BYTES)) };
  }
}
