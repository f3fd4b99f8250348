import { expect, test } from "vitest";
import { sharedContext } from "./support.js";

const context = await sharedContext();

test("one kernel reads more formats than it has variants for", async () => {
  using program = await context.build(`
    kernel void last(read_only image2d_t in, global int4 *out) {
      *out = read_imagei(in, (int2)(get_image_width(in) - 1, 0));
    }`);
  const kernel = program.kernel("last");
  const types = { int8: Int8Array, int16: Int16Array, int32: Int32Array };
  const orders = {
    r: [[-5], [-5, 0, 0, 1]],
    a: [[-5], [0, 0, 0, -5]],
    rg: [
      [-5, 6],
      [-5, 6, 0, 1],
    ],
    rgba: [
      [-5, 6, 7, 8],
      [-5, 6, 7, 8],
    ],
  };
  for (const offset of [0, 1]) {
    for (const [type, Channels] of Object.entries(types)) {
      for (const [channels, [texel, color]] of Object.entries(orders)) {
        const data = Channels.from([...texel.map(() => 0), ...texel]);
        using image = context.createImage({ width: 2, height: 1, channels, type, data });
        const out = new Int32Array(4);
        await kernel.run([image, out], { global: 1, offset });
        expect([...out], `${channels} ${type}`).toEqual(color);
      }
    }
  }
});
