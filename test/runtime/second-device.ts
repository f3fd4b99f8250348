/** A device that computes on the CPU but keeps its memory to itself. It says nothing about GPUs. */
import { openChosenCpu } from "../../src/devices/cpu-backend.js";
import { DeviceError } from "../../src/devices/device.js";

export function openSecondDevice() {
  const cpu = openChosenCpu();
  const state = { uploaded: 0, downloaded: 0, live: 0, isLost: false };
  const counted = (memory) => {
    state.live++;
    const release = memory.release.bind(memory);
    memory.release = () => {
      state.live--;
      release();
    };
    return memory;
  };
  return Object.assign(Object.create(cpu), {
    state,
    description: { ...cpu.description, type: "gpu", name: "second", sharesHostMemory: false },
    adopt: () => undefined,
    allocateCopy: undefined,
    allocateHost: (size) => counted(cpu.allocate(size)),
    allocate(size) {
      const memory = cpu.allocate(size);
      // A copy that was never made then shows, whatever the memory held before.
      memory.view(0, size).fill(0xee);
      return counted(memory);
    },
    createStream() {
      const stream = cpu.createStream();
      return {
        release: () => stream.release(),
        submit(command, observer) {
          if (state.isLost) {
            const error = new DeviceError("lost", "the second device is lost");
            return stream.submit({ kind: "marker" }, (outcome) => observer({ ...outcome, error }));
          }
          const bytes = command.box?.reduce((product, side) => product * side);
          if (command.kind === "write") state.uploaded += bytes;
          if (command.kind === "read") state.downloaded += bytes;
          return stream.submit(command, observer);
        },
      };
    },
  });
}
