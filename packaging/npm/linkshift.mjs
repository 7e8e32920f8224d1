#!/usr/bin/env node
// Runs the binary that this package carries for this platform.

import { spawn } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { URL, fileURLToPath } from "node:url";

/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/**
 * Exits with status 2, since 1 would say that links are broken.
 * @param {string} cause
 * @returns {never}
 */
function giveUp(cause) {
  process.stderr.write(`linkshift: ${cause}; build linkshift from source with cargo\n`);
  process.exit(2);
}

const binaries = fileURLToPath(new URL("binaries", import.meta.url));
const platform = `${process.platform}-${process.arch}`;
const binary = join(binaries, platform, process.platform === "win32" ? "linkshift.exe" : "linkshift");
if (!existsSync(binary)) {
  const carried = readdirSync(binaries).join(", ");
  giveUp(`this package has no binary for ${platform}, only for ${carried}`);
}

// Listen first, so that no signal ends the launcher and leaves the binary running.
for (const signal of FORWARDED_SIGNALS) {
  process.on(signal, () => child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => {
  const hint = process.platform === "linux" ? " (it needs glibc)" : "";
  giveUp(`the binary for ${platform} does not start${hint}: ${error.message}`);
});
child.on("exit", (status, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 2);
  if (signal) {
    // A shell stops its script only if the command itself died of the signal.
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
