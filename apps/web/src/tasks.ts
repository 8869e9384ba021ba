/** Lets the page paint and answer input. Unlike a timer, it is not slowed in a hidden tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** For states that a host announces by no event. Gives up silently after `seconds`. */
export async function until(isSo: () => boolean, seconds: number): Promise<void> {
  for (const end = performance.now() + 1000 * seconds; !isSo() && performance.now() < end;) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
