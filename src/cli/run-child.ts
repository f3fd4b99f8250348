/** The process in which `weftcl run` does its work. Its one argument is the request, as JSON. */
import { reportFailure, reportStrayFailures } from "./errors.js";
import { runKernel } from "./run.js";

// A kernel may never end, and must not outlive the command.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.channel?.unref();

reportStrayFailures();
if (process.connected) await runKernel(JSON.parse(process.argv[2])).catch(reportFailure);
