/** What a user edits. It is plain text throughout, so it can be stored and sent as JSON. */
import { isRecord } from "../../api/checks.js";

/** The text of a kernel's fields, by their keys. An absent or blank one has its default. */
export type Settings = Record<string, string>;

export interface Draft {
  source: string;
  /** As for `clBuildProgram`. */
  options: string;
  /** Runs are in checked mode. */
  check?: true;
  /** The chosen kernel. */
  kernel: string;
  /** By kernel name. */
  settings: Record<string, Settings>;
}

export function isDraft(value: unknown): value is Draft {
  if (!isRecord(value)) return false;
  const { source, options, check, kernel, settings } = value;
  return (
    [source, options, kernel].every(isText) &&
    (check === undefined || check === true) &&
    isRecord(settings) &&
    Object.values(settings).every(
      (fields) => isRecord(fields) && Object.values(fields).every(isText),
    )
  );
}

function isText(value: unknown): boolean {
  return typeof value === "string";
}

/** A kernel may be called `constructor`, so only own properties count. */
export function settingsOf(draft: Draft, kernel = draft.kernel): Settings {
  return Object.hasOwn(draft.settings, kernel) ? draft.settings[kernel] : {};
}

export function withSettings(draft: Draft, settings: Settings): Draft {
  return { ...draft, settings: { ...draft.settings, [draft.kernel]: settings } };
}
