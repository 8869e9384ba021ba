import { LapilliError, messageOf } from "./error.js";

export async function fetchFile(url: string): Promise<Response> {
  const response = await fetch(url).catch((error: unknown) => {
    throw new LapilliError(
      `${url}: It cannot be fetched (${messageOf(error)}). Check the address, and that its server allows this page.`,
    );
  });
  if (!response.ok) throw new LapilliError(`${url}: The server answers ${response.status} ${response.statusText}.`);
  return response;
}
