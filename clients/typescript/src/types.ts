import type { components, operations } from "./generated/schema.js";

/** The messages by name, as `Schemas["FitResult"]`. */
export type Schemas = components["schemas"];
export type OperationId = keyof operations;

type Json<T> = { content: { "application/json": T } };

export type Body<Id extends OperationId> =
  operations[Id] extends { requestBody: Json<infer T> } ? T : never;

export type Query<Id extends OperationId> = operations[Id]["parameters"]["query"];

export type Result<Id extends OperationId> =
  operations[Id]["responses"] extends { 200: Json<infer T> } ? T : string;
