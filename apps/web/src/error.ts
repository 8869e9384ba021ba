/** The one kind of error that Lapilli throws. Its message names the place, the cause and a remedy. */
export class LapilliError extends Error {
  override name = "LapilliError";
}

export function warn(message: string): void {
  console.warn(`Lapilli: ${message}`);
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message;
  return typeof error === "string" ? error : JSON.stringify(error);
}
