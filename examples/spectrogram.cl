/* The steps before and after the FFT. The host defines FRAME, the samples of one transform. */

#define BINS (FRAME / 2 + 1)

/* Cuts overlapping frames from each channel, and fades their ends with Hann's window. */
kernel void cut_frames(global const float *samples, int length, global const int *starts,
                       global float *frames) {
  int n = get_global_id(0);
  int channel = get_global_id(1);
  int channels = get_global_size(1);
  int frame = get_global_id(2);
  int at = starts[frame] + n;
  float sample = at >= 0 && at < length ? samples[at * channels + channel] : 0;
  float window = 0.5f - 0.5f * cospi(2.0f * n / FRAME);
  frames[(frame * channels + channel) * FRAME + n] = sample * window;
}

/* The mean power of each column's spectra, in decibels. A sine at full scale gives 0. */
kernel void measure(global const float2 *spectra, int spectra_per_column, global float *levels) {
  int bin = get_global_id(0);
  int column = get_global_id(1);
  float power = 0;
  for (int i = 0; i < spectra_per_column; i++) {
    float2 amplitude = spectra[(column * spectra_per_column + i) * BINS + bin] * (4.0f / FRAME);
    power += dot(amplitude, amplitude);
  }
  levels[column * get_global_size(0) + bin] = 10 * log10(power / spectra_per_column);
}
