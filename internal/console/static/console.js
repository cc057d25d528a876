"use strict";
// Runs before the page is drawn, so that the chosen theme does not flash. Everything else is delegated from the document.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

function toast(text, failure = false) {
  const fresh = one("#toast").cloneNode();
  fresh.classList.toggle("failure", failure);
  fresh.textContent = text;
  one("#toast").replaceWith(fresh);
}

// Buttons

on("click", "#toast", () => toast(""));
on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-theme-switch]", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
});
on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast("Copied.");
  } catch {
    toast("The browser does not let this page copy. Select the text instead.", true);
  }
});
on("click", "body", (_, event) => all(".menu[open]").forEach((menu) => (menu.open = menu.contains(event.target))));

// Choosing rows

function countPicked() {
  const boxes = all(".pick [name]");
  const picked = boxes.filter((box) => box.checked).length;
  one("[data-picked]").textContent = `${picked} selected`;
  Object.assign(one("[data-pick-all]"), { checked: picked === boxes.length, indeterminate: picked > 0 && picked < boxes.length });
}
on("change", "[data-pick-all]", (master) => all(".pick [name]").forEach((box) => (box.checked = master.checked)));
on("change", ".pick", countPicked);
addEventListener("pageshow", () => one("[data-pick-all]") && countPicked());
on("keydown", "[data-narrow]", (_, event) => event.key === "Enter" && event.preventDefault());
on("input", "[data-narrow]", (input) => {
  const wanted = input.value.trim().toLowerCase();
  all("label", input.parentElement).forEach((label) => (label.hidden = !label.textContent.toLowerCase().includes(wanted)));
});

// A result that offers an action holds only for what the form said when it was sent.
on("input", "[data-result]", (form) => one(form.dataset.result).replaceChildren());

// Filters

let typing;
on("input", ".filters [type=search]", (input) => {
  clearTimeout(typing);
  typing = setTimeout(() => htmx.trigger(input.form, "refilter"), 250);
});
on("change", ".filters :is(select, [type=text])", (field) => htmx.trigger(field.form, "refilter"));
on("htmx:configRequest", ".filters", (_, { detail: { formData } }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// Requests

on("htmx:confirm", "[hx-confirm]", (element, event) => {
  event.preventDefault();
  const dialog = one("#confirm");
  one("p", dialog).textContent = event.detail.question;
  one("[value=yes]", dialog).textContent = element.textContent;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && event.detail.issueRequest(true);
  dialog.showModal();
});

on("htmx:beforeRequest", "form", (form, event) => {
  if (event.target !== form) return;
  all("[aria-invalid]", form).forEach((field) => field.removeAttribute("aria-invalid"));
  one(".form-error", form)?.replaceChildren();
});

function refuse(element, text, name) {
  const place = element.matches("form") && one(".form-error", element);
  if (!place) return toast(text, true);
  const field = name && one(`[name="${CSS.escape(name)}"]`, element);
  place.textContent = text;
  if (field) {
    field.closest("details")?.setAttribute("open", "");
    field.setAttribute("aria-invalid", "true");
    field.focus();
  }
}
const unreachable = "genietrail does not answer. Check that it is running, and try again.";
on("htmx:sendError", "*", (element) => refuse(element, unreachable));
on("htmx:responseError", "*", (element, { detail: { xhr } }) => {
  const field = xhr.getResponseHeader("X-Field"); // absent when a proxy answered in our place
  refuse(element, field === null ? unreachable : xhr.responseText, field);
});

// A refresh must not take away what the reader is working on.
function inUse(poll) {
  const busy = ":focus-visible, :active, details[open], .pick :checked";
  const selection = getSelection();
  return document.hidden || one("dialog[open], .htmx-request:not(#poll)") || all(poll.getAttribute("hx-select-oob")).some(
    (part) => one(busy, part) || (!selection.isCollapsed && part.contains(selection.anchorNode)));
}
on("htmx:beforeRequest", "#poll", (poll, event) => inUse(poll) && event.preventDefault());
on("htmx:beforeSwap", "#poll", (poll, event) => {
  if (event.detail.isError) return;
  if (one("#toast").textContent === unreachable) toast("");
  if (inUse(poll) || event.detail.xhr.responseURL !== location.href.split("#")[0]) event.preventDefault();
});

// Tips on charts

document.addEventListener("mousemove", (event) => {
  const text = event.target.closest?.("[data-tip]")?.dataset.tip;
  if (!text) return one(".tip")?.remove();
  const tip = one(".tip") ?? document.body.appendChild(Object.assign(document.createElement("div"), { className: "tip" }));
  tip.textContent = text;
  tip.style.left = `${Math.min(event.clientX + 12, root.clientWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${event.clientY - tip.offsetHeight - 10}px`;
});

// Keys

function moveRow(step) {
  const links = all(".row-link");
  const row = document.activeElement.closest("tr, article");
  links[links.findIndex((link) => row?.contains(link)) + step]?.focus();
}
const keys = {
  "/": () => (one("[type=search]") ? one("[type=search]").focus() : one("[data-key=t]")?.click()),
  "?": () => one("#keys")?.showModal(),
  j: () => moveRow(1),
  k: () => moveRow(-1),
  x: () => document.activeElement.closest("tr")?.querySelector(".pick input")?.click(),
};
let lastKey;
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    one(".menu[open] summary")?.focus();
    all(".menu[open]").forEach((menu) => (menu.open = false));
    if (event.target.matches("[type=search]")) {
      event.preventDefault(); // it would clear the field
      event.target.blur();
    }
  }
  const writing = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (writing || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  const action = lastKey === "g" ? () => all("[data-key]").find((link) => link.dataset.key === event.key)?.click() : keys[event.key];
  lastKey = event.key;
  if (action) {
    if (event.key.length === 1) event.preventDefault();
    action();
  }
});
