/**
 * Handles and lifetimes. The application counts its references, and the runtime counts its own
 * holds (a child's on its parent, a command's on what it uses). An object and its handle live until
 * both are gone, since a query may hand out an object that the application has already released.
 */
import type { Handle, HandleAllocator } from "./api-types.js";
import { ClError } from "./error.js";

/** Something that is destroyed when the last of its holders drops it. Its maker is the first. */
export abstract class Shared {
  private holds = 1;

  get isAlive(): boolean {
    return this.holds > 0;
  }

  hold(): this {
    this.holds++;
    return this;
  }

  drop(): void {
    if (--this.holds === 0) this.destroy();
  }

  protected abstract destroy(): void;
}

/** A class of API objects, with what to say of a handle that is not one of them. */
export type ObjectClass<Instance extends ClObject> = (abstract new (
  ...args: never[]
) => Instance) & { readonly noun: string; readonly invalidCode: number };

export abstract class ClObject extends Shared {
  readonly handle: Handle;
  referenceCount = 1;

  constructor(readonly registry: Registry) {
    super();
    this.handle = registry.add(this);
  }

  retain(): void {
    this.referenceCount++;
    this.hold();
  }

  release(): void {
    if (this.referenceCount === 0) {
      const { noun, invalidCode } = classOf(this);
      throw new ClError(invalidCode, `this ${noun} was released more often than it was retained`);
    }
    this.referenceCount--;
    this.drop();
  }

  protected destroy(): void {
    this.registry.remove(this);
    this.dispose();
  }

  /** Frees what the object owns, and drops what it holds. */
  protected abstract dispose(): void;
}

function classOf(object: ClObject): ObjectClass<ClObject> {
  return object.constructor as ObjectClass<ClObject>;
}

/** Shared by all registries, so that one driver's handle means nothing to another. */
let lastHandle = 0;

const neverReused: HandleAllocator = { allocate: () => ++lastHandle, free: () => {} };

export class Registry {
  private readonly objects = new Map<Handle, ClObject>();

  constructor(private readonly handles: HandleAllocator = neverReused) {}

  add(object: ClObject): Handle {
    const handle = this.handles.allocate();
    this.objects.set(handle, object);
    return handle;
  }

  remove(object: ClObject): void {
    this.objects.delete(object.handle);
    this.handles.free(object.handle);
  }

  find(handle: Handle): ClObject | undefined {
    return this.objects.get(handle);
  }

  resolve<Instance extends ClObject>(
    type: ObjectClass<Instance>,
    handle: Handle,
    invalidCode: number = type.invalidCode,
  ): Instance {
    const object = this.objects.get(handle);
    if (object instanceof type) return object as Instance;
    throw new ClError(invalidCode, `the ${type.noun} given is ${this.describe(handle)}`);
  }

  private describe(handle: Handle): string {
    if (handle === 0) return "null";
    const object = this.objects.get(handle);
    if (!object) return "already released, or was never made by this platform";
    return `another kind of object (${classOf(object).noun})`;
  }
}
