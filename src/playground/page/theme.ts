/** Light or dark: the system's choice, until the user makes one. */
import { byId } from "./dom.js";
import { readStored, store } from "./storage.js";

export function setUpTheme(): void {
  const { style } = document.documentElement;
  style.colorScheme = readStored("theme") ?? "";
  byId("theme").onclick = (): void => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
    store("theme", style.colorScheme);
  };
}
