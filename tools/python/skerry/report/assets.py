"""The page's style sheet and its one script."""

STYLE = """
:root { color-scheme: light; --ink: #1d2733; --grey: #56626f; --rule: #dde2e8; --blue: #0064a0; }
body { margin: 0 auto; padding: 1.5rem 1rem 3rem; max-width: 70rem; color: var(--ink);
  background: white; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 2.5rem 0 0; padding-top: 1rem; border-top: 2px solid var(--ink); font-size: 1.3rem; }
h3 { margin: 0; font-size: 1rem; }
a { color: var(--blue); }
.aside, .label, figcaption, dt, footer { color: var(--grey); font-size: .87rem; }
.aside { margin: .2rem 0 1rem; }
.label { margin: .6rem 0 0; }
footer { margin-top: 2.5rem; }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12.5rem, 45%), 1fr));
  gap: .6rem 1.2rem; margin: 1.2rem 0; }
dd { margin: 0; }
pre, code { font: .87rem/1.45 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre-wrap; }
pre { margin: .4rem 0; padding: .7rem .9rem; max-height: 20rem; overflow: auto;
  background: #f4f6f8; }
.verdict { margin: 1.2rem 0; padding: .8rem 1rem .4rem; border-left: 4px solid var(--blue);
  background: #eef5fa; }
.verdict p { margin: .4rem 0; max-width: 56rem; }
.figures { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1.8rem 1.5rem;
  margin: 1.8rem 0; }
figure { margin: 0; }
figure.wide { grid-column: 1 / -1; }
figure header { display: flex; gap: .4rem; align-items: baseline; margin-bottom: .3rem; }
figure h3 { flex: 1; }
figure svg { display: block; width: 100%; height: auto; max-width: 36rem; }
figure.wide svg { min-width: 50rem; max-width: none; }
button { padding: .1rem .55rem; border: 1px solid var(--rule); border-radius: 4px; background: none;
  color: var(--blue); font: inherit; font-size: .8rem; cursor: pointer; }
button:hover { border-color: var(--blue); }
.scroll { overflow: auto; }
table { margin: .5rem 0; border-collapse: collapse; font-size: .87rem; overflow-wrap: normal;
  font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left;
  vertical-align: top; }
td code { display: block; min-width: 16rem; max-height: 12rem; overflow: auto;
  overflow-wrap: anywhere; }
.results td:not(:last-child) { white-space: nowrap; }
.results td:last-child { min-width: 9rem; }
details { margin: .4rem 0; }
summary { cursor: pointer; font-weight: 600; }
@media screen and (max-width: 46rem) { .figures { grid-template-columns: minmax(0, 1fr); } }
@media screen and (max-width: 52rem) {
  figure.wide figcaption::before { content: "Scroll sideways for the rest. "; }
}
@media print {
  button { display: none; }
  figure { break-inside: avoid; }
  figure.wide svg { min-width: 0; }
  pre, td code { max-height: none; }
}
"""

SCRIPT = """
async function asPng(svg, url) {
  const picture = new Image();
  picture.src = url;
  await picture.decode();
  const canvas = document.createElement("canvas");
  const box = svg.viewBox.baseVal, pixelsInAPoint = 200 / 72;
  canvas.width = box.width * pixelsInAPoint;
  canvas.height = box.height * pixelsInAPoint;
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return URL.createObjectURL(await new Promise(done => canvas.toBlob(done)));
}

for (const button of document.querySelectorAll("button[data-format]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const figure = button.closest("figure"), svg = figure.querySelector("svg");
    const source = new XMLSerializer().serializeToString(svg);
    const url = URL.createObjectURL(new Blob([source], {type: "image/svg+xml"}));
    const link = document.createElement("a");
    link.download = `${figure.id}.${button.dataset.format}`;
    link.href = button.dataset.format === "png" ? await asPng(svg, url) : url;
    link.click();
  });
}
"""
