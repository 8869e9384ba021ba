// Writes src/generated/scene.ts from the scene's JSON Schema.
//
// General converters drop the keywords that stand beside a `$ref`, which this schema relies on.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const schema = JSON.parse(readFileSync(new URL("../../../data/scene.schema.json", import.meta.url), "utf8"));

/** Lays a schema's own keywords over those that it refers to. */
function resolve({ $ref, ...own }) {
  if (!$ref) return own;
  const base = resolve(schema.$defs[$ref.split("/").at(-1)]);
  const merged = { ...base, ...own };
  for (const key of ["properties", "items"]) if (base[key] && own[key]) merged[key] = { ...base[key], ...own[key] };
  return merged;
}

function arrayType({ items = {}, prefixItems, minItems, maxItems }) {
  if (prefixItems) return `[${prefixItems.map((item, i) => typeOf(item) + (i < minItems ? "" : "?")).join(", ")}]`;
  const item = typeOf(items);
  return minItems > 1 && minItems === maxItems ? `[${Array(minItems).fill(item).join(", ")}]` : `(${item})[]`;
}

function objectType({ properties = {}, required = [] }) {
  const members = Object.entries(properties).map(([key, value]) => {
    const { description, default: usual } = resolve(value);
    const note = [description, usual !== undefined && `@default ${JSON.stringify(usual)}`].filter(Boolean).join(" ");
    return `${note && `/** ${note} */\n`}${JSON.stringify(key)}${required.includes(key) ? "" : "?"}: ${typeOf(value)};`;
  });
  return `{\n${members.join("\n")}\n}`;
}

const emitter = schema.properties.emitters.items;
const named = new Map([
  [schema, "Scene"],
  [emitter, "Emitter"],
  [resolve(emitter).properties.revisions.items, "Revision"],
  [schema.$defs.settings, "Settings"],
]);

function typeOf(keywords) {
  if (named.has(keywords)) return named.get(keywords);
  const resolved = resolve(keywords);
  if (resolved.enum) return resolved.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  const of = { array: arrayType, object: objectType, integer: () => "number" };
  return [resolved.type ?? "unknown"]
    .flat()
    .map((type) => of[type]?.(resolved) ?? type)
    .join(" | ");
}

const folder = new URL("../src/generated/", import.meta.url);
const interfaces = [...named].map(([keywords, name]) => `export interface ${name} ${objectType(resolve(keywords))}\n`);
mkdirSync(folder, { recursive: true });
writeFileSync(new URL("scene.ts", folder), `// Generated from data/scene.schema.json.\n\n${interfaces.join("\n")}`);
