// Takes the steps in a file, and prints a line of JSON for each.
import { readFileSync } from "node:fs";
import { Client, WugdError } from "wugd-client";

async function take({ url, key, as, operation, request, timeout }) {
  const wugd = new Client(url, { key });
  const options = { timeoutMs: 1000 * timeout };
  if (as === "job") return wugd.wait((await wugd.submitJob({ operation, request })).job, options);
  const { model, ...fields } = request;
  return wugd[operation](...(model ? [model] : []), fields, options);
}

// A deadline must go off even after garbage has been collected.
setInterval(gc, 300).unref();

for (const step of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const outcome = await take(step).catch((error) => {
    if (error instanceof WugdError) return { error: error.code, message: error.message };
    throw error;
  });
  console.log(JSON.stringify(outcome));
}
