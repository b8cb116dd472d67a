// @ts-check
// The site policy's rules. `tests/fixtures/policy-vectors.json` holds them to the same answers as `core`'s.

/** @typedef {"deny" | "read" | "full"} Tier */
/** @typedef {{pattern: string, tier: Tier}} Rule */
/** @typedef {{default: Tier | null, rules: Rule[]}} Policy */

/** Tightest first. @type {Tier[]} */
export const TIERS = ["deny", "read", "full"];

/** @param {Tier[]} tiers */
export const tightest = (...tiers) => TIERS[Math.min(...tiers.map((tier) => TIERS.indexOf(tier)))];

/** @param {string} address */
function parseUrl(address) {
  try {
    return new URL(address);
  } catch {
    return null;
  }
}

/** @param {URL | null} url */
function webHost(url) {
  if (!url || !["http:", "https:", "ws:", "wss:"].includes(url.protocol)) return null;
  const host = parseUrl(`http://${url.hostname.replace(/\.+$/, "")}`)?.hostname;
  const mapped = host?.match(/^\[::ffff:([\da-f]+):([\da-f]+)\]$/);
  return mapped ? new URL(`http://0x${mapped[1]}${mapped[2].padStart(4, "0")}`).hostname : (host ?? null);
}

/**
 * Lower case, in punycode, with no port or trailing dot. Null off the web.
 * @param {string} address
 * @returns {string | null}
 */
export function hostOf(address) {
  const url = parseUrl(address);
  // These hold another address, whose content they show.
  return url && ["blob:", "filesystem:", "view-source:"].includes(url.protocol) ? hostOf(url.pathname) : webHost(url);
}

/**
 * A host, a wildcard or a pasted address in its one spelling, or null if it is none of these.
 * @param {string} typed
 */
export function parsePattern(typed) {
  const text = typed.trim();
  if (/\s|^[/\\]/.test(text)) return null;
  const url = text.includes("://") ? parseUrl(text) : (parseUrl(`http://[${text}]`) ?? parseUrl(`http://${text}`));
  // Chrome escapes a star in a host.
  const pattern = webHost(url)?.replace(/^%2A\./i, "*.");
  return pattern && /^(\[.*\]|(\*\.)?[\w-]+(\.[\w-]+)*)$/.test(pattern) ? pattern : null;
}

/** @param {string} pattern */
export const baseOf = (pattern) => pattern.replace(/^\*\./, "");

/**
 * Whether a pattern covers every host that another does.
 * @param {string} pattern
 * @param {string} other
 */
function covers(pattern, other) {
  return pattern === other || (pattern.startsWith("*.") && `.${baseOf(other)}`.endsWith(pattern.slice(1)));
}

/**
 * Of two rules that cover one host, the one that ranks higher decides.
 * @param {Rule} rule
 */
export function rank({ pattern, tier }) {
  return (pattern.startsWith("*.") ? Math.min(pattern.length, 999) : 1000) * TIERS.length - TIERS.indexOf(tier);
}

/**
 * @param {Policy} policy
 * @param {string} pattern
 * @returns {Rule | undefined}
 */
export function ruleFor(policy, pattern) {
  return policy.rules.filter((rule) => covers(rule.pattern, pattern)).sort((a, b) => rank(b) - rank(a))[0];
}

/**
 * The tier of the hosts that a pattern covers, but for those that have a narrower rule.
 * @param {Policy} policy
 * @param {string} pattern
 * @returns {Tier}
 */
export function tierUnder(policy, pattern) {
  const isLoopback = /^((.*\.)?localhost|\[::1\]|127(\.\d+){3})$/.test(baseOf(pattern));
  return ruleFor(policy, pattern)?.tier ?? policy.default ?? (isLoopback ? "full" : "deny");
}

/**
 * @param {Policy} policy
 * @param {string} address
 * @returns {Tier}
 */
export function tierOf(policy, address) {
  const host = hostOf(address);
  if (host) return tierUnder(policy, host);
  return /^(about:(blank|srcdoc)([?#].*)?)?$/.test(address) ? "full" : "deny";
}

/**
 * A cookie is as good as a login, so every host that it is sent to must be `full`.
 * @param {Policy} policy
 * @param {string} domain
 */
export function sharesCookie(policy, domain) {
  const hosts = parsePattern(domain.replace(/^\./, "*."));
  const within = policy.rules.filter((rule) => hosts && covers(hosts, rule.pattern));
  return hosts !== null && tierUnder(policy, hosts) === "full" && within.every((rule) => rule.tier === "full");
}

/**
 * Holds every host that the pattern covers to `tier` at most. No host gains anything.
 * @param {Policy} policy
 * @param {Rule} rule
 * @returns {Policy}
 */
export function tighten(policy, { pattern, tier }) {
  const rules = policy.rules.map((rule) =>
    covers(pattern, rule.pattern) ? { ...rule, tier: tightest(rule.tier, tier) } : rule,
  );
  if (rules.every((rule) => rule.pattern !== pattern)) {
    rules.push({ pattern, tier: tightest(tierUnder(policy, pattern), tier) });
  }
  return { ...policy, rules };
}

/**
 * Null if what was stored is not a policy.
 * @param {any} stored
 * @returns {Policy | null}
 */
export function readPolicy(stored) {
  if (!Array.isArray(stored?.rules) || ![null, ...TIERS].includes(stored.default)) return null;
  const rules = [];
  for (const rule of stored.rules) {
    const pattern = typeof rule?.pattern === "string" && parsePattern(rule.pattern);
    if (!pattern || !TIERS.includes(rule.tier)) return null;
    rules.push({ pattern, tier: rule.tier });
  }
  return { default: stored.default, rules };
}
