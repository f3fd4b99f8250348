/** Makes a link to a draft, copies it, and shows it for copying by hand. */
import type { Draft } from "../model/draft.js";
import { encodeLink } from "../model/link.js";
import { html } from "./dom.js";
import { showNotice } from "./notice.js";

export async function share(draft: Draft): Promise<void> {
  let link: string;
  try {
    link = new URL(`#${await encodeLink(draft)}`, location.href).href;
  } catch (error) {
    return showNotice((error as Error).message);
  }
  const field = html("input", { value: link, readOnly: true, ariaLabel: "Link" });
  try {
    await navigator.clipboard.writeText(link);
    showNotice("Link copied. Later edits need a new one.", field);
  } catch {
    showNotice("Copy this link. Later edits need a new one.", field);
  }
  field.select();
}
