/** Finds what is to be measured: WeftCL first, then its peers, each at every thread count. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { DeviceChoice, FoundDevice } from "./child.js";
import { type Conditions, type Launcher, OURS } from "./launcher.js";

interface Entrant extends Conditions {
  name: string;
  platform: string;
}

export interface Contender extends Entrant {
  device: FoundDevice;
}

export interface Selection {
  device: DeviceChoice["type"];
  /** Folders of .icd files, and libraries to preload, by the peer's name. */
  peer?: Record<string, string>;
  preload?: Record<string, string>;
  installed: boolean;
  threads?: number[];
}

export function findContenders(launcher: Launcher, selection: Selection): Contender[] {
  const stray = Object.keys(selection.preload ?? {}).find((name) => !selection.peer?.[name]);
  if (stray) throw new Error(`--preload names '${stray}', which no --peer does`);
  const entrants: Entrant[] = [
    { name: OURS, platform: OURS, environment: {} },
    ...Object.keys(selection.peer ?? {}).map((name) => namedPeer(launcher, selection, name)),
    ...(selection.installed ? installedPeers(launcher, selection) : []),
  ];
  const twice = entrants.find(({ name }, at) => entrants.findIndex((e) => e.name === name) < at);
  if (twice) throw new Error(`two platforms are named '${twice.name}'`);
  return (selection.threads ?? [undefined]).flatMap((threads) =>
    entrants.map((entrant) => enter(launcher, selection, { ...entrant, threads })),
  );
}

function listDevices(
  launcher: Launcher,
  name: string,
  choice: DeviceChoice,
  conditions: Conditions,
): FoundDevice[] {
  const folder = launcher.freshFolder("list");
  const outcome = launcher.run<FoundDevice[]>({ kind: "list", ...choice }, conditions, folder);
  if (outcome.failure !== undefined) throw new Error(`${name}: ${outcome.failure}`);
  return outcome.value;
}

function namedPeer(launcher: Launcher, selection: Selection, name: string): Entrant {
  const paths = { OCL_ICD_VENDORS: selection.peer?.[name], LD_PRELOAD: selection.preload?.[name] };
  const environment: Conditions["environment"] = {};
  for (const [variable, path] of Object.entries(paths)) {
    if (path === undefined) continue;
    if (!existsSync(path)) throw new Error(`peer '${name}' is missing: ${path} does not exist`);
    environment[variable] = resolve(path);
  }
  const devices = listDevices(launcher, name, { type: selection.device }, { environment });
  const device = devices.find(({ platform }) => platform !== OURS);
  if (device) return { name, platform: device.platform, environment };
  const reason = `${paths.OCL_ICD_VENDORS} gives no ${selection.device} device`;
  throw new Error(`peer '${name}' is missing: ${reason}`);
}

function installedPeers(launcher: Launcher, selection: Selection): Entrant[] {
  const devices = listDevices(
    launcher,
    "installed drivers",
    { type: selection.device },
    { environment: {} },
  );
  const platforms = new Set(devices.map(({ platform }) => platform));
  platforms.delete(OURS);
  return [...platforms].map((platform) => ({ name: platform, platform, environment: {} }));
}

function enter(launcher: Launcher, selection: Selection, entrant: Entrant): Contender {
  const { threads } = entrant;
  const choice = { platform: entrant.platform, type: selection.device };
  const [device] = listDevices(launcher, entrant.name, choice, entrant);
  if (threads && device.computeUnits !== threads) {
    const found = `it has ${device.computeUnits} compute units`;
    throw new Error(`${entrant.name} cannot be held to ${threads} threads: ${found}`);
  }
  const { platform, name, driverVersion, computeUnits } = device;
  const summary = { platform, name, driverVersion, computeUnits };
  return { ...entrant, device: summary };
}
