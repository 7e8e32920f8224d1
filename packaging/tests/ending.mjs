// Runs a command, and prints the signal that ended it, or else its exit status.

import { spawnSync } from "node:child_process";
import process from "node:process";

const { signal, status } = spawnSync(process.argv[2], process.argv.slice(3), { stdio: "inherit" });
process.stdout.write(`${signal ?? status}\n`);
