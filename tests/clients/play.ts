import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

declare const process: { argv: string[] };
const [baseUrl, token] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

await client.POST("/api/integration/v1/rating/define", { body: { playlists: [{ id: "duel" }] } });
const match = { playlist: "duel", matchId: "m1", sides: [[{ player: "ann" }], [{ player: "bo" }]], placements: [1, 2] };
const filed = await client.POST("/api/integration/v1/rating/submit", { body: match });
console.log(filed.data?.ratings.ann.rating.toFixed(1));

const matches = [match, { ...match, playlist: "other" }];
const many = await client.POST("/api/integration/v1/rating/submit-many", { body: { matches } });
for (const result of many.data?.results ?? []) {
  console.log(result.ok ? result.changes.ann.toFixed(1) : result.code);
  // @ts-expect-error The schema lists the codes, so a misspelled one does not compile.
  if (!result.ok && result.code === "no_play_list") throw new Error();
}

const feed = await client.GET("/api/integration/v1/events");
for (const event of feed.data?.events ?? []) {
  if (event.type === "match.rated") console.log(event.data.sides[1][0].after?.toFixed(1));
}

const listed = await client.GET("/api/integration/v1/rating/playlists");
for (const playlist of listed.data?.playlists ?? []) {
  if (playlist.model === "glicko2_team") console.log(playlist.tau.toFixed(1));
}
