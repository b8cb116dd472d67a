//! Secrets that nobody announced, known by their name or shape.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

/// What stands for a secret that has no name, and so cannot be had again.
pub const MASK: &str = "[redacted]";

/// In each pattern the last group that took part is the secret. A value that is already masked does not match.
const IN_URLS: &str = concat!(
    // A double quote ends an address, and digits before that or a query are a port. An `@` further on is not its own.
    r"://[^\s/:@\x22?]*:([^\s/@$\[0-9][^\s/]*|[0-9]+(?:[^\s/0-9\x22\\?][^\s/]*|\?[^\s/=]*)?)@",
    r"|(?:[?&#]|&amp;)(?i:[a-z0-9_.-]*(?:password|passwd|token|secret|api[_-]?key|signature)|pwd|otp)=([^\s&#\x22'$\[][^\s&#\x22']*)",
);
const KEYS: &str = concat!(
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z))",
    r"|(?-u:\b)((?:sk-(?:ant|or|proj)-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|pypi-Ag)[A-Za-z0-9_-]{20,}",
    r"|(?:sk-|npm_|hf_)[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"|eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
    r"|(?-u:\b)Bearer ([A-Za-z0-9._~+/=-]{20,})",
);

static URL_CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(IN_URLS).expect("a valid pattern"));
static ANY_CREDENTIAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{IN_URLS}|{KEYS}")).expect("a valid pattern"));

fn secret_of<'t>(found: &Captures<'t>) -> regex::Match<'t> {
    found.iter().flatten().last().expect("the whole match is a group")
}

pub(super) fn mask(text: &mut String) {
    let hide = |found: &Captures| {
        let (whole, secret) = (found.get_match(), secret_of(found));
        format!("{}{MASK}{}", &text[whole.start()..secret.start()], &text[secret.end()..whole.end()])
    };
    if let Cow::Owned(masked) = ANY_CREDENTIAL.replace_all(text, hide) {
        *text = masked;
    }
}

/// The passwords and tokens that a URL carries.
pub fn url_credentials(url: &str) -> impl Iterator<Item = &str> {
    URL_CREDENTIAL.captures_iter(url).map(|found| secret_of(&found).as_str())
}

/// Whether a variable or field with this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let spaced = regex!("([a-z])([A-Z])").replace_all(name, "$1 $2").to_lowercase();
    let (name, words) = (name.to_lowercase(), spaced.split(|c: char| !c.is_alphabetic()).collect::<Vec<_>>());
    ["password", "passwd", "passphrase", "passcode", "apikey"].iter().any(|part| name.contains(part))
        || words.iter().any(|word| ["pass", "pw", "pwd", "pin", "otp", "secret", "token"].contains(word))
        || words.windows(2).any(|pair| matches!(pair, ["api" | "access" | "private", "key"]))
}
