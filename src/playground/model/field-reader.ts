/** Reading fields, so that each fault names its field. */
import type { Settings } from "./draft.js";
import { fieldGroups, textOf } from "./fields.js";
import type { KernelInfo } from "./kernel-info.js";

/** A fault that belongs beside one field. */
export class FieldError extends Error {
  constructor(
    readonly key: string,
    message: string,
  ) {
    super(message);
  }
}

/** Parses a field's text, and pins any fault on that field. */
export type Read = <Value = string>(key: string, parse?: (text: string) => Value) => Value;

export function fieldReader(kernel: KernelInfo, settings: Settings): Read {
  const fields = fieldGroups(kernel, settings).flatMap((group) => group.fields);
  const texts = new Map(fields.map((field) => [field.key, textOf(field, settings)]));
  return <Value>(key: string, parse = (text: string): Value => text as Value): Value => {
    try {
      return parse(texts.get(key) ?? "");
    } catch (error) {
      throw new FieldError(key, (error as Error).message);
    }
  };
}
