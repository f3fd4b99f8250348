/** What a program made by `clCreateProgramWithIL` holds until it is built. */
import { SpirvError } from "../../compiler/spirv/errors.js";
import {
  findSpecializationConstants,
  type SpecializationConstant,
} from "../../compiler/spirv/specialization.js";
import { toWords } from "../../compiler/spirv/words.js";
import { invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { IlUnit } from "./binary.js";

export class Il {
  readonly bytes: Uint8Array;
  private readonly words: Uint32Array;
  private readonly declared: ReadonlyMap<number, SpecializationConstant>;
  private readonly constants = new Map<number, bigint>();

  /** Refuses only what is no whole module. Other faults wait for the build, which has a log. */
  constructor(bytes: Uint8Array | null) {
    if (!bytes?.length) throw invalidValue("the SPIR-V module is null or empty");
    this.bytes = new Uint8Array(bytes);
    try {
      this.words = toWords(bytes);
      this.declared = findSpecializationConstants(this.words);
    } catch (error) {
      throw error instanceof SpirvError ? invalidValue(error.message) : error;
    }
  }

  specialize(id: number, size: number, value: Uint8Array | null): void {
    const constant = this.declared.get(id);
    if (!constant) {
      throw new ClError(cl.CL_INVALID_SPEC_ID, `the module has no specialization constant ${id}`);
    }
    if (!value || size !== constant.size) {
      throw invalidValue(`specialization constant ${id} takes a value of ${constant.size} bytes`);
    }
    const bits = value
      .subarray(0, size)
      .reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    this.constants.set(id, bits);
  }

  /** The module as it is specialized now. */
  unit(options: string): IlUnit {
    return { options, words: this.words, constants: new Map(this.constants) };
  }
}
