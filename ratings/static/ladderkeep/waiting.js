// Follows work that a page waits for. It loads the page again only at the end, since that takes a reader's focus away.
"use strict";

const ASK_EVERY_MS = 1000;

async function askAgain() {
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    if (response.status === 429 || response.status >= 500) {
      throw new Error(`The server answered with status ${response.status}.`);
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.getElementById("waiting")) {
      location.replace(location.pathname + location.search);
      return;
    }
    const progress = page.getElementById("progress");
    if (progress) document.getElementById("progress")?.replaceWith(progress);
  } catch (error) {
    console.warn(error);
  }
  setTimeout(askAgain, ASK_EVERY_MS);
}

setTimeout(askAgain, ASK_EVERY_MS);
