// Keys press the buttons, and an answer changes the page in place once the server has saved it.

let saving = false;

addEventListener("keydown", (event) => {
  // A key that is held down would answer questions that nobody has seen.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox])")) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

addEventListener("change", () => {
  const whole = document.querySelector("button.whole");
  if (whole) whole.disabled = document.querySelector("[name=chosen]:checked") !== null;
});

addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (saving) return;
  saving = true;
  document.body.setAttribute("aria-busy", "true");
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetch(button.formAction, { method: "POST", body });
    const text = await response.text();
    if (response.ok) show(text, response.url);
    else fail(response.headers.get("Content-Type").startsWith("text/plain") ? text : "see the terminal for the cause");
  } catch {
    fail("BARM has stopped. Run the same command again to go on: your earlier answers are in the file");
  }
  document.body.removeAttribute("aria-busy");
  saving = false;
});

function show(html, address) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const details = page.querySelector("details");
  if (details) details.open = document.querySelector("details[open]") !== null;
  document.title = page.title;
  document.body.replaceChildren(...page.body.children);
  history.replaceState(null, "", address);
  scrollTo(0, 0);
}

function fail(cause) {
  const failure = document.getElementById("failure");
  failure.textContent = `That did not go through: ${cause}.`;
  failure.hidden = false;
}
