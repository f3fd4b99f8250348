import * as weftcl from "weftcl";

window.weftcl = weftcl;
