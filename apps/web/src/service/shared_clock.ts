import { millisecondsOf } from "../epoch.js";
import type { Host, HostView } from "../host.js";
import type { Link } from "./link.js";

/**
 * The host, with the service's clock in place of its own for as long as its own stands for the present. So pages
 * agree though their machines' clocks do not, and a timeline still rewinds. The host's clock is never set.
 */
export function onSharedClock(host: Host, link: Link): Host {
  let epoch = 0;
  const shared = (time: number) => (host.showsPresent() ? link.now() - epoch : time);
  const sharedView = (view: HostView): HostView => {
    const time = shared(view.time);
    return { ...view, time, frame: (linearise) => ({ ...view.frame(linearise), time }) };
  };
  return {
    surface: host.surface,
    measuresFromSea: host.measuresFromSea,
    setEpoch(text) {
      epoch = millisecondsOf(text ?? "1970-01-01") / 1000;
      host.setEpoch(text);
    },
    now: () => shared(host.now()),
    showsPresent: () => host.showsPresent(),
    terrain: () => host.terrain(),
    attach(client) {
      host.attach({
        ...client,
        draw: (view) => client.draw(view && sharedView(view)),
        wantsFrame: (time) => client.wantsFrame(shared(time)),
      });
    },
    requestFrame: () => host.requestFrame(),
    redraw: () => host.redraw(),
    destroy() {
      link.close();
      host.destroy();
    },
  };
}
