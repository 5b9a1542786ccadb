// The page holds no markup from a user: their text travels as JSON, and the script puts it into text nodes.
import { createHash } from "node:crypto";
import type { Recorded } from "../recorded.js";
import type { Report } from "../report.js";
import { DATA_ELEMENT_ID } from "./data.js";
import { pageData } from "./page-data.js";

/** The bundles that the build makes of `page/`. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export function htmlPage(report: Report, recorded: Recorded, { script, style }: PageAssets): string {
  // With no "<", nothing in the data can end its element or open a comment.
  const data = JSON.stringify(pageData(report, recorded)).replaceAll("<", "\\u003c");
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>wavesan</title>
<style>${style}</style>
</head>
<body aria-busy="true">
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="${DATA_ELEMENT_ID}">${data}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}
