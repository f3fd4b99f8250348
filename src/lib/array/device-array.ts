/** Arrays on a device, and the methods that compute: each gives a promise. */
import type { Context, DeviceBuffer, TypedArray } from "../../index.js";
import { checkFlag, checkOptions, checkUsable, invalid, isBuffer, refusal } from "../checks.js";
import { type ElementType, findType, integerOfSize, type Scalar, TYPES } from "./element-types.js";
import { Elementwise, type Mask } from "./elementwise.js";
import { evaluateInto, inMemory } from "./evaluate.js";
import { constant, type Expression, operation, stored } from "./expression.js";
import { filter } from "./filter.js";
import { Job } from "./job.js";
import { castCode } from "./operations.js";
import { checkOperator, type Operator } from "./operators.js";
import { reduce } from "./reduce.js";
import { scan } from "./scan.js";
import { sort } from "./sort.js";

interface Destination<Data extends TypedArray> {
  /** A buffer of the same type and length to hold the result. It may be one of the inputs. */
  into?: DeviceBuffer<Data>;
}

export interface ScanOptions<Data extends TypedArray> extends Destination<Data> {
  /** The default is "sum". */
  operator?: Operator;
  /** Each result leaves out its own element. */
  exclusive?: boolean;
}

export interface SortOptions {
  descending?: boolean;
}

/** No method changes an array. Elementwise ones are put off, and fuse with what follows. */
export class DeviceArray<Data extends TypedArray = TypedArray>
  extends Elementwise<Data>
  implements Disposable
{
  #owned?: DeviceBuffer;

  /**
   * An array that releases its buffer. Without one it is empty, since a buffer cannot be.
   * @internal
   */
  static owning<Data extends TypedArray>(
    context: Context,
    type: ElementType,
    buffer?: DeviceBuffer,
  ): DeviceArray<Data> {
    if (!buffer) return new DeviceArray(context, 0, constant(type, 0));
    const array = new DeviceArray<Data>(context, buffer.length, stored(type, buffer));
    array.#owned = buffer;
    return array;
  }

  /** The memory of an array that has been computed, for kernels of one's own. */
  get buffer(): DeviceBuffer<Data> {
    if (this.expression.kind === "stored") return this.expression.buffer as DeviceBuffer<Data>;
    if (this.length === 0) throw refusal("an empty array has no buffer");
    throw refusal("the array has no buffer yet: use that of 'await array.compute()'");
  }

  /** Gives the elements in memory, so that later uses do not work them out again. */
  async compute(options: Destination<Data> = {}): Promise<DeviceArray<Data>> {
    checkOptions(options, ["into"]);
    return this.#produce(options.into, (job, out) => evaluateInto(job, this.expression, out));
  }

  /** Copies the elements to the host. */
  async read(): Promise<Data> {
    if (this.length === 0) return new this.type(0) as Data;
    return this.#run(async (job) => {
      const buffer = await inMemory(job, this.expression, this.length);
      return (await buffer.read()) as Data;
    });
  }

  /** Sums and products of integers are formed in 64 bits. */
  async reduce(operator: Operator): Promise<Scalar<Data>> {
    checkOperator(operator);
    const grows = operator === "sum" || operator === "product";
    if (this.length === 0 && !grows) throw refusal(`the array is empty, so it has no ${operator}`);
    const { type } = this.expression;
    const terms = grows ? widened(this.expression) : this.expression;
    const result =
      this.length === 0
        ? Number(operator === "product")
        : await this.#run((job) => reduce(job, terms, this.length, operator));
    const isBig = type.bits === 64 && type.kind !== "float";
    return (isBig ? BigInt(result) : Number(result)) as Scalar<Data>;
  }

  sum(): Promise<Scalar<Data>> {
    return this.reduce("sum");
  }

  min(): Promise<Scalar<Data>> {
    return this.reduce("min");
  }

  max(): Promise<Scalar<Data>> {
    return this.reduce("max");
  }

  /** The running totals, in the array's own type. */
  async scan(options: ScanOptions<Data> = {}): Promise<DeviceArray<Data>> {
    checkOptions(options, ["operator", "exclusive", "into"]);
    const { operator = "sum", into } = options;
    checkOperator(operator);
    const exclusive = checkFlag("'exclusive'", options.exclusive);
    const kind = { type: this.expression.type, operator, exclusive };
    return this.#produce(into, async (job, out) =>
      scan(job, kind, await inMemory(job, this.expression, this.length, out), out),
    );
  }

  /** The elements where the mask is true, in their order. */
  async filter(mask: Mask): Promise<DeviceArray<Data>> {
    const chosen = this.partner("'mask'", mask, TYPES.uchar);
    return this.#run(async (job) => {
      job.hold("'mask'", chosen);
      const out =
        this.length > 0 ? await filter(job, this.expression, chosen, this.length) : undefined;
      return DeviceArray.owning(this.context, this.expression.type, out && job.keep(out));
    });
  }

  /** In the order of `TypedArray.sort`: -0 before 0, and NaN last. */
  async sort(options: SortOptions = {}): Promise<DeviceArray<Data>> {
    const [keys] = await this.#sort(options);
    return keys as DeviceArray<Data>;
  }

  /** Sorts this array, and moves each value with its key. Equal keys keep their order. */
  async sortWith<Values extends TypedArray>(
    values: DeviceArray<Values>,
    options: SortOptions = {},
  ): Promise<{ keys: DeviceArray<Data>; values: DeviceArray<Values> }> {
    const [keys, moved] = await this.#sort(options, this.partner("'values'", values));
    return { keys: keys as DeviceArray<Data>, values: moved as DeviceArray<Values> };
  }

  /** Frees the memory that the array owns, once the calls made so far have ended. */
  release(): void {
    this.#owned?.release();
  }

  [Symbol.dispose](): void {
    this.release();
  }

  /** @internal */
  protected derive<Other extends TypedArray>(expression: Expression): DeviceArray<Other> {
    return new DeviceArray(this.context, this.length, expression);
  }

  #run<Result>(work: (job: Job) => Promise<Result>): Promise<Result> {
    return Job.run(this.context, (job) => {
      job.hold("the array", this.expression);
      return work(job);
    });
  }

  /** An array like this one, which `fill` writes. */
  async #produce(
    into: DeviceBuffer | undefined,
    fill: (job: Job, out: DeviceBuffer) => Promise<unknown>,
  ): Promise<DeviceArray<Data>> {
    const { type } = this.expression;
    if (into !== undefined) this.#checkDestination(into);
    if (this.length === 0) return DeviceArray.owning(this.context, type);
    return this.#run(async (job) => {
      const out = into ?? job.allocate(type, this.length);
      await fill(job, out);
      if (into) return this.derive(stored(type, into));
      return DeviceArray.owning(this.context, type, job.keep(out));
    });
  }

  #checkDestination(into: unknown): void {
    if (!isBuffer(into) || findType(this.context, into.type.name) !== this.expression.type) {
      throw invalid("'into'", `a buffer of ${this.type.name}`, into);
    }
    checkUsable("'into'", into, this.context);
    if (into.length !== this.length) {
      throw refusal(`'into' has ${into.length} elements, but the array has ${this.length}`);
    }
  }

  #sort(options: SortOptions, values?: Expression): Promise<unknown[]> {
    checkOptions(options, ["descending"]);
    const descending = checkFlag("'descending'", options.descending);
    const columns = values ? [this.expression, values] : [this.expression];
    return this.#run(async (job) => {
      if (values) job.hold("'values'", values);
      const sorted = this.length > 0 ? await sort(job, columns, this.length, descending) : [];
      const kept = sorted.map((buffer) => job.keep(buffer));
      return columns.map(({ type }, index) => DeviceArray.owning(this.context, type, kept[index]));
    });
  }
}

function widened(expression: Expression): Expression {
  const { type } = expression;
  if (type.kind === "float" || type.bits === 64) return expression;
  const wide = integerOfSize(64, type.kind);
  return operation(wide, castCode(type, wide), expression);
}
