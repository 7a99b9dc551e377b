// Offers players as a name is typed. The server checks every choice, and asks by itself if none was made.
"use strict";

function setUpPicker(picker) {
  const [box, choice] = picker.querySelectorAll(":scope > input");
  const offered = picker.querySelector(".offered");
  const newMark = picker.querySelector(".is-new");
  let timer;

  function choose(id, name) {
    box.value = name;
    choice.value = `${id}:${name}`;
    newMark.hidden = !id.startsWith("new");
    clearTimeout(timer);
    offered.replaceChildren();
  }

  function option(id, name, text, detail) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: text });
    button.append(" ", Object.assign(document.createElement("small"), { textContent: detail }));
    button.addEventListener("click", () => choose(id, name));
    return button;
  }

  async function offer() {
    const typed = box.value.trim();
    const answer = await fetch(`${picker.dataset.url}?q=${encodeURIComponent(typed)}`);
    if (!answer.ok) return;
    const { players, newChoice, newLabel } = await answer.json();
    if (typed !== box.value.trim() || choice.value || !picker.contains(document.activeElement)) return;
    const taken = [...box.form.querySelectorAll(".picker > [type=hidden]")].map((input) => input.value.split(":")[0]);
    const options = players
      .filter(({ id }) => !taken.includes(id))
      .map(({ id, name, detail }) => option(id, name, name, detail));
    // With a function, "$" in a name is not read as a replacement pattern.
    const label = newLabel.replace("{name}", () => typed);
    if (typed && "mayAdd" in picker.dataset) options.push(option(newChoice, typed, label, ""));
    offered.replaceChildren(...options);
  }

  box.addEventListener("input", () => {
    choice.value = "";
    newMark.hidden = true;
    clearTimeout(timer);
    timer = setTimeout(offer, 150);
  });
  box.addEventListener("focus", () => box.value || offer());
  // On the click and not on the blur, which would move whatever the finger was coming down on.
  document.addEventListener("click", (event) => {
    if (!picker.contains(event.target)) offered.querySelectorAll("button").forEach((button) => button.remove());
  });
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".picker").forEach(setUpPicker));
