/** SPIR-V's physical layout: bytes to words, and words to instructions. */
import { demand, MAX_INSTRUCTIONS, refuse, SpirvError } from "./errors.js";
import { opcodeNames } from "./names.js";

const MAGIC = 0x07230203;
const HEADER_WORDS = 5;
export const LATEST_MINOR_VERSION = 4;

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Whether the bytes start as a module does, in either byte order. */
function isSpirv(bytes: Uint8Array): boolean {
  return (
    bytes.length >= 4 && [true, false].some((end) => viewOf(bytes).getUint32(0, end) === MAGIC)
  );
}

/** The name counts too, so that a damaged module is not read as source. */
export function isSpirvFile(path: string, bytes: Uint8Array): boolean {
  return isSpirv(bytes) || /\.spv$/i.test(path);
}

export function toWords(bytes: Uint8Array): Uint32Array {
  demand(isSpirv(bytes), "this is not SPIR-V: it does not start with the number 0x07230203");
  const view = viewOf(bytes);
  const isLittleEndian = view.getUint32(0, true) === MAGIC;
  const words = new Uint32Array(bytes.length >>> 2);
  for (let i = 0; i < words.length; i++) words[i] = view.getUint32(4 * i, isLittleEndian);
  if (bytes.length % 4 === 0) return words;
  // Where the cut is inside an instruction, this names it.
  splitInstructions(words);
  return refuse(`the module is cut short: its ${bytes.length} bytes are not whole words`);
}

/** An instruction, and how far its operands have been read. */
export class Instruction {
  /** Without its `Op`. */
  readonly name: string;
  private cursor: number;

  constructor(
    private readonly words: Uint32Array,
    private readonly start: number,
  ) {
    const opcode = words[start] & 0xffff;
    this.name = opcodeNames().get(opcode) ?? `code ${opcode}`;
    this.cursor = start + 1;
  }

  get end(): number {
    return this.start + (this.words[this.start] >>> 16);
  }

  get hasMore(): boolean {
    return this.cursor < this.end;
  }

  /** The same instruction, to be read from its first operand. */
  again(): Instruction {
    return new Instruction(this.words, this.start);
  }

  next(): number {
    demand(this.hasMore, "it has too few operands");
    return this.words[this.cursor++];
  }

  /** Calls `read` until no operand is left. */
  each<T>(read: () => T): T[] {
    const items: T[] = [];
    while (this.hasMore) items.push(read());
    return items;
  }

  rest(): number[] {
    return this.each(() => this.next());
  }

  /** A literal of a type of this many bits. */
  bits(width: number): bigint {
    const low = BigInt(this.next());
    return BigInt.asUintN(width, width > 32 ? low | (BigInt(this.next()) << 32n) : low);
  }

  text(): string {
    const bytes: number[] = [];
    for (;;) {
      const word = this.next();
      for (let shift = 0; shift < 32; shift += 8) {
        const byte = (word >>> shift) & 0xff;
        if (byte === 0) return new TextDecoder().decode(Uint8Array.from(bytes));
        bytes.push(byte);
      }
    }
  }

  /** Makes this instruction answer for what `action` refuses. Offsets are those of `spirv-dis`. */
  blame<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof SpirvError) || error.isPlaced) throw error;
      const place = `Op${this.name} at byte 0x${(4 * this.start).toString(16)}`;
      throw new SpirvError(`${place}: ${error.message}`, true);
    }
  }

  refuse(problem: string): never {
    return this.blame(() => refuse(problem));
  }
}

function checkHeader(words: Uint32Array): void {
  demand(words.length >= HEADER_WORDS, "the module is cut short inside its header");
  const [major, minor] = [words[1] >>> 16, (words[1] >>> 8) & 0xff];
  demand(
    major === 1 && minor <= LATEST_MINOR_VERSION,
    `SPIR-V ${major}.${minor} is not supported; the versions are 1.0 to 1.${LATEST_MINOR_VERSION}`,
  );
}

export function splitInstructions(words: Uint32Array): Instruction[] {
  checkHeader(words);
  const instructions: Instruction[] = [];
  for (let start = HEADER_WORDS; start < words.length; ) {
    const inst = new Instruction(words, start);
    if (inst.end === start) inst.refuse("its length is 0");
    if (inst.end > words.length) inst.refuse("the module is cut short inside it");
    if (instructions.push(inst) > MAX_INSTRUCTIONS) {
      refuse(`the module has more than ${MAX_INSTRUCTIONS} instructions`);
    }
    start = inst.end;
  }
  return instructions;
}
