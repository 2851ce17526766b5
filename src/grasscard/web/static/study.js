// The report card. The server keeps nothing, so the study lives here and goes with each request.

import "./grades.js";
import { offerDownloads } from "./downloads.js";
import { cancel, run, showError } from "./jobs.js";

const tool = document.querySelector("#report");
const [picker, drop, cells, earlier, panel, result] = "#files #drop #cells #earlier #read .result"
  .split(" ")
  .map((selector) => tool.querySelector(selector));

// The study as last sent. Downloads use it too, so they match the report on the screen.
let study = { files: [], gold: null, choices: {} };
let earlierChoices = {};

function request({ files, gold, choices }) {
  const body = new FormData();
  for (const file of files) body.append("ratings", file);
  if (gold) body.append("gold", gold);
  body.append("choices", JSON.stringify(choices));
  return body;
}

function report(changes) {
  study = { ...study, ...changes };
  earlier.hidden = true;
  cancel(tool);
  result.replaceChildren();
  return run(tool, "/report", request(study), (event) => {
    if (event.read) {
      study.choices = event.choices;
      panel.innerHTML = event.read;
      showLayoutControls();
      (panel.querySelector(".attention") ?? panel.querySelector("summary")).focus({ preventScroll: true });
      panel.scrollIntoView({ block: "nearest" });
    } else {
      result.innerHTML = event.result;
      if (!panel.querySelector(".attention")) result.focus({ preventScroll: true });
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

/** Files of the same names are taken to be mended, and keep their choices. */
async function start(picked, identity = picked.map((file) => file.name).sort().join("/")) {
  const files = picked.length && (await copies(picked));
  if (!files) return;
  panel.replaceChildren();
  if (identity === study.identity) return void report({ files });
  earlierChoices = study.choices;
  report({ files, identity, gold: null, choices: {} });
  earlier.hidden = Object.keys(earlierChoices).length === 0;
}

/** The values of these controls, by name. One that is left open has none. */
function values(controls) {
  const found = {};
  for (const control of controls) {
    if (!control.name) continue;
    found[control.name] ??= [];
    const open = control.selectedOptions?.[0].matches("[data-open]") ?? !control.value;
    if (!open && (control.type !== "checkbox" || control.checked)) found[control.name].push(control.value);
  }
  return found;
}

/** The choices so far, and the settings changed since. The others only show what was read. */
function choices() {
  const controls = [...panel.querySelector("#settings").elements];
  const changed = controls.filter((control) => control.closest("[data-changed]"));
  const cleared = changed.flatMap(({ dataset }) => dataset.clears?.split(" ") ?? []);
  const visible = changed.filter((control) => !control.closest("[data-for][hidden]"));
  return { ...study.choices, ...Object.fromEntries(cleared.map((name) => [name, []])), ...values(visible) };
}

/** A button, or a form with its fields, answers a question or takes a choice back. */
function answer({ dataset, elements = [] }) {
  const chosen = { ...choices(), ...JSON.parse(dataset.sets ?? "{}") };
  for (const [name, more] of Object.entries(values(elements))) chosen[name] = [...(chosen[name] ?? []), ...more];
  report({ choices: chosen });
}

function markChanged(control) {
  (control.closest("[data-together]") ?? control).dataset.changed = "";
}

function tickAll(button) {
  const boxes = [...button.closest("fieldset").querySelectorAll("input")];
  const checked = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = checked;
  markChanged(button);
}

function showLayoutControls() {
  const { elements, dataset } = panel.querySelector("#settings");
  const layout = elements.layout.value || dataset.found;
  for (const part of panel.querySelectorAll("[data-for]")) {
    part.hidden = Boolean(layout) && !part.dataset.for.split(" ").includes(layout);
  }
}

offerDownloads(tool, (wanted) => {
  const more = Object.entries(wanted).map(([name, value]) => [name, [value]]);
  return ["/download", request({ ...study, choices: { ...study.choices, ...Object.fromEntries(more) } })];
});

async function example(name) {
  try {
    const response = await fetch(`/examples/${name}.csv`);
    start([new File([await response.blob()], `simulated-${name}.csv`)]);
  } catch {
    showError(tool, "grasscard is not answering. Start it again, then retry.");
  }
}

tool.addEventListener("click", ({ target }) => {
  const { dataset, id } = target;
  if (id === "choose") picker.click();
  else if (id === "no-gold") report({ gold: null, choices: { ...choices(), gold_positive: [] } });
  else if (id === "start-over") report({ choices: {} });
  else if (target.matches("#earlier button")) report({ choices: earlierChoices });
  else if (target.matches("button[data-sets]")) answer(target);
  else if (dataset.example) example(dataset.example);
  else if ("all" in dataset) tickAll(target);
});

picker.addEventListener("change", async () => {
  await start([...picker.files]);
  picker.value = ""; // so that the same file, once corrected, can be picked again
});

cells.form.addEventListener("submit", (event) => {
  event.preventDefault();
  start([new File([cells.value], "Pasted cells")], cells.value.split("\n", 1)[0]);
});

panel.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.id === "settings") report({ choices: choices() });
  else answer(event.target);
});

panel.addEventListener("change", async ({ target }) => {
  markChanged(target);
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
