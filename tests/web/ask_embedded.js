// Reads a list of questions, each a kind and a query, and writes what a page in one file answers.

import { json } from "node:stream/consumers";
import { embeddedSource } from "../../holdline_cli/_web/static/sources/embedded.js";
import { whole } from "./whole_game.js";

const source = embeddedSource(whole);
const results = [];
for (const [kind, query] of await json(process.stdin)) {
  const { content, refusal } = await source(kind, { query });
  results.push(content ?? refusal);
}
console.log(JSON.stringify(results));
