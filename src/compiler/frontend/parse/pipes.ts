/** The `pipe` specifier. The word is special only before a type, so it stays free as a name. */
import { PIPES } from "../../builtins/pipes/symbols.js";
import type { Span } from "../../diagnostics.js";
import type { Checker } from "../check/checker.js";
import { quoted } from "../types/names.js";
import { type CType, isComplete, pipeOf } from "../types/types.js";
import type { Parser } from "./parser.js";

const packetKinds: ReadonlySet<CType["kind"]> = new Set([
  "integer",
  "floating",
  "vector",
  "pointer",
  "array",
  "record",
]);

/** For a place where the specifiers have given no type yet. */
export function atPipeSpecifier(p: Parser): boolean {
  return p.at("pipe") && p.peek().kind === "identifier" && p.c.lookUp("pipe")?.kind !== "typedef";
}

export function declaredPipe(c: Checker, keyword: Span, packet: CType): CType {
  if (!c.hasFeature(PIPES)) {
    return c.typeError(keyword, "pipes are not available", c.featureHint(PIPES));
  }
  if (packet.kind === "error") return packet;
  if (packetKinds.has(packet.kind) && isComplete(packet)) return pipeOf(packet, "read_only");
  return c.typeError(keyword, `a pipe cannot have packets of type ${quoted(packet)}`);
}
