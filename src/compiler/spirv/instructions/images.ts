/** The image instructions. A sampled image is the pair of an image and a sampler. */
import { builtinConstant } from "../../builtins/index.js";
import { zero } from "../../frontend/lower/scalars.js";
import {
  type CType,
  componentType,
  type ImageType,
  samplerType,
  scalars,
  vectorOf,
} from "../../frontend/types/types.js";
import { floatConst, intConst } from "../../ir/constants.js";
import type { Value } from "../../ir/ir.js";
import type { ImageType as ImageName } from "../../signature.js";
import type { Body, Effect, Producer } from "../body.js";
import { demand } from "../errors.js";
import { callBuiltin, resized } from "../library.js";
import { expectType, kindOf, memberOf, type Operand } from "../operand.js";

type Image = Operand & { readonly type: ImageType };

const operandBits = { lod: 0x2, signExtend: 0x1000, zeroExtend: 0x2000 };

function asImage(operand: Operand): Image {
  demand(operand.type.kind === "image", "it needs an image");
  return operand as Image;
}

function nextSampledImage(b: Body): [Image, Operand] {
  const { type, values } = b.operand();
  demand(type.kind === "record" && values.length === 2, "it needs a sampled image");
  expectType(memberOf(type, 1)[0], samplerType);
  const image = asImage({ type: memberOf(type, 0)[0], values: [values[0]] });
  return [image, { type: samplerType, values: [values[1]] }];
}

/** The builtins take four coordinates where there are three. */
function nextCoordinates(b: Body): Operand {
  const { type, values } = b.operand();
  if (type.kind !== "vector" || type.length !== 3) return { type, values };
  return { type: vectorOf(type.element, 4), values: [...values, zero(values[0].type)] };
}

function constant(name: string): Value {
  return intConst("i32", Number(builtinConstant(name)));
}

/** Whether integer texels are signed. Before version 1.4, only the image's format tells. */
function nextSignedness(b: Body, image: Image): () => Value {
  const mask = b.inst.hasMore ? b.inst.next() : 0;
  const { lod, signExtend, zeroExtend } = operandBits;
  demand(
    (mask & ~(lod | signExtend | zeroExtend)) === 0,
    "it has an image operand that is not supported",
  );
  return () => {
    if (mask & (signExtend | zeroExtend)) return intConst("i1", mask & signExtend ? 1 : 0);
    const [channelType] = callBuiltin(b, "get_image_channel_data_type", image).values;
    return b.e.pure("sle", "i1", [channelType, constant("CLK_SIGNED_INT32")]);
  };
}

function floatSuffix(texel: CType): string {
  return componentType(texel) === scalars.half ? "h" : "f";
}

function readTexel(b: Body, type: CType, image: Image, ...place: Operand[]): Value[] {
  const signedness = nextSignedness(b, image);
  const read = (suffix: string): Value[] =>
    callBuiltin(b, `read_image${suffix}`, image, ...place).values;
  if (image.type.isDepth && type.kind === "vector") {
    return [...read("f"), ...[0, 0, 1].map((component) => floatConst("f32", component))];
  }
  if (kindOf(type) === "floating") return read(floatSuffix(type));
  const isSigned = signedness();
  if (isSigned.op === "const") return read(isSigned.bits ? "i" : "ui");
  const unsigned = read("ui");
  return read("i").map((x, i) => b.e.pure("select", x.type, [isSigned, x, unsigned[i]]));
}

const write: Effect = (b) => {
  const { e } = b;
  const [image, coordinates, texel] = [asImage(b.operand()), nextCoordinates(b), b.operand()];
  const signedness = nextSignedness(b, image);
  if (kindOf(texel.type) === "floating") {
    callBuiltin(b, `write_image${floatSuffix(texel.type)}`, image, coordinates, texel);
    return;
  }
  const [ifSigned, ifUnsigned, after] = [e.newBlock(), e.newBlock(), e.newBlock()];
  e.branch(signedness(), ifSigned, ifUnsigned);
  for (const block of [ifSigned, ifUnsigned]) {
    e.enter(block);
    callBuiltin(
      b,
      block === ifSigned ? "write_imagei" : "write_imageui",
      image,
      coordinates,
      texel,
    );
    e.builder.jump(after);
  }
  e.enter(after);
};

const extents: Record<ImageName, string[]> = {
  image1d_t: ["width"],
  image1d_buffer_t: ["width"],
  image1d_array_t: ["width", "array_size"],
  image2d_t: ["width", "height"],
  image2d_array_t: ["width", "height", "array_size"],
  image3d_t: ["width", "height", "depth"],
};

const size: Producer = (b, type) => {
  const image = asImage(b.operand());
  return extents[image.type.name].flatMap(
    (extent) =>
      resized(b, callBuiltin(b, `get_image_${extent}`, image), componentType(type)).values,
  );
};

/** SPIR-V lists them in the API's order, from 0. */
function format(query: string, first: string): Producer {
  return (b) => [
    b.e.pure("sub", "i32", [...callBuiltin(b, query, b.operand()).values, constant(first)]),
  ];
}

export function imageProducers(): Record<string, Producer> {
  const read: Producer = (b, type) => readTexel(b, type, asImage(b.operand()), nextCoordinates(b));
  return {
    SampledImage: (b, type) => [...b.typed(memberOf(type, 0)[0]), ...b.typed(samplerType)],
    Image: (b) => nextSampledImage(b)[0].values,
    ImageSampleExplicitLod: (b, type) =>
      readTexel(b, type, ...nextSampledImage(b), nextCoordinates(b)),
    ImageRead: read,
    ImageFetch: read,
    ImageQuerySize: size,
    ImageQuerySizeLod: size,
    ImageQueryFormat: format("get_image_channel_data_type", "CLK_SNORM_INT8"),
    ImageQueryOrder: format("get_image_channel_order", "CLK_R"),
  };
}

export function imageEffects(): Record<string, Effect> {
  return { ImageWrite: write };
}
