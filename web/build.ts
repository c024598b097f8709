// Builds the pages, the drawer and the Kitchen tab into the Python package.
import { globSync } from "node:fs";
import { resolve } from "node:path";
import { build, type InlineConfig, type Rolldown } from "vite";

const root = import.meta.dirname;
const STATIC = resolve(root, "../src/frontdesk/static");
const KITCHEN = resolve(root, "../src/frontdesk/plugins/kitchen");
// The first versions with light-dark(), which the themes rest on.
const target = ["chrome123", "firefox125", "safari17.5"];
const shared: InlineConfig = { root, base: "./", configFile: false, logLevel: "warn" };

/** One classic script, for a host that loads it with a plain script tag. */
function script(entry: string, outDir: string, file: string, more: InlineConfig) {
  const lib = { entry, name: "frontdesk", formats: ["iife" as const], fileName: () => file };
  return build({
    ...shared,
    ...more,
    publicDir: false,
    build: { target, outDir, emptyOutDir: false, lib },
  });
}

/** Modules that stand alone, for src/kitchen/parts.ts to fetch. */
function kitchenParts() {
  const input = [
    "src/markdown/highlight.ts",
    "src/markdown/typeset.ts",
    ...globSync("src/words/languages/*.json", { cwd: root }),
  ];
  return build({
    ...shared,
    publicDir: false,
    json: { namedExports: false },
    build: {
      target,
      outDir: KITCHEN,
      emptyOutDir: false,
      rolldownOptions: {
        input: input.map((file) => resolve(root, file)),
        preserveEntrySignatures: "strict",
        output: { entryFileNames: "part-[name].js" },
      },
    },
  });
}

const pages = (await build({
  ...shared,
  build: {
    target,
    outDir: STATIC,
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "LICENSES.md" },
    rolldownOptions: {
      input: { page: resolve(root, "index.html"), drawer: resolve(root, "src/drawer/mount.tsx") },
      preserveEntrySignatures: "allow-extension",
      output: {
        chunkFileNames: ({ isDynamicEntry }) =>
          `assets/${isDynamicEntry ? "[name]" : "shared"}-[hash].js`,
      },
    },
  },
})) as Rolldown.RolldownOutput;

const drawer = pages.output.find((file) => file.type === "chunk" && file.name === "drawer");
if (!drawer) throw new Error("The build made no drawer module.");

await script("src/drawer/element.ts", STATIC, "embed.js", {
  define: { DRAWER_MODULE: JSON.stringify(drawer.fileName) },
});
await script("src/kitchen/tab.tsx", KITCHEN, "tab.js", {
  resolve: { alias: { "../parts": resolve(root, "src/kitchen/parts.ts") } },
});
await kitchenParts();
