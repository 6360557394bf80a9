// Sends forms without leaving the page, so that a refusal shows beside what was typed and loses none of it.

export const csrfToken = () => document.querySelector('meta[name="csrf-token"]').content;
export const UNREACHABLE = "The server cannot be reached. Check your connection and try again.";

export function showProblem(form, message) {
  form.querySelector(".problem")?.remove();
  if (!message) return;
  const problem = Object.assign(document.createElement("p"), { className: "problem notice bad lines", role: "alert" });
  problem.textContent = message;
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function go(path) {
  const target = new URL(path, location.href);
  const samePage = target.pathname + target.search === location.pathname + location.search;
  if (samePage) location.reload();
  else location.assign(target);
}

async function send(form, submitter) {
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const headers = { Accept: "application/json", "X-CSRF-Token": csrfToken() };
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
  const response = await fetch(action, { method: "POST", body, headers });
  if (response.ok && response.headers.get("Content-Type").startsWith("text/html")) {
    // A page that shows a secret once has no address of its own.
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // A preview goes into its form, which still holds the chosen file.
    const preview = page.querySelector("[data-preview]");
    if (preview) return form.querySelector("[data-preview]").replaceWith(preview);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.dispatchEvent(new Event("refreshed"));
    scrollTo(0, 0);
    return;
  }
  const answer = await response.json();
  if (response.ok) go(answer.location);
  else showProblem(form, answer.detail);
}

// A preview is of the form as it was, so it goes when the form changes. Its own fields answer its questions.
document.addEventListener("change", ({ target }) => {
  const preview = target.form?.querySelector("[data-preview]");
  // A file that it offers was made before this answer.
  if (preview?.contains(target)) preview.querySelector("a[download]")?.remove();
  else preview?.replaceChildren();
});

export async function onSubmit(event) {
  const form = event.target;
  // Not form.matches(), which a field called "matches" would hide.
  if (event.defaultPrevented || !form.hasAttribute("data-inline")) return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  showProblem(form, "");
  await send(form, event.submitter).catch(() => showProblem(form, UNREACHABLE));
  form.ariaBusy = "false";
}
