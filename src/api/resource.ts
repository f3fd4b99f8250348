/** The lifetime of an OpenCL object: it ends at `release`, with its owner, or when collected. */
import { CL_INVALID_CONTEXT, ClError, type Driver, type Handle } from "../driver/index.js";
import type { Context } from "./context.js";

/** Kept apart from its `Resource`, so that an owner does not keep what it owns from the collector. */
class Lease {
  ended = false;
  /** The registry of collected resources holds its leases, and so these and all that they refer to. */
  readonly borrowers = new Set<object>();
  private readonly owned = new Set<Lease>();

  constructor(
    private readonly free: () => void,
    private readonly owner?: Lease,
  ) {
    owner?.owned.add(this);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.borrowers.clear();
    for (const lease of this.owned) lease.end();
    this.owner?.owned.delete(this);
    this.free();
  }
}

const collected = new FinalizationRegistry<Lease>((lease) => lease.end());

/** @internal */
export interface ResourceKind {
  /** What messages call it. */
  noun: string;
  /** The error of using one that was released. */
  staleCode: number;
  free(driver: Driver, handle: Handle): void;
}

export abstract class Resource implements Disposable {
  readonly #kind: ResourceKind;
  readonly #driver: Driver;
  readonly #handle: Handle;
  readonly #lease: Lease;

  /** @internal */
  constructor(kind: ResourceKind, driver: Driver, handle: Handle, owner?: Resource) {
    this.#kind = kind;
    this.#driver = driver;
    this.#handle = handle;
    this.#lease = new Lease(kind.free.bind(kind, driver, handle), owner ? owner.#lease : undefined);
    collected.register(this, this.#lease, this);
  }

  /** @internal */
  get driver(): Driver {
    return this.#driver;
  }

  /** @internal */
  get handle(): Handle {
    if (!this.#lease.ended) return this.#handle;
    throw this.staleError(`the ${this.#kind.noun}`);
  }

  /** @internal */
  protected staleError(what: string): ClError {
    return new ClError(this.#kind.staleCode, `${what} has been released`);
  }

  /**
   * The collector leaves it alone while it is lent. `borrower` must refer to it.
   * @internal
   */
  lendTo(borrower: object): void {
    if (!this.#lease.ended) this.#lease.borrowers.add(borrower);
  }

  /** @internal */
  takeBackFrom(borrower: object): void {
    this.#lease.borrowers.delete(borrower);
  }

  get released(): boolean {
    return this.#lease.ended;
  }

  /** Frees the object once the commands that use it have ended. A second call does nothing. */
  release(): void {
    collected.unregister(this);
    this.#lease.end();
  }

  [Symbol.dispose](): void {
    this.release();
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return this.#kind.noun;
  }
}

/** An object made in a context, and released with it at the latest. */
export abstract class ContextResource extends Resource {
  readonly #context: Context;

  /** @internal */
  constructor(kind: ResourceKind, context: Context, handle: Handle, owner: Resource = context) {
    super(kind, context.driver, handle, owner);
    this.#context = context;
  }

  get context(): Context {
    return this.#context;
  }

  /**
   * Its handle, if it can be used in that context. `what` is its role there, for messages.
   * @internal
   */
  handleIn(context: Context, what: string): Handle {
    if (this.#context !== context) {
      throw new ClError(CL_INVALID_CONTEXT, `${what} belongs to another context`);
    }
    if (this.released) throw this.staleError(what);
    return this.handle;
  }
}
