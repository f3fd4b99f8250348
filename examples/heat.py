"""Heat spreading over a plate, with PyOpenCL, checked against NumPy.

    sudo apt install python3-pyopencl
    npx weftcl exec -- /usr/bin/python3 heat.py
"""

import sys
import time

import numpy as np
import pyopencl as cl

SIZE = 512
STEPS = 200

SOURCE = """
// Each inner cell becomes the mean of its four neighbours. The edges keep their temperature.
kernel void diffuse(global const float *before, global float *after, int width) {
  int i = get_global_id(1) * width + get_global_id(0);
  after[i] = 0.25f * (before[i - 1] + before[i + 1] + before[i - width] + before[i + width]);
}
"""


def with_opencl(queue: cl.CommandQueue, diffuse: cl.Kernel, plate: np.ndarray) -> np.ndarray:
    flags = cl.mem_flags.COPY_HOST_PTR
    before, after = (cl.Buffer(queue.context, flags, hostbuf=plate) for _ in range(2))
    inner = (SIZE - 2, SIZE - 2)
    for _ in range(STEPS):
        diffuse(queue, inner, None, before, after, np.int32(SIZE), global_offset=(1, 1))
        before, after = after, before
    result = np.empty_like(plate)
    cl.enqueue_copy(queue, result, before)
    return result


def with_numpy(plate: np.ndarray) -> np.ndarray:
    cells = plate.copy()
    for _ in range(STEPS):
        around = cells[1:-1, :-2] + cells[1:-1, 2:] + cells[:-2, 1:-1] + cells[2:, 1:-1]
        cells[1:-1, 1:-1] = 0.25 * around
    return cells


def main() -> int:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    diffuse = cl.Program(context, SOURCE).build().diffuse
    plate = np.full((SIZE, SIZE), 20, np.float32)
    plate[0, :] = 100

    with_opencl(queue, diffuse, plate)  # The first launch also compiles the kernel.
    start = time.perf_counter()
    result = with_opencl(queue, diffuse, plate)
    middle = time.perf_counter()
    expected = with_numpy(plate)
    end = time.perf_counter()

    difference = np.abs(result - expected).max()
    print(f"{context.devices[0].name}: {STEPS} steps on {SIZE} x {SIZE} cells")
    print(f"OpenCL {1000 * (middle - start):.0f} ms, NumPy {1000 * (end - middle):.0f} ms")
    print(f"The result differs from NumPy by at most {difference:g} degrees")
    return 0 if difference < 1e-3 else 1


if __name__ == "__main__":
    sys.exit(main())
