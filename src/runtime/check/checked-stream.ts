/**
 * The stream of a checked context's queue. It has one compute unit, so that a launch's work-groups run
 * in order, and it turns each checked launch into the commands that make and read its findings.
 */
import {
  asDeviceError,
  type Command,
  type Device,
  DeviceError,
  type DeviceMemory,
  type Outcome,
  type Stream,
  type Submission,
} from "../../devices/device.js";
import { CheckedLaunch } from "./checked-launch.js";

/** The launches of a stream run one at a time, so they can all use one working memory. */
interface Workspace {
  memory: DeviceMemory;
  launches: number;
}

export class CheckedStream implements Stream {
  private readonly stream: Stream;
  private workspace: Workspace | undefined = undefined;

  constructor(
    private readonly device: Device,
    isProfiled: boolean,
  ) {
    this.stream = device.subDevice(0, 1).createStream(isProfiled);
  }

  submit(command: Command, observer: (outcome: Outcome) => void): Submission {
    if (!(command instanceof CheckedLaunch)) return this.stream.submit(command, observer);
    let workspace: Workspace;
    try {
      workspace = this.workspaceOf(command.workingBytes);
    } catch (thrown) {
      const { message } = asDeviceError(thrown, "allocation");
      const error = new DeviceError("allocation", `no room for checked mode's shadow: ${message}`);
      return this.stream.submit({ kind: "marker" }, (outcome) => observer({ ...outcome, error }));
    }
    return this.submitChecked(command, workspace, observer);
  }

  release(): void {
    this.stream.release();
    this.retireWorkspace();
  }

  private submitChecked(
    launch: CheckedLaunch,
    workspace: Workspace,
    observer: (outcome: Outcome) => void,
  ): Submission {
    const { commands, report } = launch.commandsIn(workspace.memory);
    const launchIndex = commands.findIndex(({ kind }) => kind === "launch");
    const outcomes: Outcome[] = [];
    const collect = (outcome: Outcome): void => {
      if (outcomes.push(outcome) < commands.length) return;
      if (--workspace.launches === 0 && workspace !== this.workspace) workspace.memory.release();
      // A launch that was stopped has still found what it found.
      const failure = outcomes.find(({ error }, index) => error && index !== launchIndex)?.error;
      if (!failure) report();
      const { error = failure, ...rest } = outcomes[launchIndex];
      observer({ ...rest, error });
    };
    workspace.launches++;
    return commands.map((command) => this.stream.submit(command, collect))[launchIndex];
  }

  private workspaceOf(byteLength: number): Workspace {
    if (this.workspace && this.workspace.memory.byteLength >= byteLength) return this.workspace;
    this.retireWorkspace();
    this.workspace = { memory: this.device.allocate(byteLength), launches: 0 };
    return this.workspace;
  }

  private retireWorkspace(): void {
    if (this.workspace?.launches === 0) this.workspace.memory.release();
    this.workspace = undefined;
  }
}
