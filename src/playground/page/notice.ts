/** The bar under the header, for what concerns the whole page. */
import { byId } from "./dom.js";

export function showNotice(...contents: (Node | string)[]): void {
  byId("notice-text").replaceChildren(...contents);
  byId("notice").hidden = false;
  byId("notice-close").onclick = hideNotice;
}

export function hideNotice(): void {
  byId("notice").hidden = true;
}
