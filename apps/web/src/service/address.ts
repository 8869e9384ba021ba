import { LapilliError, messageOf } from "../error.js";
import type { SceneSource } from "../types.js";

/** A scene on a running `lapilli serve`. */
export class SceneAddress {
  private constructor(private readonly url: URL) {}

  /** Nothing unless `source` is a URL such as http://host:7450/v1/scenes/etna, which may have a `?token=`. */
  static of(source: SceneSource): SceneAddress | undefined {
    if (typeof source !== "string" && !(source instanceof URL)) return undefined;
    const url = new URL(source, document.baseURI);
    return /^https?:$/.test(url.protocol) && /\/v1\/scenes\/[^/]+\/?$/.test(url.pathname)
      ? new SceneAddress(url)
      : undefined;
  }

  /** Of one of the scene's routes, with the token. */
  route(path: string, query: Record<string, string> = {}): URL {
    const url = new URL(this.url);
    url.pathname = url.pathname.replace(/\/?$/, path);
    url.hash = "";
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
    return url;
  }

  /** Rejects with the service's own words. */
  async request(method: string, path: string, body?: object): Promise<Response> {
    const response = await fetch(this.route(path), { method, body: body && JSON.stringify(body) }).catch(
      (error: unknown) => {
        throw this.error(
          `The service does not answer (${messageOf(error)}). ` +
            `Check that it runs, and was started with --allow-origin ${location.origin}`,
        );
      },
    );
    if (response.ok) return response;
    const problem = (await response.json().catch(() => ({}))) as { detail?: string };
    throw this.error(problem.detail ?? `The server answers ${response.status}.`);
  }

  /** It names the scene, but not the token. */
  error(message: string): LapilliError {
    return new LapilliError(`${this.url.origin}${this.url.pathname}: ${message}`);
  }
}
