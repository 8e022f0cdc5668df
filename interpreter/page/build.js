// Bundles the page into the folder given, with the licence of every package that ends up in it.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../orbat/apps/workbench/static";

const { metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "workbench" },
    { in: "src/site/worker/worker.ts", out: "worker" },
    { in: "src/site/offline/service-worker.ts", out: "service-worker" },
    { in: "src/styles/index.css", out: "workbench" },
  ],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  lineLimit: 500,
  metafile: true,
  banner: { js: "/* Built by .ci/web. It includes other people's code: see third-party-notices.txt. */" },
});

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(packages)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file to pass on.`);
  return `== ${name} ${version} ==\n\n${readFileSync(`${folder}/${licence}`, "utf8").trim()}\n`;
});
writeFileSync(
  `${outdir}/third-party-notices.txt`,
  ["The page includes these packages, each under its own licence.\n", ...notices].join("\n"),
);
for (const file of ["index.html", "icon.svg"]) copyFileSync(`src/${file}`, `${outdir}/${file}`);
