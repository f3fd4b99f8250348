"""Counts primes on several MPI ranks, each with an OpenCL device, and checks the count with a sieve.

    sudo apt install openmpi-bin python3-mpi4py python3-pyopencl
    npx weftcl exec -- mpirun -n 2 /usr/bin/python3 primes-mpi.py

Across machines, run `weftcl icd install` on each and start one rank on each with `--bind-to none`:
a rank's device uses the cores that the rank is bound to.
"""

import math
import sys

import numpy as np
import pyopencl as cl
from mpi4py import MPI

LIMIT = 2_000_000

SOURCE = """
// The ranks take the odd numbers in turn, so each gets its share of the large, slow ones.
kernel void count_primes(uint first, uint step, global uint *count) {
  uint n = first + step * get_global_id(0);
  for (uint divisor = 3; divisor * divisor <= n; divisor += 2) {
    if (n % divisor == 0) return;
  }
  atomic_inc(count);
}
"""


def count_odd_primes(candidates: range) -> int:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    count = np.zeros(1, np.uint32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=count)
    kernel = cl.Program(context, SOURCE).build().count_primes
    first, step = np.uint32(candidates.start), np.uint32(candidates.step)
    kernel(queue, (len(candidates),), None, first, step, buffer)
    cl.enqueue_copy(queue, count, buffer)
    return int(count[0])


def count_by_sieve() -> int:
    is_prime = np.ones(LIMIT, bool)
    is_prime[:2] = False
    for n in range(2, math.isqrt(LIMIT) + 1):
        is_prime[n * n :: n] = False
    return int(is_prime.sum())


def main() -> int:
    world = MPI.COMM_WORLD
    share = count_odd_primes(range(3 + 2 * world.rank, LIMIT, 2 * world.size))
    shares = world.gather(share)
    if world.rank != 0:
        return 0
    total = 1 + sum(shares)  # The one is for 2.
    print(f"{total} primes below {LIMIT}, counted by {world.size} ranks: {shares}")
    return 0 if total == count_by_sieve() else 1


if __name__ == "__main__":
    sys.exit(main())
