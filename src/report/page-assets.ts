/** The style sheet and the script that the explain page carries inside it. */

export const STYLE = `
:root { color-scheme: light; --line: #d0d7de; --faint: #656d76; --accent: #0969da; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1400px; padding: 0 24px 48px; font: 15px/1.5 system-ui, sans-serif; color: #1f2328; }
h1 { margin: 24px 0 0; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 32px 0 8px; font-size: 19px; border-bottom: 1px solid var(--line); }
h3 { margin: 16px 0 6px; font-size: 15px; }
a { color: var(--accent); }
nav a { margin-right: 16px; }
.faint { color: var(--faint); font-weight: normal; }
.panes { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 16px; }
@media (max-width: 800px) { .panes { grid-template-columns: minmax(0, 1fr); } }
.code { position: relative; max-height: 72vh; overflow: auto; border: 1px solid var(--line); border-radius: 6px;
  font: 12.5px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre; tab-size: 8; }
.code > div { padding: 0 8px; min-width: 100%; width: max-content; }
.code [data-number]::before { content: attr(data-number); display: inline-block; width: 5ch; margin-right: 12px;
  text-align: right; color: var(--faint); }
.code [data-line] { cursor: pointer; }
.code [data-line]:hover { background: #f0f3f6; }
.code [data-line].chosen { background: #fff3b0; }
.code .remark, .code .warning { width: auto; padding-left: 9ch; white-space: normal; font-family: system-ui, sans-serif; }
.remark { background: #ddf4ff; color: #0a4a94; }
.warning { background: #fff1e5; color: #953800; }
.added { background: #dafbe1; }
.removed { background: #ffebe9; }
.gap { background: #f6f8fa; color: var(--faint); }
summary { cursor: pointer; padding: 2px 0; }
.function { margin: 8px 0; padding: 6px 12px; border: 1px solid var(--line); border-radius: 6px; }
.function > summary { font-weight: 600; }
.graph { max-height: 85vh; overflow: auto; }
table { border-collapse: collapse; }
th { font-weight: normal; white-space: nowrap; vertical-align: top; color: var(--faint); }
th, td { padding: 1px 16px 1px 0; text-align: left; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { height: 10px; background: var(--accent); }
.register { display: inline-block; margin: 2px 4px 2px 0; padding: 0 6px; border-radius: 4px; background: #eef1f4; }
`;

/** A click on a line of either pane marks that line in both, and scrolls the other pane to it. */
export const SCRIPT = `
document.querySelector(".panes").addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-line]");
  if (!clicked) return;
  for (const row of document.querySelectorAll(".chosen")) row.classList.remove("chosen");
  for (const pane of document.querySelectorAll(".panes .code")) {
    const rows = pane.querySelectorAll('[data-line="' + clicked.dataset.line + '"]');
    for (const row of rows) row.classList.add("chosen");
    if (rows.length > 0 && !pane.contains(clicked)) pane.scrollTop = rows[0].offsetTop - pane.clientHeight / 3;
  }
});
`;
