// @ts-check
// The only script in the page's own world. It notes short timers and messages to workers, so that the driver can
// wait for the ones an action started and for nothing else. It speaks to the isolated world through two events.
(() => {
  /** A callback that has fired this often with no action in between is a ticker. */
  const TICKS = 3;
  const LONGEST_MS = 3000;
  const FRAME_MS = 16;
  /** Not every message to a worker is answered, and an exchange that goes on and on is a loop. */
  const WORKER_MS = 1000;
  const WORKER_ROUNDS = 12;
  const MAX_ERRANDS = 1000;

  // Pages replace built-ins, so everything that is needed later is taken now.
  const { apply } = Reflect;
  const sourceOf = Function.prototype.toString;
  const now = performance.now.bind(performance);
  const { create } = Object;
  const blank = () => create(null);

  /** @type {Record<string, number>} The delay of each timer that is being waited for. */
  let pending = blank();
  /** @type {Record<string, {count: number, last: number}>} */
  let firings = blank();

  /**
   * @param {"setTimeout" | "requestAnimationFrame"} start
   * @param {("clearTimeout" | "clearInterval" | "cancelAnimationFrame")[]} cancels
   */
  const track = (start, ...cancels) => {
    const scope = /** @type {Record<string, Function>} */ (/** @type {unknown} */ (window));
    scope[start] = new Proxy(scope[start], {
      apply(original, self, args) {
        const callback = args[0];
        const delay = start === "setTimeout" ? +args[1] || 0 : FRAME_MS;
        if (typeof callback !== "function" || delay > LONGEST_MS) return apply(original, self, args);
        const source = apply(sourceOf, callback, []);
        const seen = (firings[`${delay} ${source.length} ${source.slice(0, 60)}`] ??= { count: 0, last: 0 });
        if (now() - seen.last > delay * 2 + 1000) seen.count = 0;
        /**
         * @this {unknown}
         * @param {unknown[]} passed
         */
        args[0] = function (...passed) {
          delete pending[start + id];
          seen.count++;
          seen.last = now();
          return apply(callback, this, passed);
        };
        const id = apply(original, self, args);
        if (seen.count < TICKS) pending[start + id] = delay;
        return id;
      },
    });
    for (const cancel of cancels) {
      scope[cancel] = new Proxy(scope[cancel], {
        apply(original, self, args) {
          delete pending[start + args[0]];
          return apply(original, self, args);
        },
      });
    }
  };
  track("setTimeout", "clearTimeout", "clearInterval");
  track("requestAnimationFrame", "cancelAnimationFrame");

  /** @type {Map<Worker, {sentAt: number[], rounds: number}>} Messages since the last action that have had no answer. */
  const errands = new Map();
  /** @this {Worker} */
  function onAnswer() {
    errands.get(this)?.sentAt.shift();
  }
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply(original, worker, args) {
      const result = apply(original, worker, args);
      const errand = errands.get(worker) ?? { sentAt: [], rounds: 0 };
      errands.set(worker, errand);
      if (!errand.sentAt.length) errand.rounds++;
      if (errand.rounds <= WORKER_ROUNDS && errand.sentAt.length < MAX_ERRANDS) errand.sentAt.push(now());
      worker.addEventListener("message", onAnswer);
      return result;
    },
  });

  addEventListener("reverie:begin", () => {
    errands.clear();
    const earlier = firings;
    pending = blank();
    firings = blank();
    for (const key in earlier) if (earlier[key].count >= TICKS) firings[key] = earlier[key];
  });
  addEventListener("reverie:timers", (event) => {
    const longest = /** @type {CustomEvent<number>} */ (event).detail;
    for (const id in pending) if (pending[id] <= longest) event.preventDefault();
    errands.forEach(({ sentAt }) => now() - sentAt[0] < WORKER_MS && event.preventDefault());
  });
})();
