/** The image read, write and query functions. */
import type { BuiltinTable, Row } from "../rows.js";

interface Shape {
  image: string;
  /** The length suffix of its coordinates' type. */
  coordinates: "" | "2" | "4";
  /** How many axes a sampler acts on; none where samplers are not allowed. */
  sampledAxes?: number;
}

const colorShapes: Shape[] = [
  { image: "image1d_t", coordinates: "", sampledAxes: 1 },
  { image: "image1d_buffer_t", coordinates: "" },
  { image: "image1d_array_t", coordinates: "2", sampledAxes: 1 },
  { image: "image2d_t", coordinates: "2", sampledAxes: 2 },
  { image: "image2d_array_t", coordinates: "4", sampledAxes: 2 },
  { image: "image3d_t", coordinates: "4", sampledAxes: 3 },
];

const depthShapes: Shape[] = [
  { image: "image2d_depth_t", coordinates: "2", sampledAxes: 2 },
  { image: "image2d_array_depth_t", coordinates: "4", sampledAxes: 2 },
];

const allImages = [...colorShapes, ...depthShapes].map((shape) => shape.image);
const flatImages = allImages.filter((image) => image.startsWith("image2d"));
const arrayImages = allImages.filter((image) => image.includes("array"));

function read(color: string, shapes = colorShapes): Row[] {
  return shapes.flatMap(({ image, coordinates, sampledAxes }) => {
    const direct: Row = {
      signature: `${color}(__W ${image}, int${coordinates})`,
      over: { W: ["read_only", "read_write"] },
      symbol: `__read_image__${color}__${image}__int${coordinates}__W`,
      whole: true,
    };
    const sampled: Row = {
      signature: `${color}(__read_only ${image}, sampler_t, V)`,
      over: { V: [`int${coordinates}`, `float${coordinates}`] },
      symbol: `__sample_image__${color}__${image}__V__${sampledAxes}`,
      whole: true,
    };
    return sampledAxes ? [direct, sampled] : [direct];
  });
}

function write(color: string, shapes = colorShapes): Row[] {
  return shapes.map(({ image, coordinates }) => ({
    signature: `void(__W ${image}, int${coordinates}, ${color})`,
    over: { W: ["write_only", "read_write"] },
    symbol: `__write_image__${color}__${image}__int${coordinates}__W`,
    whole: true,
  }));
}

function query(result: string, images: string[], symbol: string): Row {
  const over = { W: images, W2: ["read_only", "write_only", "read_write"] };
  return { signature: `${result}(__W2 W)`, over, symbol, whole: true };
}

function field(name: string, images: string[], result = "int"): Row[] {
  return [query(result, images, `__image_field__W__W2__${result}__${name}`)];
}

export const imageBuiltins: BuiltinTable = {
  read_imagef: [...read("float4"), ...read("float", depthShapes)],
  read_imageh: read("half4"),
  read_imagei: read("int4"),
  read_imageui: read("uint4"),
  write_imagef: [...write("float4"), ...write("float", depthShapes)],
  write_imageh: write("half4"),
  write_imagei: write("int4"),
  write_imageui: write("uint4"),
  get_image_width: field("width", allImages),
  get_image_height: field("height", [...flatImages, "image3d_t"]),
  get_image_depth: field("depth", ["image3d_t"]),
  get_image_array_size: field("array_size", arrayImages, "ulong"),
  get_image_channel_data_type: field("type", allImages),
  get_image_channel_order: field("order", allImages),
  get_image_dim: [
    query("int2", flatImages, "__NAME__W__W2"),
    query("int4", ["image3d_t"], "__NAME__W__W2"),
  ],
};
