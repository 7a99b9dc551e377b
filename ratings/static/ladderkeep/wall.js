// Keeps a wall display or a club night up to date. It never reloads the page, because an error page would not try again.
"use strict";

const REFRESH_MS = 1000 * document.getElementById("wall").dataset.seconds;
let latestRequest = new AbortController();

function show(wall) {
  const shown = document.getElementById("wall");
  // Replacing it would take the focus away, and could swallow a tap.
  if (!shown.isEqualNode(wall)) shown.replaceWith(wall);
}

async function fetchWall(signal) {
  const response = await fetch(location.href, { cache: "no-store", signal });
  // A ladder that has been made private or deleted must not stay on the screen.
  if (response.status === 404) {
    return document.getElementById("unavailable").content.firstElementChild.cloneNode(true);
  }
  const wall = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("wall");
  if (!response.ok || !wall) {
    throw new Error(`The answer, with status ${response.status}, is not the wall display.`);
  }
  return wall;
}

async function refresh() {
  // A phone in a pocket need not ask.
  if (document.hidden) return;
  // A request that still has no answer counts as a failure.
  latestRequest.abort();
  latestRequest = new AbortController();
  try {
    show(await fetchWall(latestRequest.signal));
  } catch (error) {
    console.warn(error);
    document.getElementById("wall").classList.add("is-stale");
  }
}

setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
