/** Elements as pixels: colours if they have three or four components, and else a scale of the first. */
import { type Elements, isFloating } from "../model/elements.js";
import { html } from "../page/dom.js";
import { extentOf, formatTick } from "./scale.js";
import type { View } from "./view.js";

/** From dark to light, so that it also reads in grey. */
const SHADES = [
  [16, 20, 56],
  [40, 84, 140],
  [32, 148, 140],
  [150, 204, 96],
  [255, 240, 170],
];
const NOT_A_NUMBER = [255, 0, 255];

export function pictureView(name: string): View {
  const canvas = html("canvas", { role: "img", ariaLabel: `Picture of ${name}` });
  return (elements, room) => {
    const { width, length, components } = elements.layout;
    const image = new ImageData(width, Math.ceil(length / width));
    const isColor = components.length === 3 || components.length === 4;
    const legend = isColor ? paintColors(image, elements) : paintShades(image, elements);
    canvas.width = width;
    canvas.height = image.height;
    canvas.classList.toggle("coarse", 2 * width <= room);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return [canvas, ...legend];
  };
}

/** Floating point runs from 0 to 1, and integers from 0 to 255. */
function paintColors({ data }: ImageData, elements: Elements): Element[] {
  const { components, length } = elements.layout;
  data.fill(255, 0, 4 * length);
  for (const [channel, component] of components.entries()) {
    const read = elements.reader(component);
    const scale = isFloating(component.scalar) ? 255 : 1;
    for (let index = 0; index < length; index++)
      data[4 * index + channel] = Number(read(index)) * scale;
  }
  if (data.some((level, index) => index % 4 === 3 && level > 0)) return [];
  for (let index = 0; index < length; index++) data[4 * index + 3] = 255;
  return [html("p", { className: "legend" }, "Alpha is 0 everywhere, so it is ignored.")];
}

function paintShades({ data }: ImageData, elements: Elements): Element[] {
  const { components, length } = elements.layout;
  const read = elements.reader(components[0]);
  const { low, high } = extentOf(read, length);
  const last = SHADES.length - 1;
  for (let index = 0; index < length; index++) {
    const place = Math.min(Math.max((Number(read(index)) - low) / (high - low || 1), 0), 1) * last;
    const below = Math.min(Math.floor(place), last - 1);
    for (let channel = 0; channel < 3; channel++) {
      data[4 * index + channel] = Number.isNaN(place)
        ? NOT_A_NUMBER[channel]
        : SHADES[below][channel] * (below + 1 - place) +
          SHADES[below + 1][channel] * (place - below);
    }
    data[4 * index + 3] = 255;
  }
  if (low > high) return [html("p", { className: "legend" }, "No element is a finite number.")];
  const bar = html("span", { className: "shades" });
  bar.style.background = `linear-gradient(to right, ${SHADES.map((shade) => `rgb(${shade})`)})`;
  return [html("p", { className: "legend" }, formatTick(low), bar, formatTick(high))];
}
