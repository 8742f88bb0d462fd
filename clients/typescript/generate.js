// From openapi.json, writes the types and one method for each operation.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const document = JSON.parse(readFileSync("openapi.json", "utf8"));

function method(path, verb, operation) {
  const id = operation.operationId;
  const name = id.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const parameters = operation.parameters ?? [];
  const inPath = [...path.matchAll(/{(\w+)}/g)].map(([, part]) => `${part}: string | number, `);
  const inQuery = parameters.filter((parameter) => parameter.in === "query");
  const optional = inQuery.some((parameter) => parameter.required) ? "" : "?";
  let request = "";
  if (operation.requestBody) request = `request: Body<"${id}">, `;
  else if (inQuery.length) request = `request${optional}: Query<"${id}">, `;
  const url = path.replace(/{(\w+)}/g, "${segment($1)}");
  const route = `method: "${verb.toUpperCase()}", path: \`${url}\``;
  const repeatable = `repeatable: ${Boolean(operation["x-repeatable"])}`;
  return `
  /** ${operation.description?.replaceAll("*/", "*\\/") ?? id} */
  async ${name}(${inPath.join("")}${request}options?: CallOptions): Promise<Result<"${id}">> {
    return this.send({ ${route}, ${repeatable} }, ${request ? "request" : "{}"}, options);
  }`;
}

const methods = Object.entries(document.paths).flatMap(([path, verbs]) =>
  Object.entries(verbs).map(([verb, operation]) => method(path, verb, operation)),
);

mkdirSync("src/generated", { recursive: true });
writeFileSync(
  "src/generated/schema.ts",
  // A field with a default may be left out of a request.
  astToString(await openapiTS(document, { defaultNonNullable: false })),
);
writeFileSync(
  "src/generated/operations.ts",
  `import { type CallOptions, segment, Transport } from "../transport.js";
import type { Body, Query, Result } from "../types.js";

export class Operations extends Transport {${methods.join("\n")}
}
`,
);
