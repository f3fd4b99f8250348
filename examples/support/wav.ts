/** Sounds, and their WAV files. */
import { readFileSync } from "node:fs";
import wavefile from "wavefile";

export interface Sound {
  /** Samples of one channel in a second. */
  rate: number;
  channels: number;
  /** Samples of one channel. */
  length: number;
  /** Gives that part, with the channels in turn. Full scale is 1. */
  samples(start: number, end: number): Float32Array;
}

interface Format {
  audioFormat: number;
  numChannels: number;
  sampleRate: number;
  bitsPerSample: number;
  subformat: number[];
}

const INTEGER = 1;
const FLOAT = 3;
const EXTENSIBLE = 0xfffe;
const BITS: Record<number, number[]> = { [INTEGER]: [8, 16, 24, 32], [FLOAT]: [32, 64] };

/** Samples are decoded when they are asked for, so a long file takes little more than its size. */
export function readWav(path: string): Sound {
  const wav = parse(path);
  const format = wav.fmt as Format;
  const { numChannels: channels, sampleRate: rate, bitsPerSample: bits } = format;
  const encoding = format.audioFormat === EXTENSIBLE ? format.subformat[0] : format.audioFormat;
  if (!BITS[encoding]?.includes(bits)) {
    const readable = "integers of 8, 16, 24 or 32 bits, or floats";
    throw new Error(
      `${path} has ${bits}-bit samples in encoding ${encoding}; save it with ${readable}`,
    );
  }
  if (channels === 0 || rate === 0) throw new Error(`${path} has no channels or no sample rate`);

  // The chunk may end in a byte of padding, and a recording that was cut off ends before it.
  const data = wav.data as { chunkSize: number; samples: Uint8Array };
  const bytes = data.samples;
  const frameBytes = (channels * bits) / 8;
  const length = Math.floor(Math.min(data.chunkSize, bytes.length) / frameBytes);
  if (length === 0) throw new Error(`${path} holds no samples`);

  const samples = (start: number, end: number): Float32Array => {
    data.samples = bytes.subarray(start * frameBytes, end * frameBytes);
    const values = wav.getSamples(true);
    if (encoding === INTEGER) {
      const silence = bits === 8 ? 128 : 0;
      const fullScale = 2 ** (bits - 1);
      return new Float32Array(values.map((value) => (value - silence) / fullScale));
    }
    // wavefile takes the 32-bit floats of an extensible file for integers.
    if (wav.bitDepth === "32") return new Float32Array(new Int32Array(values).buffer);
    return new Float32Array(values);
  };
  return { rate, channels, length, samples };
}

function parse(path: string): wavefile.WaveFile {
  const bytes = readFileSync(path);
  try {
    return new wavefile.WaveFile(bytes);
  } catch (cause) {
    throw new Error(`${path} is not a WAV file, or is damaged`, { cause });
  }
}
