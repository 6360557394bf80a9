// The upload page: takes a file or a folder, sends it with a progress bar, and goes on to its validation.

import { filesIn, zip } from "./folder.js";
import { UNREACHABLE, csrfToken, showProblem } from "./forms.js";

const form = document.getElementById("upload");
const megabytes = (bytes) => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
const sizeText = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : megabytes(bytes));
let chosen = null;

function fits(name, size) {
  const mayBeImage = /\.(tar|tgz|gz|xz|bz2)$/i.test(name);
  const most = Number(mayBeImage ? form.dataset.mostImageBytes : form.dataset.mostBytes);
  showProblem(form, size > most ? `${name} is ${megabytes(size)}, and the limit is ${megabytes(most)}.` : "");
  return size <= most;
}

function choose(file) {
  if (!file || !fits(file.name, file.size)) return;
  chosen = file;
  document.getElementById("chosen").textContent = `${file.name} (${sizeText(file.size)})`;
  form.querySelector(".dropzone").classList.add("filled");
}

async function chooseDropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length < 2 && !entries[0]?.isDirectory) return choose(files[0]);
  const name = entries.length === 1 ? entries[0].name : "bot";
  try {
    const found = await filesIn(entries);
    if (fits(name, found.reduce((sum, [, file]) => sum + file.size, 0))) choose(new File([await zip(found)], `${name}.zip`));
  } catch {
    showProblem(form, "That folder cannot be read. Zip it, and drop the zip.");
  }
}

function send() {
  const query = new URLSearchParams({ filename: chosen.name });
  for (const [key, value] of new FormData(form)) if (key !== "file" && value.trim()) query.set(key, value);
  // An assignment's form says where its hand-ins go.
  const { receipts } = form.dataset;
  const bar = form.querySelector("progress");
  const request = new XMLHttpRequest();
  request.open("POST", `/api/v1${receipts ?? "/submissions"}?${query}`);
  request.setRequestHeader("X-CSRF-Token", csrfToken());
  request.setRequestHeader("Content-Type", "application/octet-stream");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  // The server still has to unpack and check it.
  request.upload.onload = () => bar.removeAttribute("value");
  request.onloadend = () => {
    const { status, response } = request;
    [form.ariaBusy, bar.hidden] = ["false", true];
    if (status === 202 && receipts) location.assign(`${receipts}/${response.id}`);
    else if (status === 202) location.assign(`/bots/${encodeURIComponent(response.bot)}/versions/${response.version}`);
    else if (response) showProblem(form, response.detail);
    else if (status) showProblem(form, `A proxy in front of the arena refused the upload, with status ${status}.`);
    else showProblem(form, `${UNREACHABLE} If the file has changed since you chose it, choose it again.`);
  };
  [form.ariaBusy, bar.hidden, bar.value] = ["true", false, 0];
  request.send(chosen);
}

function listen() {
  const zone = form.querySelector(".dropzone");
  const input = form.elements.file;
  const takeInput = () => {
    choose(input.files[0]);
    // So that the same file, once it is mended, counts as a change.
    input.value = "";
  };
  input.addEventListener("change", takeInput);
  // On a slow connection a file can be chosen before this script has loaded.
  takeInput();
  // The whole page takes a drop, as a near miss would make the browser open the file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    chooseDropped(event.dataTransfer);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showProblem(form, chosen ? "" : "Choose a file first.");
    if (chosen && form.ariaBusy !== "true") send();
  });
  form.querySelector("button").disabled = false;
}

if (form) listen();
