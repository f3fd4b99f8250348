/** Which levels of a texture can be shared: "Texture Completeness" in OpenGL 2.1 and OpenGL ES 2.0. */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import * as gl from "./constants.js";
import type { GlFacts, GlLink, GlReference } from "./host.js";
import {
  CUBE_FACES,
  describe,
  describeDefined,
  invalidObject,
  nameOf,
  TARGETS,
} from "./targets.js";

function sizesOf({ width, height, depth }: GlFacts): number[] {
  return [width, height, depth];
}

/** An immutable texture keeps its base level and its last one among those that it has. */
function withinStorage({ immutableLevels }: GlFacts, level: number): number {
  return immutableLevels > 0 ? Math.min(level, immutableLevels - 1) : level;
}

/** The levels that a sampler with mipmaps would use. */
class Levels {
  readonly first: number;
  readonly last: number;
  private readonly base: GlFacts;
  private readonly shrinkingAxes: number;

  constructor(
    private readonly link: GlLink,
    private readonly texture: GlReference,
  ) {
    const parameters = describe(link, { ...texture, level: 0 });
    this.first = withinStorage(parameters, parameters.baseLevel);
    this.base = describeDefined(link, { ...texture, level: this.first });
    this.shrinkingAxes = TARGETS[texture.target].shrinkingAxes;
    const longest = Math.max(1, ...sizesOf(this.base).slice(0, this.shrinkingAxes));
    const smallest = this.first + Math.floor(Math.log2(longest));
    this.last = withinStorage(parameters, Math.min(smallest, parameters.maxLevel));
  }

  checkHas(level: number): void {
    const lowest = this.link.isEs ? 0 : this.first;
    if (level >= lowest && level <= this.last) return;
    throw new ClError(
      cl.CL_INVALID_MIP_LEVEL,
      `${nameOf(this.texture)} has the levels ${lowest} to ${this.last}, not ${level}`,
    );
  }

  checkComplete(): void {
    const { link, texture, base } = this;
    const usesMipmaps = ![0, gl.GL_NEAREST, gl.GL_LINEAR].includes(base.minFilter);
    const targets = CUBE_FACES.includes(texture.target) ? CUBE_FACES : [texture.target];
    for (let level = this.first; level <= (usesMipmaps ? this.last : this.first); level++) {
      const fits = (target: number): boolean =>
        this.fitsAt(level, describe(link, { ...texture, target, level }));
      if (targets.every(fits)) continue;
      const cause =
        level === this.first
          ? "its faces differ in size or format"
          : `its GL_TEXTURE_MIN_FILTER uses mipmaps, and level ${level} is missing or does not fit`;
      throw invalidObject(`${nameOf(texture)} is incomplete: ${cause}`);
    }
  }

  private fitsAt(level: number, facts: GlFacts): boolean {
    const due = sizesOf(this.base).map((size, axis) =>
      axis < this.shrinkingAxes ? Math.max(1, size >> (level - this.first)) : size,
    );
    const hasSizes = sizesOf(facts).every((size, axis) => size === due[axis]);
    return hasSizes && facts.internalFormat === this.base.internalFormat;
  }
}

export function describeTexture(link: GlLink, texture: GlReference): GlFacts {
  const levels = new Levels(link, texture);
  levels.checkHas(texture.level);
  const facts = describeDefined(link, texture);
  if (facts.border > 0) {
    throw new ClError(cl.CL_INVALID_OPERATION, `${nameOf(texture)} has a border`);
  }
  levels.checkComplete();
  return facts;
}
