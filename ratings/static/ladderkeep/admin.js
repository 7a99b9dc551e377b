// The admin works without this script. It adds Copy buttons, closes menus, and keeps a note up to date.

for (const text of document.querySelectorAll(".copyable")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(text);
    // navigator.clipboard exists only with HTTPS or on localhost, and a club may have neither.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  const box = Object.assign(document.createElement("div"), { className: "copy-box" });
  text.replaceWith(box);
  box.append(text, button);
}

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menus details[open]")) {
    if (event.key === "Escape" || (event.type === "click" && !menu.contains(event.target))) menu.open = false;
  }
}
document.addEventListener("click", closeMenus);
document.addEventListener("keydown", closeMenus);

for (const note of document.querySelectorAll("[data-refresh-from]")) {
  let shown = "";
  const timer = setInterval(async () => {
    const answer = await fetch(note.dataset.refreshFrom, { redirect: "manual" }).catch(() => null);
    const html = answer?.ok ? await answer.text() : shown;
    if (html !== shown) note.innerHTML = shown = html;
  }, 2000);
  setTimeout(() => clearInterval(timer), 60 * 60 * 1000);
}
