/** A stream of a device, counted so that the scheduler knows which devices are worth waiting on. */
import type {
  Command as DeviceWork,
  LaunchCommand,
  Outcome,
  Stream,
  Submission,
} from "../../devices/device.js";
import { checkedMode } from "../checked-mode.js";
import { askDevice } from "../checks.js";
import type { ClDevice } from "../device.js";
import type { Load } from "./scheduler.js";

export interface Submitter {
  endOnDevice(outcome: Outcome): void;
}

export class Channel {
  /** How many commands the stream has not yet reported. */
  length = 0;
  private readonly stream: Stream;
  private readonly load: Load;

  constructor(device: ClDevice, isProfiled = false, isChecked = false) {
    const { backend } = device;
    this.stream = askDevice(() =>
      isChecked
        ? new (checkedMode().CheckedStream)(backend, isProfiled)
        : backend.createStream(isProfiled),
    );
    this.load = device.platform.scheduler.loadOf(device.root.backend);
  }

  submit(work: DeviceWork, submitter: Submitter): Submission {
    this.length++;
    this.load.commands++;
    return this.stream.submit(work, (outcome) => {
      this.length--;
      this.load.commands--;
      submitter.endOnDevice(outcome);
    });
  }

  runAtOnce(launch: LaunchCommand): boolean {
    return this.stream.runAtOnce?.(launch) ?? false;
  }

  release(): void {
    this.stream.release();
  }
}
