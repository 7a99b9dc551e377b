// Keeps the wall display up to date. It never reloads the page, because an error page would not try again.
"use strict";

const REFRESH_MS = 30000;
let latestRequest = new AbortController();

function show(wall) {
  document.getElementById("wall").replaceWith(wall);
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
