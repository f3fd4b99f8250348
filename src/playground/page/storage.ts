/** Keeps edits and preferences in the browser's storage. A draft goes by its address's fragment. */
import { type Draft, isDraft } from "../model/draft.js";
import { showNotice } from "./notice.js";

const PREFIX = "weftcl-playground/";

/** What storage refused. It lasts until the page is closed. */
const unsaved = new Map<string, string | null>();

export function readStored(key: string): string | null {
  if (unsaved.has(key)) return unsaved.get(key) ?? null;
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

export function store(key: string, text: string | null): void {
  try {
    if (text === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
    unsaved.delete(key);
  } catch {
    if (unsaved.size === 0) {
      showNotice(
        "The browser's storage is full or off, so a reload loses your edits. Share keeps them in a link.",
      );
    }
    unsaved.set(key, text);
  }
}

export function loadDraft(fragment: string): Draft | undefined {
  try {
    const draft: unknown = JSON.parse(readStored(`draft/${fragment}`) ?? "null");
    return isDraft(draft) ? draft : undefined;
  } catch {
    return undefined;
  }
}

/** Without a draft, forgets the edits. */
export function saveDraft(fragment: string, draft: Draft | undefined): void {
  store(`draft/${fragment}`, draft ? JSON.stringify(draft) : null);
}
