import type { Elements } from "../model/elements.js";

/** Draws a buffer or an image at a width in CSS pixels. It may remember things between frames. */
export type View = (elements: Elements, width: number) => Element[];
