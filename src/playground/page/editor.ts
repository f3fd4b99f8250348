/** The CodeMirror editor, and the list of problems under it. */
import { cpp } from "@codemirror/lang-cpp";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { Decoration, keymap, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";
import type { Problem } from "../check/analyze.js";
import { byId, html } from "./dom.js";

/** The words that OpenCL C adds to C, by the class that colours them. */
const WORDS = {
  "cl-keyword": /\b(__)?(kernel|global|local|constant|private|read_only|write_only|read_write)\b/g,
  "cl-type":
    /\b((u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|void|bool|(size|sampler|image\w+)_t)\b/g,
};

function markWords([className, regexp]: [string, RegExp]): Extension {
  const marker = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: className }) });
  const plugin = ViewPlugin.define(
    (view) => ({
      marks: marker.createDeco(view),
      update(update: ViewUpdate): void {
        this.marks = marker.updateDeco(update, this.marks);
      },
    }),
    { decorations: ({ marks }) => marks },
  );
  // The highest precedence makes the innermost element, so a comment's colour can override it.
  return Prec.highest(plugin);
}

export class Editor {
  readonly #view = new EditorView({ parent: byId("editor") });
  readonly #extensions: Extension;

  constructor(onEdit: (source: string) => void) {
    this.#extensions = [
      // The page runs the kernel on this key, so it must not also insert a line.
      keymap.of([{ key: "Mod-Enter", run: () => true }]),
      basicSetup,
      cpp(),
      indentUnit.of("    "),
      syntaxHighlighting(classHighlighter),
      Object.entries(WORDS).map(markWords),
      EditorView.contentAttributes.of({ "aria-label": "Kernel source" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
    ];
  }

  /** Starts a new history. Gives the source as the editor holds it, with plain line ends. */
  load(source: string): string {
    this.#view.setState(EditorState.create({ doc: source, extensions: this.#extensions }));
    byId("problems").replaceChildren();
    return this.#view.state.doc.toString();
  }

  showProblems(problems: Problem[]): void {
    const { state } = this.#view;
    const underlines = problems.flatMap(({ severity, message, place }) => {
      if (!place) return [];
      const [from, to] = [place.from, place.to].map((at) => Math.min(at, state.doc.length));
      return { from, to, message, severity: severity === "note" ? ("info" as const) : severity };
    });
    this.#view.dispatch(setDiagnostics(state, underlines));
    byId("problems").replaceChildren(
      ...problems.map(({ severity, message, place }) => {
        const line = place && state.doc.lineAt(Math.min(place.from, state.doc.length));
        const link = line ? [this.lineLink(line.number, place.from - line.from + 1)] : [];
        return html("li", { className: severity }, ...link, `${severity}: ${message}`);
      }),
    );
  }

  /** A button that puts the cursor there. */
  lineLink(line: number, column: number): HTMLElement {
    const onclick = (): void => {
      const { doc } = this.#view.state;
      const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
      const anchor = Math.min(from + column - 1, to);
      this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
      this.#view.focus();
    };
    return html("button", { className: "line-link", onclick }, `Line ${line}`);
  }
}
