// Where a match comes from: a server, or the page itself. Either gives the outline, and one deal at a time.

export const RETRY_MS = 2000;

export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** An answer that asking again will not change. */
export class RefusedError extends Error {}

export async function fetchJson(url, options = {}) {
  const headers = { Accept: "application/json", ...options.headers };
  // After Back, a browser would otherwise reuse its old answers, whatever the server said of them.
  const response = await fetch(url, { ...options, headers, cache: "no-cache" }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const message = typeof detail === "string" ? detail : `The server answered with status ${response.status}.`;
  throw response.status < 500 ? new RefusedError(message) : new Error(message);
}

export function servedMatch(url) {
  return { outline: (query = "") => fetchJson(url + query), deal: (index) => fetchJson(`${url}/${index}`) };
}

/** `packed` has a line of gzipped JSON, in base 64, for the outline and for each deal. */
export function embeddedMatch(packed) {
  const lines = packed.trim().split("\n");
  const unpack = (line) => {
    const bytes = Uint8Array.from(atob(line), (char) => char.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  };
  return { outline: () => unpack(lines[0]), deal: (index) => unpack(lines[index + 1]) };
}
