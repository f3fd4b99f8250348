/** `weftcl/fft`. Whatever is exported here stays supported. */
export { type Convolution, type ConvolutionOptions, createConvolution } from "./convolution.js";
export { createFft, type Fft, type FftOptions } from "./fft.js";
