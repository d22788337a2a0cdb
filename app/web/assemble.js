// node assemble.js BUILD OUT: the page as one file, with a place for the lessons that the library fills.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

const [build, out] = process.argv.slice(2);
const read = (name) => readFileSync(join(import.meta.dirname, "page", name), "utf8");

// A page in one file cannot import, so its modules share one scope, each after those that it uses.
const modules = ["dom", "engine", "paint", "figure", "controls", "words", "files", "main"].map((name) =>
  read(`${name}.js`).replace(/^import .*\n|^export /gm, ""),
);
const parts = {
  style: read("page.css"),
  engine: gzipSync(readFileSync(join(build, "engine.wasm")), { level: 9 }).toString("base64"),
  loader: readFileSync(join(build, "engine.js"), "utf8"),
  script: modules.join("\n"),
};
mkdirSync(dirname(out), { recursive: true });
writeFileSync(out, read("page.html").replace(/@(style|engine|loader|script)@/g, (_, name) => parts[name]));
