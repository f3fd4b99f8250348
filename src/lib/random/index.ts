/** `weftcl/random`. Whatever is exported here stays supported. */
export { MersenneTwister } from "./mersenne-twister.js";
export { Philox } from "./philox.js";
export { randomSource } from "./source.js";
