// Keys press the buttons, and a decision changes the page in place once the server has saved it.

const TOO_SOON = 300; // ms. Nobody has read a new page by then, so a second press was meant for the last one.
const PATIENCE = 8000; // ms before a silent server is reported

let saving = false;
let shownAt = -Infinity;
sessionStorage.tab ??= crypto.randomUUID();

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox])")) return;
  // A key that is held down would answer questions that nobody has seen.
  if (event.repeat) return event.key === "Enter" && event.preventDefault();
  // On a keyboard of another script, a key stands for the Latin letter in its place.
  const letter = /^[ -~]$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  document.querySelector(`[data-key="${CSS.escape(letter.toLowerCase())}"]`)?.click();
});

addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

addEventListener("change", () => {
  const whole = document.querySelector("button.whole");
  if (whole) whole.disabled = document.querySelector("[name=chosen]:checked") !== null;
});

addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (saving || performance.now() - shownAt < TOO_SOON) return;
  saving = true;
  document.body.setAttribute("aria-busy", "true");
  const waiting = setTimeout(warn, PATIENCE, "BARM has not answered yet, so that may not be saved. Look at its terminal.");
  try {
    await send(form, button);
  } catch {
    fail("BARM has stopped. Run the same command again to go on: your earlier answers are in the file");
  }
  clearTimeout(waiting);
  document.body.removeAttribute("aria-busy");
  saving = false;
});

async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  body.set("revision", document.querySelector("main").dataset.revision);
  body.set("tab", sessionStorage.tab);
  const response = await fetch(button.formAction, { method: "POST", body });
  const text = await response.text();
  if (response.ok) return show(text, response.redirected ? response.url : location.href);
  if (response.status === 412) show(await (await fetch(location.href)).text(), location.href);
  fail(response.headers.get("Content-Type").startsWith("text/plain") ? text : "see the terminal for the cause");
}

function show(html, address) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const details = page.querySelector("details");
  if (details) details.open = document.querySelector("details[open]") !== null;
  const { id, dataset } = document.activeElement;
  const stays = address === location.href && page.querySelector(".answers") !== null;
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  history.replaceState(null, "", address);
  if (!stays) scrollTo(0, 0);
  const focused = dataset.key ? document.querySelector(`[data-key="${dataset.key}"]:not(:disabled)`) : document.getElementById(id);
  (focused ?? document.querySelector("main")).focus({ preventScroll: true });
  shownAt = performance.now();
}

function fail(cause) {
  warn(`That did not go through: ${cause}.`);
}

function warn(words) {
  const failure = document.getElementById("failure");
  failure.textContent = words;
  failure.hidden = false;
}
