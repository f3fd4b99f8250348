/** The list of lessons, and the text of the one that is open. */
import { LESSONS, type Lesson, SCRATCH } from "../lessons/index.js";
import sharedText from "../lessons/shared.lesson.html?raw";
import { decodeLink, LINK_PREFIX } from "../model/link.js";
import { byId, html } from "./dom.js";

const BUILT_IN = [...LESSONS, SCRATCH];

/** The last link that was opened stays in the list, as the way back to its edits. */
let shared: Lesson | undefined;

/** Rejects a link that cannot be read. Any other unknown fragment gives the first lesson. */
export async function findLesson(fragment: string): Promise<Lesson> {
  if (!fragment.startsWith(LINK_PREFIX)) {
    return BUILT_IN.find((lesson) => lesson.fragment === fragment) ?? LESSONS[0];
  }
  const draft = await decodeLink(fragment);
  shared = { fragment, title: "Shared kernel", text: sharedText, draft };
  return shared;
}

export function isBuiltIn(lesson: Lesson): boolean {
  return BUILT_IN.includes(lesson);
}

export function showLesson(open: Lesson): void {
  const hadFocus = byId("lessons").contains(document.activeElement);
  const links = [...BUILT_IN, ...(shared ? [shared] : [])].map((lesson) => {
    const number = LESSONS.indexOf(lesson) + 1;
    const badge = number > 0 ? [html("b", {}, `${number}`)] : [];
    const ariaCurrent = lesson === open ? "page" : null;
    return html("a", { href: `#${lesson.fragment}`, ariaCurrent }, ...badge, lesson.title);
  });
  byId("lessons").replaceChildren(...links);
  const current = links.find((link) => link.ariaCurrent);
  if (hadFocus) current?.focus();
  current?.scrollIntoView({ block: "nearest", inline: "center" });

  document.title = `${open.title} · WeftCL playground`;
  byId("lesson-title").textContent = open.title;
  // The text is always one of the playground's own files.
  byId("lesson-text").innerHTML = open.text;
}
