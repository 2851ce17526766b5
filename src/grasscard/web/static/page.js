// The three tools, and the two small forms. All HTML comes from the server's templates.

import { offerDownloads } from "./downloads.js";
import { cancel, run } from "./jobs.js";
import "./study.js";

const tools = [...document.querySelectorAll(".tool")];

function showTool() {
  const wanted = tools.find((tool) => `#${tool.id}` === location.hash) ?? tools[0];
  for (const tool of tools) {
    tool.hidden = tool !== wanted;
    document.querySelector(`.top a[href="#${tool.id}"]`).ariaCurrent = tool.hidden ? null : "page";
  }
}
addEventListener("hashchange", showTool);
showTool();

for (const form of document.querySelectorAll("form[data-job]")) {
  const tool = form.closest(".tool");
  const result = tool.querySelector(".result");
  let sent; // so that a download matches the answer on the screen, whatever has been typed since
  offerDownloads(tool, (wanted) => [form.dataset.job, new URLSearchParams({ ...sent, ...wanted })]);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    cancel(tool);
    result.replaceChildren();
    sent = Object.fromEntries(new FormData(form));
    run(tool, form.dataset.job, new URLSearchParams(sent), (answer) => {
      result.innerHTML = answer.result;
      result.focus();
    });
  });
}

// A plan does not ask for what it is to find.
const plan = document.querySelector("#plan form");
function hideUnknown() {
  for (const { value, selected } of plan.elements.unknown.options) {
    plan.elements[value].disabled = plan.elements[value].closest("label").hidden = selected;
  }
}
plan.elements.unknown.addEventListener("change", hideUnknown);
hideUnknown();
