/** A scene's ISO 8601 `epoch`, in milliseconds since 1970. */
export function millisecondsOf(epoch: string): number {
  // `Date` wants minutes in a time zone.
  return Date.parse(
    epoch.replace(/(T.*[+-]\d\d):?(\d\d)?$/, (_, hours: string, minutes?: string) => `${hours}:${minutes ?? "00"}`),
  );
}
