// The report card. The server keeps nothing, so the study lives here and goes with each request.

import { cancel, run, showError } from "./jobs.js";

const tool = document.querySelector("#report");
const [picker, drop, cells, panel, result] = ["#files", "#drop", "#cells", "#read", ".result"].map(
  (selector) => tool.querySelector(selector),
);
// These choices name columns and labels, so they do not carry over to another sheet.
const OF_A_SHEET = "subject subject2 rater rating occasion count columns label by gold".split(" ");

// The study as last sent. Downloads use it too, so they match the report on the screen.
let study = { files: [], gold: null, choices: {} };

function request({ files, gold, choices }) {
  const body = new FormData();
  for (const file of files) body.append("ratings", file);
  if (gold) body.append("gold", gold);
  body.append("choices", JSON.stringify(choices));
  return body;
}

function report(changes) {
  study = { ...study, ...changes };
  cancel(tool);
  result.replaceChildren();
  return run(tool, "/report", request(study), (event) => {
    if (event.read) {
      panel.innerHTML = event.read;
      showLayoutControls();
      (panel.querySelector(".attention") ?? panel.querySelector("summary")).focus({ preventScroll: true });
      panel.scrollIntoView({ block: "nearest" });
    } else {
      result.innerHTML = event.result;
      result.focus({ preventScroll: true });
      panel.scrollIntoView();
    }
  });
}

/** Copies in memory, since a browser will not send a file that has changed since it was picked. */
async function copies(files, alongside = []) {
  const { megabytes, most, refusal } = picker.dataset;
  const bytes = [...files, ...alongside].reduce((sum, file) => sum + file.size, 0);
  if (bytes > megabytes * 1e6 || files.length > most) return showError(tool, refusal);
  try {
    return await Promise.all(files.map(async (f) => new File([await f.arrayBuffer()], f.name)));
  } catch {
    showError(tool, "That cannot be opened. Choose files, not a folder.");
  }
}

async function start(picked) {
  const files = picked.length && (await copies(picked));
  if (!files) return;
  panel.replaceChildren();
  report({ files, gold: null, choices: {} });
}

/** The controls' values, without those that only show what the reader found for itself. */
function choices() {
  const chosen = {};
  for (const control of panel.elements) {
    const unused = control.closest("[data-untouched], [data-for][hidden]");
    if (!control.name || !control.value || unused) continue;
    if (control.type !== "checkbox" || control.checked) (chosen[control.name] ??= []).push(control.value);
  }
  if (chosen.sheet?.[0] !== study.choices.sheet?.[0]) {
    for (const name of OF_A_SHEET) delete chosen[name];
  }
  return chosen;
}

function showLayoutControls() {
  const layout = panel.elements.layout.value || panel.querySelector("details").dataset.found;
  for (const part of panel.querySelectorAll("[data-for]")) {
    part.hidden = Boolean(layout) && !part.dataset.for.split(" ").includes(layout);
  }
}

function download({ download, group = "" }) {
  const choices = { ...study.choices, download: [download], group: [group] };
  run(tool, "/download", request({ ...study, choices }), ({ file, data }) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))]));
    link.download = file;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

async function example(name) {
  try {
    const response = await fetch(`/examples/${name}.csv`);
    start([new File([await response.blob()], `simulated-${name}.csv`)]);
  } catch {
    showError(tool, "grasscard is not answering. Start it again, then retry.");
  }
}

async function copyPaper(button) {
  const texts = button.closest(".paper").querySelectorAll("dd, li");
  await navigator.clipboard.writeText([...texts].map((text) => text.textContent).join("\n\n"));
  button.textContent = "Copied";
}

tool.addEventListener("click", ({ target }) => {
  const { dataset, id, value } = target;
  if (id === "choose") picker.click();
  else if (id === "no-gold") report({ gold: null, choices: choices() });
  else if (id === "start-over") report({ choices: {} });
  else if (dataset.example) example(dataset.example);
  else if (dataset.download) download(dataset);
  else if ("copy" in dataset) copyPaper(target);
  else if (dataset.control) {
    const chosen = choices();
    (chosen[dataset.control] ??= []).push(value);
    report({ choices: chosen });
  }
});

picker.addEventListener("change", async () => {
  await start([...picker.files]);
  picker.value = ""; // so that the same file, once corrected, can be picked again
});

cells.form.addEventListener("submit", (event) => {
  event.preventDefault();
  start([new File([cells.value], "Pasted cells")]);
});

panel.addEventListener("submit", (event) => {
  event.preventDefault();
  report({ choices: choices() });
});

panel.addEventListener("change", async ({ target }) => {
  target.closest("[data-untouched]")?.removeAttribute("data-untouched");
  showLayoutControls();
  if (target.id === "gold" && target.files.length) {
    const gold = await copies([...target.files], study.files);
    if (gold) report({ gold: gold[0], choices: choices() });
  }
});

// A file dropped anywhere counts: a near miss would otherwise replace the page with the file.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.id === "gold") return;
    event.preventDefault();
    drop.classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    if (tool.hidden) location.hash = tool.id;
    start([...event.dataTransfer.files]);
  });
}
